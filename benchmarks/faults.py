"""Strikes a real `serve` under load. It fails if anything acknowledged is lost, or the service does not recover."""

import argparse

from benchmarks.resilience import scenarios
from benchmarks.resilience.rig import DATABASES
from benchmarks.resilience.trial import Trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fault", action="append", choices=scenarios.ALL, help="by default, each in turn")
    parser.add_argument("--database", action="append", choices=DATABASES, help="by default, both")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--kills", type=int, default=50, help="on each database")
    parser.add_argument("--seconds", type=float, default=30, help="how long a lasting fault lasts")
    options = parser.parse_args()
    failed = []
    for database in options.database or DATABASES:
        for name in options.fault or scenarios.ALL:
            trial = Trial(database, options.clients, options.seconds, options.kills)
            scenarios.ALL[name](trial)
            if not trial.report(name):
                failed.append(f"{name} on {database}")
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
