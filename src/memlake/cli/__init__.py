"""The `memlake` command: one module per group of commands."""
