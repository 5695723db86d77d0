"""Long-term memory for Claude.

Names load on first use, so that a hook or a standard-library-only install imports just what it needs.
"""

from importlib import import_module

__version__ = "0.1.0"
