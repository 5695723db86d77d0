"""Finds preferences, decisions, constraints and corrections by their wording, without a model."""

from memlake.capture.rules.extractor import extract

__all__ = ["extract"]
