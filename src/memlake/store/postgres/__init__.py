"""The store for a team: PostgreSQL with pgvector."""
