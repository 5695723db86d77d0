"""Use cases, served from a local store or by a team server."""
