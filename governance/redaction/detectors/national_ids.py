"""Government and tax ids whose shape, or shape and checksum, is enough. Any other needs a word to announce it."""

import re
from collections.abc import Iterator
from importlib import import_module

from governance.redaction.detectors.cues import Context
from governance.redaction.placeholders import Span

# Each shape, with the python-stdnum module that has to accept it.
SHAPES: list[tuple[str, str | None]] = [
    (r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}|\d{3}\.\d\d\.\d{4}", None),  # US social security and taxpayer numbers
    (r"\d\d-\d{7}", "us.ein"),
    (r"\d{3}-\d{3}-\d{3}|(?<!\d )\d{3} \d{3} \d{3}(?! \d)", "ca.sin"),
    (r"[A-CEGHJ-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", None),  # British national insurance
    (r"[A-Z][A-Z9]{4}\d{6}[A-Z][A-Z9]\d[A-Z]{2}", None),  # British driving licence
    (r"\d{7}[A-W][AHW]?", "ie.pps"),
    (r"\d{3}\.\d{3}\.\d{3}-\d\d|\d\d\.\d{3}\.\d{3}/\d{4}-\d\d", None),  # Brazilian CPF and CNPJ
    (r"\d{1,2}\.\d{3}\.\d{3}-[\dkK]", "cl.rut"),
    (r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d", None),  # Mexican CURP
    (r"\d{8}-?[A-Z]|[XYZ]-?\d{7}-?[A-Z]", "es.nif"),
    (r"[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]", None),  # Italian codice fiscale
    (r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d", "fr.nir"),
    (r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", None),  # Belgian national number
    (r"756\.\d{4}\.\d{4}\.\d\d", None),  # Swiss AHV
    (r"\d\d \d{3} \d{3} \d{3}", "de.idnr"),
    (r"(?:19|20)?\d{6}[-+]\d{4}", "se.personnummer"),
    (r"\d{6}[-+A]\d{3}[\dA-Y]", "fi.hetu"),
    (r"(?:ATU|BE|DE|DK|ES|FI|FR|IE|IT|NL|PL|PT|SE)[A-Z\d]\d{7}[A-Z\d]{0,4}", "eu.vat"),
    (r"[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]", None),  # Indian PAN
    (r"(?<!\d )[2-9]\d{3}[ -]\d{4}[ -]\d{4}(?! \d{4})", "in_.aadhaar"),
    (r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]", "iso7064.mod_11_2"),  # Chinese resident id
    (r"\d\d[01]\d[0-3]\d-[1-4]\d{6}", None),  # Korean resident number
    (r"[STFG]\d{7}[A-Z]", None),  # Singaporean NRIC
    (r"[A-Z]{4}\d{6}[A-Z\d]{3}", "mx.rfc"),
    (r"[23]\d-\d{8}-\d|\d{5}-\d{7}-\d", None),  # Argentine CUIT, Pakistani CNIC
    (r"\d\d[01]\d[0-3]\d{5}[01]8\d", "za.idnr"),
    (r"\d\d[01]\d[0-3]\d-\d\d-\d{4}", "my.nric"),
    (r"784-\d{4}-\d{7}-\d", None),  # Emirates id
]
ANY_SHAPE = re.compile(
    r"(?<![A-Z\d])(?=[A-Z\d][A-Z\d .+-]{7})(?:{})(?![A-Za-z\d])".replace("{}", "|".join(s for s, _ in SHAPES))
)


def find(context: Context) -> Iterator[Span]:
    for match in ANY_SHAPE.finditer(context.text):
        for shape, validator in SHAPES:
            if re.fullmatch(shape, match[0]) and (
                validator is None or import_module(f"stdnum.{validator}").is_valid(match[0].upper())
            ):
                yield Span(*match.span(), "id")
                break
