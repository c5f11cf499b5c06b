"""A graph that remembers in one thread and recalls in another. Set MEMORY_ADMIN_URL and MEMORY_ADMIN_KEY."""

import uuid
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from memory_admin.client import Client
from memory_admin.client.langgraph import MemoryAdminStore


class Turn(TypedDict, total=False):
    user: str
    message: str
    recalled: list[str]


def respond(state: Turn, runtime: Runtime) -> Turn:
    assert runtime.store
    namespace = ("memories", state["user"])
    found = runtime.store.search(namespace, query=state["message"])
    # A real node would give what it found to a model, and let the model choose what to save.
    if not state["message"].endswith("?"):
        runtime.store.put(namespace, str(uuid.uuid4()), {"text": state["message"]})
    return {"recalled": [item.value["text"] for item in found]}


store = MemoryAdminStore(Client(), scope="user:{1}")
graph = StateGraph(Turn).add_node(respond).add_edge(START, "respond").compile(store=store)

graph.invoke({"user": "ana", "message": "I like sushi"})
print(graph.invoke({"user": "ana", "message": "What should I have for dinner?"})["recalled"])
