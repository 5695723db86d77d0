"""Forgetting, consolidation, review and purge."""
