"""Claude Code: installation, hooks and the transcript spool."""
