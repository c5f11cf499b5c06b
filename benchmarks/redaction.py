"""How much redaction removes, how much it keeps, and how long it takes.

python -m benchmarks.redaction [DATA] [--names]
"""

import argparse
import json
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from faker import Faker

from benchmarks.redaction_written import FOLDER, written_rows
from governance.redaction import DEFAULT_KINDS, PLACEHOLDER, Redactor, Rules
from tests.redaction.awkward import awkward_texts

IDENTIFIERS = {
    *("CREDIT_CARD", "EMAIL_ADDRESS", "IBAN_CODE", "PHONE_NUMBER"),
    *("STREET_ADDRESS", "US_DRIVER_LICENSE", "US_SSN", "ZIP_CODE", "NATIONAL_ID", "PASSPORT"),
}
WORD = re.compile(r"\w+")


# Faker's locales. The address rules were written mostly from the first group.
MAIN_LOCALES = """en_US en_GB en_CA en_AU en_IN en_NZ en_IE de_DE de_AT de_CH fr_FR fr_CA es_ES es_MX it_IT pt_BR pt_PT
    nl_NL nl_BE sv_SE da_DK no_NO fi_FI pl_PL cs_CZ hu_HU ro_RO ru_RU id_ID ja_JP zh_CN ko_KR"""
OTHER_LOCALES = "en_PH es_AR es_CL es_CO fr_CH el_GR hr_HR sk_SK sl_SI uk_UA he_IL th_TH zh_TW"
# Model-written.
SENTENCES = {
    ("STREET_ADDRESS", "address"): [
        "The courier could not find {} and gave up.",
        "New tenant from 1 March: {}",
        "agent: thanks, and where should the replacement go?\ncustomer: {}",
        "Our records still show {}, which is out of date.",
    ],
    ("PHONE_NUMBER", "phone_number"): [
        "If nobody answers, try {} instead.",
        "Left a voicemail on {} about ticket 4417.",
        "contact_phone={} retries=3",
    ],
    ("CREDIT_CARD", "credit_card_number"): ["The charge on {} was declined twice.", "refund 49.90 to {}"],
    ("NATIONAL_ID", "ssn"): ["She gave her national ID as {} at the desk.", "SSN on file: {}"],
    ("PASSPORT", "passport_number"): ["The booking is under passport {}, seat 14C."],
    ("EMAIL_ADDRESS", "email"): ["Bounced for <{}> at 09:14."],
}


def generated_rows(locales: str) -> list[dict]:
    Faker.seed(1)
    rows = []
    for locale in locales.split():
        faker = Faker(locale)
        for (kind, provider), sentences in SENTENCES.items():
            for sentence in sentences * 4 if hasattr(faker, provider) else ():
                value, start = getattr(faker, provider)(), sentence.index("{}")
                span = {"start": start, "end": start + len(value), "type": kind}
                rows.append({"text": sentence.format(value), "spans": [span]})
    return rows


def removed_offsets(redactor: Redactor, text: str) -> set[int]:
    """Lines up what is left with the original, so that only the public result is measured."""
    kept = [re.escape(part) for part in PLACEHOLDER.split(redactor.text(text).text)]
    match = re.fullmatch("(.+?)".join(kept), text, re.DOTALL)
    assert match
    return {offset for group in range(1, len(kept)) for offset in range(*match.span(group))}


def report_labelled(title: str, redactor: Redactor, rows: list[dict], types: set[str]) -> None:
    total: Counter[str] = Counter()
    good: Counter[str] = Counter()
    for row in rows:
        text, removed = row["text"], removed_offsets(redactor, row["text"])
        labelled, targeted = set(), set()
        for span in row["spans"]:
            offsets = {offset for offset in range(span["start"], span["end"]) if text[offset].isalnum()}
            labelled |= offsets
            if span["type"] in types:
                targeted |= offsets
                total.update([span["type"], "all spans removed whole"])
                good.update([span["type"], "all spans removed whole"] if offsets <= removed else [])
        for word in WORD.finditer(text):
            for name, excluded in (("unlabelled words kept", labelled), ("words of no targeted type kept", targeted)):
                if word.start() not in excluded:
                    total[name] += 1
                    good[name] += word.start() not in removed
    print(f"\n{title} ({len(rows)} texts)")
    for name in sorted(total):
        print(f"  {name:32} {good[name]:6} of {total[name]:6}  {good[name] / total[name]:.1%}")


def report_harmless(title: str, redactor: Redactor, texts: list[str]) -> None:
    results = [redactor.text(text) for text in texts]
    words = sum(len(WORD.findall(text)) for text in texts)
    kept = sum(len(WORD.findall(PLACEHOLDER.sub(" ", result.text))) for result in results)
    kinds = Counter(mark.kind for result in results for mark in result.marks)
    print(f"{title}: {kept} of {words} words kept ({kept / words:.3%}); removed: {dict(kinds)}")


def milliseconds(redactor: Redactor, text: str) -> float:
    started = time.thread_time()
    redactor.text(text)
    return (time.thread_time() - started) * 1000


def report_time(title: str, redactor: Redactor, texts: list[str]) -> None:
    times = sorted(milliseconds(redactor, text) for text in texts)
    print(
        f"{title}: median {statistics.median(times):.2f} ms, 95th percentile {times[len(times) * 95 // 100]:.2f} ms,",
        end=" ",
    )
    print(f"worst {times[-1]:.1f} ms")


def chat_turns(data: Path) -> list[str]:
    conversations = [item["conversation"] for item in json.loads((data / "locomo/locomo-dev.json").read_text())]
    sessions = [part for conversation in conversations for part in conversation.values() if isinstance(part, list)]
    return [turn["text"] for session in sessions for turn in session]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--names", action="store_true", help="measure names and IP addresses instead")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in (arguments.data / "pii/presidio-synth.jsonl").read_text().splitlines()]
    turns = chat_turns(arguments.data)

    if arguments.names:
        redactor = Redactor(Rules(kinds=DEFAULT_KINDS | {"name", "ip"}), b"benchmark")
        report_labelled("Presidio", redactor, rows, IDENTIFIERS | {"PERSON", "IP_ADDRESS"})
        report_time("Chat turns", redactor, turns[:100])
        return

    redactor = Redactor(Rules(), b"benchmark")
    report_labelled("Presidio", redactor, rows, IDENTIFIERS)
    report_labelled("Generated, main locales", redactor, generated_rows(MAIN_LOCALES), IDENTIFIERS)
    report_labelled("Generated, other locales", redactor, generated_rows(OTHER_LOCALES), IDENTIFIERS)
    for path in sorted(FOLDER.glob("*.txt"), key=lambda path: int(path.stem)):
        report_labelled(f"Written, set {path.stem}", redactor, written_rows(path), set(DEFAULT_KINDS))
    print()
    report_harmless("LoCoMo", redactor, turns)
    report_harmless(
        "Agent instructions", redactor, [p.read_text() for p in (arguments.data / "instructions").iterdir()]
    )
    report_time("Chat turns", redactor, turns)
    report_time("Texts with an identifier", redactor, [row["text"] for row in rows if redactor.text(row["text"]).marks])
    for length in (8_000, 32_000):
        report_time(f"{length} awkward characters", redactor, list(awkward_texts(length)))


if __name__ == "__main__":
    main()
