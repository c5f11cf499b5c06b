"""Seal, export and verify a long audit chain. Exports and checks run as the real commands."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from uuid import uuid4

from benchmarks.harness import installation, print_table, seconds


def command(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "memory_admin", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    count = parser.parse_args().events
    with installation() as home:
        from django.db import transaction

        from governance.access.principals import system
        from governance.access.tenants import create_tenant
        from governance.audit.keys import public_key_pem
        from governance.audit.record import event
        from governance.audit.seal import seal
        from governance.models.prepared import insert

        by = system(create_tenant("bench"))
        for _ in range(count // 1000):
            with transaction.atomic():
                insert(event(by, "recall.answered", uuid4(), memories=[uuid4()] * (n % 6)) for n in range(1000))
        rows = [("seal", f"{count / seconds(lambda: seal(by.tenant_id)):,.0f}", "")]
        pem, out = Path(home, "key.pem"), Path(home, "export")
        pem.write_text(public_key_pem())
        runs = {
            f"export as {form}": ("export", "--tenant", "bench", "--format", form, "--out", out)
            for form in ("csv", "ocsf", "jsonl")
        } | {
            "verify the export": ("verify", out, "--public-key", pem),
            "verify the database": ("verify", "--tenant", "bench"),
        }
        for name, arguments in runs.items():
            taken, megabytes = command("audit", *arguments)
            rows.append((name, f"{count / taken:,.0f}", f"{megabytes:.0f} MB"))
        print_table((f"{count:,} events", "A second", "Peak memory of the whole process"), rows)


if __name__ == "__main__":
    main()
