"""Reads the model-written, model-labelled texts in redaction_cases/.

A line is a text and `# kind` starts a section. `«…»` marks a value to remove and `⏎` is a line break. `‹h32›` stands
for 32 random characters of an alphabet below, so that the files hold nothing that looks like a live key.
"""

import random
import re
import string
import uuid
from pathlib import Path

from stdnum import luhn

FOLDER = Path(__file__).with_name("redaction_cases")
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALPHANUMERIC,
    "b": ALPHANUMERIC + "+/",
    "u": ALPHANUMERIC + "-_",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + string.digits,
    "B": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": string.digits,
}
CARD_PREFIXES = {"visa": "41", "master": "53"}


def invented(name: str, chance: random.Random) -> str:
    if name == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if name in CARD_PREFIXES:
        digits = CARD_PREFIXES[name] + invented("d13", chance)
        return digits + luhn.calc_check_digit(digits)
    return "".join(chance.choices(ALPHABETS[name[0]], k=int(name[1:])))


def written_rows(path: Path) -> list[dict]:
    chance = random.Random(1)
    content = re.sub(r"‹(\w+)›", lambda match: invented(match[1], chance), path.read_text())
    rows, kind = [], ""
    for line in content.splitlines():
        if line.startswith("# "):
            kind = line.removeprefix("# ")
            continue
        text, spans = "", []
        for index, part in enumerate(re.split("[«»]", line.replace("⏎", "\n"))):
            if index % 2:
                spans.append({"start": len(text), "end": len(text) + len(part), "type": kind})
            text += part
        rows.append({"text": text, "spans": spans})
    return rows
