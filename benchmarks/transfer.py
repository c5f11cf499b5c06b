"""Time and peak memory of importing a large generated file with the real command, and of exporting it again.

python -m benchmarks.transfer [--megabytes 100] [--format chatgpt|mem0|graphiti] [--restore]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

NAMES = ["Ana", "Bo", "Chen", "Dara", "Emil", "Farah", "Gus", "Hana", "Ivo", "Jun"]
THINGS = ["sushi", "rowing", "jazz", "chess", "green tea", "night trains", "pottery", "maps", "oysters", "opera"]
PLACES = ["Lisbon", "Osaka", "Nairobi", "Quito", "Tartu", "Perth", "Leeds", "Pune", "Lyon", "Austin"]
START = 1_700_000_000


def statement(chance: random.Random) -> str:
    name, thing, place = chance.choice(NAMES), chance.choice(THINGS), chance.choice(PLACES)
    return f"My friend {name} from {place} has liked {thing} for {chance.randrange(2, 9000)} days."


def mem0_row(chance: random.Random, number: int) -> dict[str, Any]:
    return {
        "id": f"{chance.getrandbits(128):032x}",
        "memory": " ".join(statement(chance) for _ in range(3)),
        "hash": f"{chance.getrandbits(128):032x}",
        "user_id": f"user-{number % 500}",
        "categories": [chance.choice(THINGS)],
        "metadata": {"channel": "chat"},
        "created_at": START + number,
    }


def graphiti_edge(chance: random.Random, number: int) -> dict[str, Any]:
    return {
        "uuid": f"{chance.getrandbits(128):032x}",
        "fact": statement(chance),
        "valid_at": START + number,
        "fact_embedding": [round(chance.uniform(-0.1, 0.1), 9) for _ in range(1024)],
    }


def conversation(chance: random.Random, number: int) -> dict[str, Any]:
    """Twelve turns, with the long replies and the bookkeeping of a real export."""
    mapping = {}
    for turn in range(12):
        advice = (f"A day in {chance.choice(PLACES)} could begin with {chance.choice(THINGS)}." for _ in range(25))
        text = " ".join(advice) if turn % 2 else f"{statement(chance)} What should we do on Saturday?"
        message = {
            "id": f"{chance.getrandbits(128):032x}",
            "author": {"role": "assistant" if turn % 2 else "user", "name": None, "metadata": {}},
            "create_time": START + number * 100 + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {"request_id": f"{chance.getrandbits(128):032x}", "citations": []},
            "recipient": "all",
        }
        mapping[str(turn)] = {"id": str(turn), "parent": str(turn - 1), "children": [str(turn + 1)], "message": message}
    return {"id": f"conversation-{number}", "title": "Plans", "current_node": "11", "mapping": mapping}


RECORDS = {"chatgpt": conversation, "mem0": mem0_row, "graphiti": graphiti_edge}


def generate(path: Path, record: Callable[[random.Random, int], Any], megabytes: float) -> None:
    chance = random.Random(0)
    with path.open("w") as file:
        number = 0
        while file.tell() < megabytes * 1e6:
            file.write(("," if number else "[") + json.dumps(record(chance, number)))
            number += 1
        file.write("]")


def measure(label: str, *arguments: Any) -> None:
    started = time.monotonic()
    command = [sys.executable, "-m", "memory_admin", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read().strip() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"{label}: {seconds:.0f} s, {cpu:.0f} s of CPU, peak {usage.ru_maxrss / 1024:.0f} MB {output}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--format", choices=RECORDS, default="chatgpt")
    parser.add_argument("--restore", action="store_true", help="also import the export into a second tenant")
    options = parser.parse_args()
    record = RECORDS[options.format]

    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEMORY_ADMIN_HOME"] = f"{folder}/home"
        os.environ.pop("DATABASE_URL", None)
        small, large, export = (Path(folder, name) for name in ("small.json", "large.json", "export.jsonl"))
        generate(small, record, 0.1)
        generate(large, record, options.megabytes)
        for slug in ("small", "large", "copy"):
            measure("set up", "tenant", "create", slug)
        flags = ("--scope", "user:ana", "--json")
        measure("import 0.1 MB", "import", small, "--tenant", "small", *flags)
        measure(f"import {options.megabytes:g} MB", "import", large, "--tenant", "large", *flags)
        measure("the same again", "import", large, "--tenant", "large", *flags)
        measure("export", "export", "--tenant", "large", "--out", export)
        print(f"the export has {export.stat().st_size / 1e6:.0f} MB", flush=True)
        if options.restore:
            measure("import the export", "import", export, "--tenant", "copy", "--json")


if __name__ == "__main__":
    main()
