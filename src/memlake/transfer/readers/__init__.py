"""One module for each format that can be imported. Readers touch files, never the store."""
