"""Break each promise on purpose, in a copy of the tree, and see its guard fail.

python -m tests.break_promises [WORD ...]      with words, only the breaks whose names have one
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
COPIED = ("governance", "memory_admin", "static", "templates", "tests")
ROUTES = "isolation/test_routes.py::test_"


class Break(NamedTuple):
    name: str
    file: str
    sound: str
    broken: str
    guard: str  # a test, under tests/


BREAKS = [
    Break(
        "One way in: a write's text is not redacted",
        "governance/formation/drafts.py",
        'redacting.text("text", write.text)',
        "write.text, []",
        "formation/test_write.py::test_every_field_is_redacted",
    ),
    Break(
        "One way in: a reviewer's reason is not redacted",
        "governance/lifecycle/states.py",
        "redact(principal.tenant, why.reason)",
        "why.reason",
        "lifecycle/test_states.py::test_a_reason_is_redacted_and_stays_out_of_the_audit_log",
    ),
    Break(
        "One gate: rows of every tenant",
        "governance/access/gate.py",
        ".filter(tenant_id=principal.tenant_id)",
        ".all()",
        f"{ROUTES}a_tenant_reaches_nothing_of_another[GET api:get_memory]",
    ),
    Break(
        "One gate: rows of every scope",
        "governance/access/gate.py",
        ".filter(principal.read.condition(path))",
        "",
        f"{ROUTES}narrow_grants_read_and_change_nothing_outside_them[GET memory-detail]",
    ),
    Break(
        "One gate: a chore works on every tenant",
        "governance/evolution/ageing.py",
        "tenant_id=tenant_id, status=Status.ACTIVE",
        "status=Status.ACTIVE",
        "isolation/test_work.py::test_work_for_one_tenant_neither_touches_nor_copies_anothers[expire]",
    ),
    Break(
        "The database decides: the index is believed",
        "governance/recall/answers.py",
        " and memory.status in statuses",
        "",
        "recall/test_search.py::test_the_database_overrules_a_stale_index_on_every_branch",
    ),
    Break(
        "No record, no answer: a recall leaves no event",
        "governance/recall/answers.py",
        ', event(principal, action, recall.id, memories=[hit["id"] for hit in hits])',
        "",
        "audit/test_chain.py::test_no_record_no_answer",
    ),
    Break(
        "No record, no answer: a change of state leaves no event",
        "governance/lifecycle/states.py",
        ", event(principal, action, memory.id, reason=why.code, **details)",
        "",
        "audit/test_chain.py::test_no_record_no_answer",
    ),
    Break(
        "Text never changes in place: an edit overwrites the earlier version",
        "governance/formation/saving.py",
        "Status.REPLACED, why, superseded_by_id=memory.id",
        "Status.REPLACED, why, superseded_by_id=memory.id, text=memory.text",
        "field/test_writing.py::test_one_memory_is_corrected_beside_its_source_and_keeps_its_history",
    ),
    Break(
        "Text never changes in place: an agent can erase",
        "governance/erasure/plans.py",
        "principal.require(Can.ADMINISTER)",
        "principal.require(Can.USE)",
        f"{ROUTES}only_the_stated_roles_get_in_and_see_only_what_is_theirs_to_see[DELETE api:erase_memory]",
    ),
    Break(
        "Machines propose: any likely duplicate is merged unattended",
        "governance/evolution/consolidation.py",
        "verdict.lossless and ",
        "",
        "field/test_contradictions.py::test_copies_merge_by_themselves_near_ones_wait_and_a_merge_can_be_undone",
    ),
    Break(
        "Machines propose: an untrusted source displaces a trusted one",
        "governance/lifecycle/succession.py",
        "trust(rival.stated_by) < max(trust(fact.stated_by), trust(fact.memory.source))",
        "False",
        "lifecycle/test_timeline.py::test_a_less_trusted_source_opens_a_conflict_and_displaces_nothing",
    ),
    Break(
        "The queue is only a doorbell: a request needs the broker",
        "governance/lifecycle/jobs.py",
        "except Exception as error:",
        "except KeyError as error:",
        "test_self_contained.py::test_work_that_the_broker_never_heard_of_is_still_done",
    ),
    Break(
        "The queue is only a doorbell: a task is not safe to repeat",
        "governance/formation/retain/extracting.py",
        "if not claim(piece):",
        "if claim(piece) is None:",
        "formation/test_retain.py::test_a_second_delivery_in_mid_slice_saves_nothing_twice",
    ),
    Break(
        "No key and no server: a language model is required",
        "governance/inference/chat.py",
        "if not url and not name:",
        "if False:",
        "test_self_contained.py::test_the_whole_loop_runs_with_no_key_and_opens_no_connection",
    ),
    Break(
        "No key and no server: telemetry is left on",
        "governance/__init__.py",
        '"ORT_DISABLE_TELEMETRY"] = "1"',
        '"ORT_DISABLE_TELEMETRY"] = "0"',
        "test_self_contained.py::test_the_libraries_telemetry_is_off_before_they_load",
    ),
]


def run_guards(original, guards, breaking=None):
    """Pytest's exit code and output, from a copy of its own."""
    with tempfile.TemporaryDirectory() as folder:
        tree = shutil.copytree(original, Path(folder) / "tree")
        if breaking:
            file = tree / breaking.file
            file.write_text(file.read_text().replace(breaking.sound, breaking.broken))
        tests = dict.fromkeys(f"tests/{guard}" for guard in guards)
        command = [sys.executable, "-m", "pytest", "-qx", "--tb=short", *tests]
        done = subprocess.run(command, cwd=tree, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def fault_with(original, breaking):
    """Why this break proves nothing, or None. An error in setting a test up is not the guard's doing."""
    if (count := (original / breaking.file).read_text().count(breaking.sound)) != 1:
        return f"its edit matches {count} places in {breaking.file}"
    code, output = run_guards(original, [breaking.guard], breaking)
    if code != pytest.ExitCode.TESTS_FAILED or f"FAILED tests/{breaking.guard}" not in output:
        return f"its guard did not fail:\n{output}"
    return None


def main(words):
    breaks = [each for each in BREAKS if not words or any(word in each.name for word in words)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        original = Path(folder)
        shutil.copy(ROOT / "pyproject.toml", original)
        for name in COPIED:
            shutil.copytree(ROOT / name, original / name)
        unbroken = pool.submit(run_guards, original, [each.guard for each in breaks])
        faults = []
        for breaking, fault in zip(breaks, pool.map(lambda each: fault_with(original, each), breaks), strict=True):
            print(f"NOT CAUGHT  {breaking.name}: {fault}" if fault else f"caught  {breaking.name}", flush=True)
            faults.append(fault)
        code, output = unbroken.result()
    if code != pytest.ExitCode.OK:
        print(f"The guards do not pass unbroken:\n{output}")
    return int(not breaks or any(faults) or code != pytest.ExitCode.OK)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
