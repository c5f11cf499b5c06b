"""Oracle's own SQL grammar, from conda-forge's `sqlcl`, whose `sql` must be on the PATH. It checks syntax only."""

import shutil
import subprocess
from pathlib import Path

_CONTROL = "SELECT id FROM ma_search ORDER BY id LIMIT 5"


def rejected(statements):
    """The grammar's objection to each statement that it rejects."""
    program = shutil.which("sql")
    assert program, "Install sqlcl from conda-forge, and put its bin folder on the PATH."
    prefix = Path(program).parents[1]
    jar = prefix / "opt/sqlcl/lib/dbtools-arbori.jar"
    asked = [_CONTROL, *dict.fromkeys(statements)]
    answers = subprocess.check_output(
        [prefix / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", jar, Path(__file__).with_name("Check.java")],
        input="".join(f"{statement.strip().removesuffix(';')};\0" for statement in asked),
        text=True,
    )
    objections = {each: answer for each, answer in zip(asked, answers.splitlines(), strict=True) if answer != "ok"}
    assert objections.pop(_CONTROL, None), "The grammar accepted a broken statement."
    return objections
