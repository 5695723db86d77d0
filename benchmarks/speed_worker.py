"""Times one memory system from inside its own virtual environment. `speed.py` starts it.

    python speed_worker.py SYSTEM add|search STORE TEXTS.json

It prints a JSON object: the seconds that each call took, and how many results each gave.
"""

import json
import sys
import time
from pathlib import Path

LIMIT = 10
# Where mcp-memory-service looks for its model. mem0 is given the same files.
MINILM = Path.home() / ".cache" / "mcp_memory" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"


class Memlake:
    """With its defaults: the multilingual model, and every signal and guard."""

    def __init__(self, store):
        import warnings

        from memlake import Memory
        from memlake.errors import MemlakeWarning

        warnings.simplefilter("error", MemlakeWarning)  # or a missing model would pass for speed
        self.memory = Memory(store)

    def add(self, text):
        return [self.memory.add(text)]

    def search(self, query):
        return self.memory.search(query, limit=LIMIT, threshold=0)

    def close(self):
        self.memory.close()


class Mem0:
    """Dense search in its local Qdrant, with no LLM: its quickest setting."""

    def __init__(self, store):
        from mem0 import Memory

        Path(store).mkdir(exist_ok=True)
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        qdrant = {"path": f"{store}/qdrant", "on_disk": True, "embedding_model_dims": 384}
        self.memory = Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "vector_store": {"provider": "qdrant", "config": qdrant},
                "history_db_path": f"{store}/history.db",
            }
        )
        self.memory.embedding_model = MiniLM()

    def add(self, text):
        return self.memory.add(text, user_id="me", infer=False)["results"]

    def search(self, query):
        return self.memory.search(query, filters={"user_id": "me"}, top_k=LIMIT, threshold=0)["results"]

    def close(self):
        self.memory.vector_store.client.close()


class MiniLM:
    """mem0's embedder interface over ONNX Runtime, which spares it the import of torch."""

    def __init__(self):
        import onnxruntime
        import tokenizers

        self.session = onnxruntime.InferenceSession(str(MINILM / "model.onnx"))
        self.tokenizer = tokenizers.Tokenizer.from_file(str(MINILM / "tokenizer.json"))
        self.tokenizer.no_padding()

    def embed(self, text, memory_action=None):
        import numpy as np

        ids = np.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()


class McpMemoryService:
    """Its SQLite storage, called directly. Its check for near duplicates is off, so that it keeps all."""

    def __init__(self, store):
        import asyncio

        from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage

        self.run = asyncio.new_event_loop().run_until_complete
        self.storage = SqliteVecMemoryStorage(store)
        self.run(self.storage.initialize())
        if "ONNX" not in type(self.storage.embedding_model).__name__:
            sys.exit("mcp-memory-service fell back from its model.")

    def add(self, text):
        from mcp_memory_service import Memory, generate_content_hash

        memory = Memory(content=text, content_hash=generate_content_hash(text))
        stored, _ = self.run(self.storage.store(memory, skip_semantic_dedup=True))
        return [memory] if stored else []

    def search(self, query):
        return self.run(self.storage.retrieve(query, n_results=LIMIT))

    def close(self):
        self.run(self.storage.close())


SYSTEMS = {"memlake": Memlake, "mem0ai": Mem0, "mcp-memory-service": McpMemoryService}


def main(name, action, store, texts):
    system = SYSTEMS[name](store)
    seconds, results = [], []
    for text in json.loads(Path(texts).read_bytes()):
        started = time.perf_counter()
        results.append(len(getattr(system, action)(text)))
        seconds.append(time.perf_counter() - started)
    system.close()
    print(json.dumps({"seconds": seconds, "results": results}))


if __name__ == "__main__":
    main(*sys.argv[1:])
