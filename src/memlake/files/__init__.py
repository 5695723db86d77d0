"""The memory tool's six file operations and their backends."""
