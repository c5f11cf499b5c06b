"""Every feature through each interface, on small and large inputs. The console has its own benchmark."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import urllib3

from benchmarks.harness import Timing, print_table, seconds, serving, timed
from benchmarks.locomo import DEFAULT_PATH
from benchmarks.workload import batches, distinct_questions, distinct_writes
from memory_admin.client import Client
from tests.server import ServedTenant, Server

Row = tuple[str, str, object]
SMALL, LARGE = "user:small", "user:large"


class Run:
    def __init__(self, server: Server, tenant: ServedTenant, data: Path) -> None:
        self.server, self.tenant, self.data = server, tenant, data
        self.client = Client(tenant.url, tenant.keys["admin"], timeout=300)
        self.questions = distinct_questions(data)
        self.pool = urllib3.PoolManager()
        for scope, count in ((SMALL, 600), (LARGE, 10_000)):
            for batch in batches(distinct_writes(data, scope, count, seed=count), 500):
                self.client.remember_many(batch)
        tenant.wait_for_jobs()

    def texts(self, count: int, seed: int, turns: int = 1) -> list[str]:
        said = [each["text"].partition(": ")[2] for each in distinct_writes(self.data, SMALL, count * turns, seed)]
        return [" ".join(part)[:32_000] for part in batches(said, turns)]

    def post(self, path: str, body: dict[str, Any], scheme: str = "Bearer") -> None:
        headers = {
            "Authorization": f"{scheme} {self.tenant.keys['agent']}",
            "Accept": "application/json, text/event-stream",
        }
        answer = self.pool.request("POST", self.tenant.url + path, json=body, headers=headers)
        assert answer.status == 200 and b'"isError":true' not in answer.data, answer.data

    def rest(self) -> Iterator[Row]:
        client = self.client
        for label, turns, count in (
            ("a sentence or two", 1, 100),
            ("3,000 characters", 20, 20),
            ("32,000 characters", 300, 5),
        ):
            texts = self.texts(count, seed=10 + turns, turns=turns)
            yield "REST write", label, timed(lambda text: client.remember(text, "user:w", type="episodic"), texts)
        for label, scope in (("among 600", SMALL), ("among 10,000", LARGE)):
            yield (
                "REST recall",
                label,
                timed(lambda query, scope=scope: client.recall(query, scope), self.questions[:100]),
            )
            yield "REST context", label, timed(client.context, [scope] * 30)
        yield (
            "REST recall",
            "k = 200 among 10,000",
            timed(lambda query: client.recall(query, LARGE, k=200), self.questions[100:130]),
        )
        yield (
            "REST list",
            "200 among 10,000",
            timed(lambda path: client.request("GET", path), [f"/memories?scope={LARGE}&limit=200"] * 20),
        )
        hits = [
            (each["recall_id"], each["items"][0]["id"])
            for query in self.questions[130:190]
            if (each := client.recall(query, LARGE))["items"]
        ]
        yield "REST feedback", "", timed(lambda hit: client.feedback(*hit, "helpful"), hits)
        ids = list({memory_id for _, memory_id in hits})
        yield "REST provenance", "", timed(lambda key: client.request("GET", f"/memories/{key}/provenance"), ids)
        yield "REST suppress", "", timed(lambda key: client.post(f"/memories/{key}/suppress", {"reason": "stale"}), ids)
        for label, turns, count in (("2 messages", 2, 30), ("200 messages", 200, 3)):
            talks = list(
                batches(
                    [{"role": "user", "content": text} for text in self.texts(turns * count, seed=20 + turns)], turns
                )
            )
            retain = lambda talk: client.retain(talk, "user:r", str(id(talk)), wait=True)  # noqa: E731
            yield "REST retain, waiting", label, timed(retain, talks)

    def integrations(self) -> Iterator[Row]:
        def tool(name: str, **arguments: Any) -> None:
            self.post(
                "/mcp",
                {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
            )

        def add(text: str) -> None:
            self.post(
                "/v3/memories/add/",
                {"messages": [{"role": "user", "content": text}], "user_id": "m", "infer": False},
                "Token",
            )

        def search(query: str) -> None:
            self.post("/v3/memories/search/", {"query": query, "filters": {"user_id": "large"}}, "Token")

        self.tenant.wait_for_jobs(600)
        yield (
            "MCP recall",
            "among 10,000",
            timed(lambda query: tool("recall", query=query, scopes=[LARGE]), self.questions[200:300]),
        )
        yield "Mem0 search", "among 10,000", timed(search, self.questions[300:400])
        yield (
            "MCP remember",
            "a sentence or two",
            timed(lambda text: tool("remember", text=text, scope="user:t", type="episodic"), self.texts(100, seed=30)),
        )
        yield "Mem0 add", "a sentence or two", timed(add, self.texts(100, seed=31))

    def commands(self) -> Iterator[Row]:
        def command(*arguments: object, repeat: int = 1, **options: Any) -> Timing | str:
            timing = timed(lambda _: self.server.run(*arguments, **options), range(repeat))
            return timing if repeat > 1 else f"{timing.median / 1000:.1f} s"

        self.tenant.wait_for_jobs(600)
        slug, file = ("--tenant", self.tenant.slug), self.server.home.with_name("file.jsonl")
        self.server.env |= {"MEMORY_ADMIN_URL": self.tenant.url, "MEMORY_ADMIN_KEY": self.tenant.keys["agent"]}
        prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": self.questions[0]})
        yield (
            "Claude Code hook",
            "whole process, among 10,000",
            command("hook", "claude-code", "--scope", LARGE, repeat=20, input=prompt),
        )
        yield "Command start-up", "`--help`", command("--help", repeat=5)
        yield "Command start-up", "`key create`", command("key", "create", *slug, "--role", "admin", repeat=5)
        for count in (10, 3_000):
            file.write_text(
                "".join(json.dumps({"text": text, "type": "episodic"}) + "\n" for text in self.texts(count, seed=40))
            )
            yield "Import", f"{count:,} memories", command("import", file, *slug, "--scope", f"user:i{count}")
        for label, scope in (("600 memories", SMALL), ("10,000 memories", LARGE)):
            yield "Export", label, command("export", *slug, "--scope", scope, "--out", file)

    def erasures(self) -> Iterator[Row]:
        def erase(subject: dict[str, str]) -> None:
            erasure = self.client.post("/erasures", subject | {"reason": "timing"})
            while self.client.request("GET", f"/erasures/{erasure['id']}")["state"] != "done":
                time.sleep(0.05)

        one = next(self.client.memories(scope=SMALL))["id"]
        for label, subject in (
            ("1 memory", {"memory_id": one}),
            ("600 memories", {"scope": SMALL}),
            ("10,000 memories", {"scope": LARGE}),
        ):
            yield "Erasure, until the receipt", label, f"{seconds(lambda subject=subject: erase(subject)):.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DEFAULT_PATH)
    with serving() as (server, tenant):
        run = Run(server, tenant, parser.parse_args().data)
        parts = (run.rest, run.integrations, run.commands, run.erasures)
        print_table(("Call", "Input", "Median"), (row for part in parts for row in part()))


if __name__ == "__main__":
    main()
