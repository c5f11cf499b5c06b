"""One peer, called in-process. Runs in the peers' own environment, and is driven line by line on standard input."""

import json
import os
import sys
import tempfile
import time
from typing import Any

os.environ |= {"MEM0_TELEMETRY": "false", "MEM0_DIR": tempfile.mkdtemp(), "HF_HUB_DISABLE_TELEMETRY": "1"}
os.environ |= {"LANGSMITH_TRACING": "false", "TQDM_DISABLE": "1"}

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class LangGraph:
    def __init__(self) -> None:
        import psycopg
        from langgraph.store.postgres import PostgresStore
        from sentence_transformers import SentenceTransformer

        model = SentenceTransformer(MODEL, device="cpu")
        connection = psycopg.connect(
            os.environ["SERVICES_DATABASE_URL"], autocommit=True, prepare_threshold=0, row_factory=psycopg.rows.dict_row
        )
        connection.execute("DROP SCHEMA IF EXISTS peer CASCADE")
        connection.execute("CREATE SCHEMA peer")
        connection.execute("SET search_path = peer, public")
        index = {"dims": 384, "embed": lambda texts: model.encode(texts).tolist(), "fields": ["text"]}
        self.store, self.count = PostgresStore(connection, index=index), 0
        self.store.setup()

    def bulk(self, writes: list[dict[str, Any]]) -> None:
        from langgraph.store.base import PutOp

        numbered = enumerate(writes, self.count)
        self.store.batch([PutOp((each["scope"],), str(key), {"text": each["text"]}) for key, each in numbered])
        self.count += len(writes)

    def settle(self, _: None) -> None:
        self.store.conn.execute("ANALYZE")  # so that its planner takes the vector index where that is faster

    def write(self, write: dict[str, Any]) -> None:
        self.bulk([write])

    def recall(self, asked: dict[str, Any]) -> None:
        self.store.search((asked["scope"],), query=asked["query"], limit=10)


class Mem0:
    def __init__(self) -> None:
        from mem0 import Memory

        # No LLM is called with infer=False, but one has to be named. This address has nothing behind it.
        llm = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
        vectors = {"provider": "qdrant", "config": {"path": tempfile.mkdtemp(), "embedding_model_dims": 384}}
        embedder = {"provider": "huggingface", "config": {"model": MODEL}}
        self.memory = Memory.from_config({"llm": llm, "vector_store": vectors, "embedder": embedder})

    def bulk(self, writes: list[dict[str, Any]]) -> None:
        messages = [{"role": "user", "content": each["text"]} for each in writes]
        self.memory.add(messages, user_id=writes[0]["scope"], infer=False)

    def write(self, write: dict[str, Any]) -> None:
        self.bulk([write])

    def recall(self, asked: dict[str, Any]) -> None:
        self.memory.search(asked["query"], filters={"user_id": asked["scope"]}, top_k=10)


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    peer = {"langgraph": LangGraph, "mem0": Mem0}[sys.argv[1]]()
    for line in sys.stdin:
        operation, inputs = json.loads(line)
        taken = []
        for each in inputs:
            start = time.perf_counter()
            getattr(peer, operation)(each)
            taken.append((time.perf_counter() - start) * 1000)
        print(json.dumps(taken), file=answers, flush=True)


if __name__ == "__main__":
    main()
