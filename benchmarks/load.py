"""Many clients at once, then one tenant's bulk work beside another's recalls. Any failed request fails the run."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import Timing, megabytes
from benchmarks.resilience.rig import DATABASES, rig
from benchmarks.resilience.traffic import Caller, Ledger
from benchmarks.resilience.trial import Trial
from tests.server import ServedTenant, Server

_SAMPLES = 5
_MOST_GROWTH = 1.1  # of memory, from the first sample to the last
_BULK_CALLERS = 16


def steady(trial: Trial) -> None:
    sizes = []
    with rig(trial.database) as installed, trial.under_load(installed) as tenant:
        start = time.monotonic()
        for _ in range(_SAMPLES):
            time.sleep(trial.seconds / _SAMPLES)
            sizes.append(megabytes(installed.server))
        trial.findings["Requests a second"] = round(trial.ledger.answers.total() / (time.monotonic() - start))
        trial.findings["Jobs waiting at the end"] = Caller(tenant, Ledger()).call("agent", "/status")["pending_jobs"]
    trial.findings |= {name: Timing.of(times) for name, times in trial.ledger.times.items()}
    trial.findings["Memory, MB"] = ", ".join(f"{size:,.0f}" for size in sizes)
    trial.faults["Memory grew by over a tenth"] = sizes[-1] > sizes[0] * _MOST_GROWTH


def neighbour(trial: Trial, bulk_size: int) -> None:
    with rig(trial.database) as installed, installed.server as server, ThreadPoolExecutor(_BULK_CALLERS) as pool:
        busy, quiet = server.new_tenant(), Caller(server.new_tenant(), trial.ledger)
        _write_batch(quiet.tenant, trial.ledger, 600)
        quiet.tenant.wait_for_jobs(300)

        def time_recalls(label: str, work: list) -> None:
            times = trial.ledger.times["Recall"] = []
            while len(times) < 200 or not all(each.done() for each in work):
                quiet.recall(quiet.sentence(), "user:ana")
            for each in work:
                each.result()
            trial.findings[label] = f"{Timing.of(times)}, worst {max(times):,.0f}"

        time_recalls("Recall when idle", [])
        time_recalls("During an import", [pool.submit(_import, server, busy, trial.ledger, bulk_size)])
        size = min(bulk_size // _BULK_CALLERS, 1000)
        batches = [pool.submit(_write_batch, busy, trial.ledger, size) for _ in range(_BULK_CALLERS)]
        time_recalls(f"During {_BULK_CALLERS} batches of {size:,} at once", batches)


def _write_batch(tenant: ServedTenant, ledger: Ledger, size: int) -> None:
    caller = Caller(tenant, ledger)
    items = [{"text": caller.sentence(), "scope": "user:ana", "type": "episodic"} for _ in range(size)]
    caller.call("agent", "/memories/batch", {"items": items})


def _import(server: Server, tenant: ServedTenant, ledger: Ledger, size: int) -> None:
    caller, file = Caller(tenant, ledger), Path(server.home, "bulk.csv")
    file.write_text("text,type\n" + "".join(f"{caller.sentence()},episodic\n" for _ in range(size)))
    server.run("import", file, "--tenant", tenant.slug, "--scope", "user:bo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", action="append", choices=DATABASES, help="by default, both")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--bulk", type=int, default=8_000, help="memories in the import, and in the batches")
    options = parser.parse_args()
    passed = True
    for database in options.database or DATABASES:
        many, beside = (Trial(database, options.clients, options.seconds) for _ in range(2))
        steady(many)
        passed &= many.report(f"{options.clients} clients for {options.seconds:g} s")
        neighbour(beside, options.bulk)
        beside.report("Another tenant's bulk work")
    if not passed:
        raise SystemExit("Failed.")


if __name__ == "__main__":
    main()
