import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from mcp import Client as McpClient
from mcp.client.oauth import BearerAuth

SUSHI, DINNER = "I like sushi", "What should I have for dinner?"


def in_own_thread(function, *arguments, **options):
    """The browser tests leave an event loop running in the main thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments, **options).result()


def run_async(coroutine):
    return in_own_thread(asyncio.run, coroutine)


def over_http(url, key, **options):
    return McpClient(f"{url}/mcp", auth=BearerAuth(key), **options)


def call_tool(connection, name, **arguments):
    """One call, in a connection of its own."""

    async def call():
        async with connection as connected:
            return await connected.call_tool(name, arguments)

    return run_async(call())


def transcript_line(kind, content, **flags):
    return json.dumps({"type": kind, "message": {"role": kind, "content": content}, **flags}) + "\n"


def texts(client, scope):
    return sorted(memory["text"] for memory in client.memories(scope=scope, status="active"))
