"""Ranking, and choosing what Claude is shown unasked."""
