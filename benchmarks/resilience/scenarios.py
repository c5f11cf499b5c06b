"""The faults. Each sets up what it needs, strikes under load, and returns rows for the report."""

import os
import random
import signal
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psycopg
from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.harness import Timing, seconds
from benchmarks.resilience.rig import Rig, rig
from benchmarks.resilience.traffic import NO_ANSWER, Caller, Failed
from benchmarks.resilience.trial import Trial
from tests.llm_stand_in import Reply, says, stand_in
from tests.server import free_port, wait_until

_JUDGE = "models--cross-encoder--nli-deberta-v3-xsmall"
_EVERY_THIRD = "SELECT id FROM (SELECT id, row_number() OVER () AS n FROM ma_embedding) AS e WHERE n % 3 = 0"


def kills(trial: Trial) -> None:
    """SIGKILL, to each kind of process in turn, at a random moment."""
    chance, recoveries = random.Random(0), defaultdict(list)
    with rig(trial.database) as installed, trial.under_load(installed, NO_ANSWER, 503):
        victims = ["web", "worker", "scheduler", "request handler"]
        victims += ["postgres", "redis", "database session"] if installed.services else ["everything"]
        for number in range(trial.kills):
            time.sleep(chance.uniform(0.2, 3))
            victim = victims[number % len(victims)]
            _kill(installed, victim, chance)
            recoveries[victim].append(trial.recovery())
    for victim, times in recoveries.items():
        summary = f"whole again in {statistics.median(times):.1f} s (worst {max(times):.1f})"
        trial.findings[f"{victim.capitalize()}, killed {len(times)} times"] = summary


def _kill(installed: Rig, victim: str, chance: random.Random) -> None:
    """`serve` restarts its own children. What an init system would restart, this does."""
    server, services = installed.server, installed.services
    if victim == "everything":
        os.killpg(server.process.pid, signal.SIGKILL)
        server.process.wait()
        wait_until(lambda: not _processes("--sid", server.process.pid))
        server.start()
    elif services and victim in ("postgres", "redis"):
        doomed = [services.pid(victim), *_processes("--ppid", services.pid(victim))]
        for pid in doomed:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(Path("/proc", str(pid)).exists() for pid in doomed))
        time.sleep(chance.uniform(0, 8))
        services.call("resume", victim)
    elif services and victim == "database session":
        sessions = _processes("--ppid", services.pid("postgres"))
        os.kill(chance.choice([pid for pid, name in sessions.items() if "127.0.0.1" in name][:3]), signal.SIGKILL)
    else:
        mark = "spawn_main" if victim == "request handler" else f"-m memory_admin {victim}"
        children = _processes("--sid", server.process.pid)
        os.kill(min(pid for pid, name in children.items() if mark in name), signal.SIGKILL)


def _processes(selector: str, value: int) -> dict[int, str]:
    listing = subprocess.run(["ps", "-ww", "-o", "pid=,args=", selector, str(value)], capture_output=True, text=True)
    return {int(line.split()[0]): line for line in listing.stdout.splitlines()}


def full_disk(trial: Trial) -> None:
    with rig(trial.database, disk_megabytes=512) as installed, trial.under_load(installed, 503):
        ballast = installed.disk / "ballast"
        deadline = time.monotonic() + trial.seconds
        with ballast.open("wb", buffering=0) as file:
            while time.monotonic() < deadline or not trial.ledger.answers[503]:
                try:
                    file.write(bytes(2**20))
                except OSError:
                    time.sleep(0.01)  # and take whatever room comes free
        trial.faults["/healthz says all is well on a full disk"] = installed.server.is_healthy()
        ballast.unlink()
        if installed.services:  # PostgreSQL stops itself if it cannot write its log
            installed.services.call("resume", "postgres", check=False)
        trial.findings["After room was made"] = f"whole again in {trial.recovery():.1f} s"


def lost_index(trial: Trial) -> None:
    """A third of the vectors are deleted, and on PostgreSQL all of the search table. Then the web server restarts."""
    with rig(trial.database) as installed, trial.under_load(installed, NO_ANSWER):
        time.sleep(trial.seconds)
        if installed.services:
            database = psycopg.connect(installed.services.urls["DATABASE_URL"], autocommit=True)
            database.execute("DELETE FROM ma_search")
        else:
            database = sqlite3.connect(installed.server.home / "memory-admin.sqlite3", 60, isolation_level=None)
        with closing(database):
            lost = database.execute(f"DELETE FROM ma_embedding WHERE id IN ({_EVERY_THIRD})").rowcount
            _kill(installed, "web", random.Random(0))
            lacking = "SELECT 1 FROM ma_memory WHERE status <> 'erased' AND id NOT IN (SELECT memory_id FROM {})"
            query = lacking.format("ma_search" if installed.services else "ma_embedding")
            taken = seconds(lambda: wait_until(lambda: not database.execute(query).fetchall(), 300))
        trial.findings[f"{lost:,} vectors lost"] = f"made again in {taken:.1f} s"
        trial.recovery()


def missing_model(trial: Trial) -> None:
    """The hub's address is a closed port. First no model is there, and then all but the judge's."""
    with (
        tempfile.TemporaryDirectory() as cache,
        rig(trial.database, HF_HUB_CACHE=cache, HF_ENDPOINT=f"http://127.0.0.1:{free_port()}") as installed,
    ):
        start = time.monotonic()
        refusal = installed.server.run("serve", "--port", free_port(), check=False, timeout=120)
        trial.findings["With no model"] = f"`serve` says so and ends in {time.monotonic() - start:.1f} s"
        trial.faults["Unclear refusals"] = "Error: Could not download" not in refusal.stderr.splitlines()[-1]
        for repository in Path(HF_HUB_CACHE).glob("models--*"):
            if repository.name != _JUDGE:
                Path(cache, repository.name).symlink_to(repository)
        with trial.under_load(installed):
            witness = trial.witness
            for city in ("Lisbon", "Berlin"):
                witness.write(f"Ana lives in {city}.", "user:ana", type="semantic")
            wait_until(lambda: witness.call("agent", "/status")["failed_jobs"], 300)
            subprocess.run(["cp", "-as", Path(HF_HUB_CACHE, _JUDGE), cache], check=True)
            taken = seconds(lambda: wait_until(lambda: witness.call("reviewer", "/reviews")["items"], 300))
        trial.findings["Without the judge"] = f"its job shows as failed, and is done {taken:.1f} s after it is back"


def hanging_llm(trial: Trial) -> None:
    """The endpoint takes requests and never answers, while 32 more callers each wait for an extraction."""
    with (
        stand_in(Reply(delay=3600)) as llm,
        rig(trial.database, MEMORY_ADMIN_LLM_URL=llm.url, MEMORY_ADMIN_LLM_MODEL="any") as installed,
        ThreadPoolExecutor(32) as pool,
    ):
        installed.server.env["MEMORY_ADMIN_LLM_TIMEOUT"] = str(trial.seconds)
        with trial.under_load(installed) as tenant:
            waiting = [pool.submit(Caller(tenant, trial.ledger).retain, "user:ana", wait=True) for _ in range(32)]
            trial.ledger.times.clear()
            deadline, rounds = time.monotonic() + trial.seconds * 2, []
            while time.monotonic() < deadline:
                rounds.append(trial.recovery())
            trial.findings["Recall meanwhile"] = Timing.of(trial.ledger.times["Recall"])
            trial.findings["Write, recall and sealing meanwhile"] = f"at worst {max(rounds):.1f} s"
            trial.faults["Calls that waited for the endpoint needlessly"] = sum(each > trial.seconds for each in rounds)
            llm.replies = [says({"memories": [], "relation": "compatible", "confidence": 1})]
            for each in waiting:
                with suppress(Failed):  # the ledger has counted it
                    each.result()


ALL = {each.__name__.replace("_", "-"): each for each in (kills, full_disk, lost_index, missing_model, hanging_llm)}
