"""E-mail and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from governance.redaction.detectors.cues import UNSPACED
from governance.redaction.placeholders import Span

LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f])"
MAIL_HOST = r"(?:gmail|googlemail|hotmail|outlook|yahoo|icloud|proton|protonmail|gmx|aol|fastmail|yandex)\."
AT = re.compile(rf"@|%40|[\[({{<] ?at ?[\])}}>]| at (?=[\w-]{{2,40}}(?: dot | ?[\[(]dot)|{MAIL_HOST})", re.IGNORECASE)
DOT = r"(?:\.| ?[\[({<] ?(?:dot|DOT|\.) ?[\])}>] ?| dot | DOT )"
# Matched against the reversed text before the @, so the work is bounded for each @.
MAILBOX_BACKWARDS = re.compile(rf"\"[^\"\n]{{1,64}}\"(?=\s|$)|(?:{LETTER}|[.+%'-]| tod | ?[\])]tod[\[(] ?)+|\w+")
DOMAIN = re.compile(
    rf" ?(?:(?:{LETTER}|-){{1,63}}{DOT}){{1,8}}(?P<top>xn--\w+|[^\W\d_{UNSPACED}]{{2,24}})(?![a-z\d]|\(\))"
)
LONGEST_MAILBOX = 128
# Images ("logo@2x.png"), Git refs and systemd units have an @ too.
NOT_TOP_LEVEL = {
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "webp",
    "js",
    "ts",
    "css",
    "json",
    "yml",
    "yaml",
    "service",
    "patch",
}
VERSION = re.compile(r"v?\d+\.(?:\d|x\b)")

IPV4 = re.compile(r"(?<![\dA-Za-z])(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d)")
IPV6 = re.compile(r"(?<![\w.])(?:[0-9a-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{1,4}|:)?(?!\w)", re.IGNORECASE)
VERSION_LABEL = re.compile(r"(?:version|release|build|==|\bv)[\s:=\"]{0,3}$", re.IGNORECASE)


def emails(text: str) -> Iterator[Span]:
    for at in AT.finditer(text):
        domain = DOMAIN.match(text, at.end())
        if not domain or domain["top"].lower() in NOT_TOP_LEVEL or VERSION.match(domain[0]):
            continue
        before = text[max(0, at.start() - LONGEST_MAILBOX) : at.start()]
        is_spaced = before.endswith(" ")
        is_mention = at[0] == "@" and is_spaced != domain[0].startswith(" ")  # "ask @team.lead"
        if is_mention and not re.match(MAIL_HOST, domain[0].lstrip()):
            continue
        if mailbox := MAILBOX_BACKWARDS.match(before[::-1], is_spaced):
            name = mailbox[0][::-1].lstrip(".+%'-")
            start = at.start() - is_spaced - len(name)
            if text[start - 1 : start + 1] == "\\n" and len(name) > 1:
                start += 1
            if name and name != "git" and not text.endswith("://", 0, start):
                opens_sentence = domain["top"].istitle() and re.search(r"\.(?:com|org|net)\.\w+$", domain[0])
                yield Span(start, domain.start("top") - 1 if opens_sentence else domain.end(), "email")


def ip_addresses(text: str) -> Iterator[Span]:
    for pattern in (IPV4, IPV6):
        for match in pattern.finditer(text):
            try:
                address = ipaddress.ip_address(match[0])
            except ValueError:
                continue
            is_version = VERSION_LABEL.search(text, max(0, match.start() - 12), match.start())
            is_code = address.version == 6 and len(match[0]) < 7  # a slice or a scope: "[1::2]", "a::b"
            if not (is_version or is_code or address.is_loopback or address.is_unspecified):
                yield Span(*match.span(), "ip")
