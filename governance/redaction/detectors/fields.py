"""Keys of structured data that say what their whole value is."""

import re
from functools import lru_cache

from governance.redaction.detectors.cues import Context, words
from governance.redaction.detectors.keys import REFERENCE
from governance.redaction.placeholders import MASK, PLACEHOLDER

ANYTHING = re.compile(r".*\S.*", re.DOTALL)
NAME_AND_NUMBER = re.compile(r"(?=.*\d)(?=.*[^\W\d]{3})(?=.*\w,? \w)[^@:]{6,200}", re.DOTALL)
# The end of the key, in words; the kind; and what the value has to look like.
FIELDS = [
    (
        r"^pass|password|passwd|pwd|pw|pass ?phrase|passcode|passwort|kennwort|contraseña|senha|mot de passe|secret"
        r"|(?:api|access|secret|private|signing|encryption|license) ?key|(?:access|auth|refresh|api|session|bot) ?token"
        r"|authorization|(?:db|smtp|user) pass|mnemonic|seed phrase|security answer"
        r"|^(?:passwords|secrets|api keys) .+",
        "secret",
        ANYTHING,
    ),
    (r"token|credential|cookie", "secret", re.compile(r"(?!\d+$)\S{8,}|.*=.*")),
    (r"pin(?: code)?|otp", "secret", re.compile(r"\d{4,8}")),
    (r"street(?: address| name)?|addr(?:ess)? line|stra(?:ss|ß)e", "address", ANYTHING),
    (r"address (?:zip|postal code|postcode)|(?:home|billing|shipping|postal) address", "address", ANYTHING),
    (r"(?<!ip )(?<!mail )(?<!mac )(?:address|adresse|dirección|endereço)", "address", NAME_AND_NUMBER),
    (r"(?:first|last|full|given|family|middle|maiden|customer|patient|contact) ?name|surname", "name", ANYTHING),
]
KEYS = [(re.compile(rf"(?:^| )(?:{ending})s?$"), kind, shape) for ending, kind, shape in FIELDS]


def spoken(keys: tuple[str, ...]) -> str:
    """("billing", "cardNumber") as "billing card number"."""
    return " ".join(word for key in keys for word in words(PLACEHOLDER.sub(" ", key)[-60:]))


@lru_cache(maxsize=1024)
def telling_label(heading: str) -> str:
    """A column's heading in words, if it says anything about what has to go."""
    label = spoken((heading,))
    is_telling = any(cue.kind != "other" for cue in Context(label).cues) or any(key.search(label) for key, *_ in KEYS)
    return label if is_telling else ""


def kind_of(label: str, value: str) -> str | None:
    if REFERENCE.fullmatch(value) or not value.strip(MASK + " "):
        return None
    return next((kind for key, kind, shape in KEYS if key.search(label) and shape.fullmatch(value)), None)
