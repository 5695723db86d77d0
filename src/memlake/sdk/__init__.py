"""Public classes over a Memory: the chat client, the memory tool and generators."""
