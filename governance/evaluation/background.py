from governance.evaluation import drift, model_change, runs
from governance.evolution import reembedding
from governance.lifecycle.jobs import Work

WORK = [
    Work(runs.KIND, "Run the fixtures", runs.run_some, calls_out=True),
    Work("schedule_fixtures", "Start a run of the fixtures", runs.run_on_schedule, due=runs.tenants_due, every=60),
    Work(model_change.KIND, "Change the embedding model", model_change.advance, calls_out=True),
    Work(
        "tidy_vectors",
        "Tidy up after a change of model",
        reembedding.tidy,
        due=reembedding.tenants_to_tidy,
        calls_out=True,
    ),
    Work("watch_drift", "Look for drift in recall", drift.watch, due=drift.tenants_to_watch, every=5),
]
