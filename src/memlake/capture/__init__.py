"""Turning conversations into memory: transcripts, extractors and the queue."""
