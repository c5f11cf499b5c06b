"""One spelling for each value, so that its digest is the same however it was written."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import unquote

import phonenumbers

from governance.redaction.folding import fold

SPELT_AT = re.compile(r" ?[\[({<] ?at ?[\])}>] ?| at ")
SPELT_DOT = re.compile(r" ?[\[({<] ?dot ?[\])}>] ?| dot ")
PHONE_SHAPE = re.compile(r"(?P<number>[+(\d][\d ()./+-]{4,30}?)(?: ?,? ?(?:x|ext\.?|extension) ?\d{1,6})?", re.I)
NORTH_AMERICAN = re.compile(r"(?:001|1)?([2-9]\d{9})")


def canonical(kind: str, value: str) -> str:
    value = fold(value).strip()
    if kind == "email":
        return SPELT_DOT.sub(".", SPELT_AT.sub("@", unquote(value).lower()))
    if kind == "phone" and (phone := PHONE_SHAPE.fullmatch(value)):
        return _phone(phone["number"])
    if kind in ("phone", "card", "bank", "id"):
        return re.sub(r"[\W_]", "", value).upper()
    if kind in ("address", "name"):
        return " ".join(re.findall(r"\w+", value.casefold()))
    if kind == "ip":
        with suppress(ValueError):
            return str(ipaddress.ip_address(value))
    return value


def spellings(value: str) -> set[str]:
    """Every canonical form that a raw value of unknown kind may have been given."""
    forms = {canonical(kind, value) for kind in ("secret", "email", "phone", "id", "address", "ip")}
    if phone := PHONE_SHAPE.fullmatch(fold(value).strip()):
        forms |= _other_diallings(phone["number"])
    return forms - {""}


def _phone(written: str) -> str:
    digits = re.sub(r"\D", "", written)
    if "+" in written:
        international = "+" + digits
    elif north_american := NORTH_AMERICAN.fullmatch(digits):
        return "+1" + north_american[1]
    elif digits.startswith("00"):
        international = "+" + digits[2:]
    else:
        return digits
    try:
        number = phonenumbers.parse(international)
    except phonenumbers.NumberParseException:
        return international
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _other_diallings(written: str) -> set[str]:
    """The national forms of an international number, or the international forms that a national one could have."""
    regions: set[str | None] = (
        {None} if written.lstrip("(").startswith(("+", "00")) else {None, *phonenumbers.SUPPORTED_REGIONS}
    )
    forms = set()
    for region in regions:
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(written if region else _phone(written), region)
            if region is None or phonenumbers.is_valid_number(number):
                international = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
                forms.add(international)
            if region is None:
                national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
                significant = phonenumbers.national_significant_number(number)
                forms |= {_phone(national), _phone(significant), _phone(international[1:])}
    return forms
