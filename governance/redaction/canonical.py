"""One spelling for each value, so that its digest is the same however it was written."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import unquote

import phonenumbers
from phonenumbers import PhoneNumberFormat

from governance.redaction.folding import fold

SPELT_AT = re.compile(r" ?[\[({<] ?at ?[\])}>] ?| at ")
SPELT_DOT = re.compile(r" ?[\[({<] ?dot ?[\])}>] ?| dot ")
PHONE_SHAPE = re.compile(r"(?P<number>[+(\d][\d ()./+-]{4,30}?)(?: ?,? ?(?:x|ext\.?|extension) ?\d{1,6})?", re.I)
NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\([2-9]\d\d\)[ .-]?|[2-9]\d\d[ ./-])\d{3}[ .-]?\d{4}")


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
    """The international form where the country is evident, and otherwise the digits."""
    digits = _digits(written)
    if "+" in written or digits.startswith("00"):
        number = parse_phone("+" + digits.removeprefix("00"))
        return phonenumbers.format_number(number, PhoneNumberFormat.E164) if number else digits
    unbroken = parse_phone(written, "US") if written == digits and len(digits) in (10, 11) else None
    if NORTH_AMERICAN.fullmatch(written) or (unbroken and phonenumbers.is_valid_number(unbroken)):
        return "+1" + digits[-10:]
    return digits


def _other_diallings(written: str) -> set[str]:
    """The national forms of an international number, or the international forms that a national one could have."""
    forms = {_digits(written)}
    if number := parse_phone(_phone(written)):
        national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
        significant = phonenumbers.national_significant_number(number)
        forms |= {_digits(national), significant, f"{number.country_code}{significant}"}
    if "+" not in written and not NORTH_AMERICAN.fullmatch(written):
        for region in phonenumbers.SUPPORTED_REGIONS:
            if (number := parse_phone(written, region)) and phonenumbers.is_valid_number(number):
                forms.add(phonenumbers.format_number(number, PhoneNumberFormat.E164))
    return forms


def _digits(written: str) -> str:
    return re.sub(r"\D", "", written)


def parse_phone(written: str, region: str | None = None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None
