"""Tell Claude something in one conversation, and ask about it in the next.

It needs ANTHROPIC_API_KEY. Claude's notes go to the memlake store, where `memlake search` finds them.
"""

from memlake import Memory, MemoryLakeClient

with Memory() as memory, MemoryLakeClient(memory=memory) as client:
    print(client.chat("Please remember that I drink my coffee black."))

    client.clear_conversation_history()
    for text in client.stream("How do I take my coffee?"):
        print(text, end="", flush=True)
    print()

    for hit in memory.search("coffee", kind="file"):
        print(f"{hit.record.path}: {hit.passage}")
