"""Write, read, back up and restore memory files by hand. No API key is needed.

It works in a temporary folder. Without `memory_backend`, the files would go to ./memory/memories.
"""

import tempfile
from pathlib import Path

from memlake import FileSystemMemoryBackend, MemoryLakeClient, MemoryPathError

with tempfile.TemporaryDirectory() as folder:
    client = MemoryLakeClient(memory_backend=FileSystemMemoryBackend(folder))

    client.add_memory("/memories/people/ana.md", "Drinks tea.\nReviews on Fridays.\n")
    client.memory_backend.str_replace("/memories/people/ana.md", "tea", "coffee")
    print(client.list_memories())
    print(client.get_memory_stats())

    backup = Path(folder, "backup.zip")
    client.backup_memory(backup)
    client.clear_all_memories()
    client.restore_memory(backup)
    print(client.get_memory("/memories/people/ana.md", (1, 1)))

    try:
        client.add_memory("/memories/../outside.md", "never written")
    except MemoryPathError as error:
        print(error)
