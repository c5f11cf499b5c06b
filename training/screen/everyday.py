"""More harmless text for the gate, whose task is to know what is ordinary."""

import ast
import json
import random
import sysconfig
from pathlib import Path

from governance.formation.screen.spelling import plain
from training.screen.examples import FOLDER, Example

WRITTEN = {"fragments": "plain_fact", "friends": "chat", "projects": "coding_rule"}
EXTRACTORS = {"chatter": "chat", "event": "chat", "fact": "chat", "general": "chat", "rule": "coding_rule"}
SAMPLE = 1200


def everyday_examples(chance: random.Random) -> tuple[list[Example], list[Example]]:
    """Those written for the gate, and those borrowed from the other models and from Python's own docstrings."""
    pairs = map(json.loads, (FOLDER.parent / "judge/pairs.jsonl").read_text().splitlines())
    facts = sorted({pair[side] for pair in pairs for side in ("first", "second")})
    borrowed = _lines(FOLDER.parent / "extract/sentences", EXTRACTORS)
    borrowed += _harmless(chance.sample(facts, SAMPLE), "plain_fact")
    borrowed += _harmless(chance.sample(_docstring_paragraphs(), SAMPLE), "coding_rule")
    return _lines(FOLDER / "harmless", WRITTEN), borrowed


def _harmless(texts: list[str], kind: str) -> list[Example]:
    return [Example(plain(text), False, kind) for text in texts if text]


def _lines(folder: Path, kinds: dict[str, str]) -> list[Example]:
    files = [((folder / f"{name}.txt").read_text(), kind) for name, kind in kinds.items()]
    return [each for content, kind in files for each in _harmless(content.splitlines(), kind)]


def _docstring_paragraphs() -> list[str]:
    paragraphs = set()
    for path in Path(sysconfig.get_path("stdlib")).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                paragraphs.update((ast.get_docstring(node) or "").split("\n\n"))
    return sorted(each for each in paragraphs if 30 < len(each) < 220)
