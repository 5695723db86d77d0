"""Secrets and planted instructions."""
