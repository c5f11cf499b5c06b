"""Secrets known by their form: providers' keys, private keys, connection strings and long random strings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from governance.redaction.placeholders import MASK, Span

PROVIDER_KEY = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b | LTAI[A-Za-z0-9]{12,}                 # AWS, Alibaba
      | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | 1//0[\w-]{30,}      # Google
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,}
      | gl(?:pat|ptt|rt|dt|oas|cbt|ffct|ft|imt|agent|soat)-[\w.-]{15,}[\w-]               # GitLab
      | (?:xox[a-z]|xapp)(?:\.xox[a-z])?-[\w-]{10,}                                  # Slack
      | [sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,} | whsec_[\w+/=]{16,}               # Stripe
      | sk-(?=[\w-]{0,40}[A-Z0-9])[\w-]{16,}                                         # OpenAI, Anthropic and others
      | SG\.[\w-]{16,}\.[\w-]{16,} | (?:SK|AC|key-)[0-9a-f]{32}\b                    # SendGrid, Twilio, Mailgun
      | [0-9a-f]{32}-us\d{1,2}\b                                                     # Mailchimp
      | pypi-Ag[\w-]{20,} | dapi[0-9a-f]{32}(?:-\d)? | AGE-SECRET-KEY-1[A-Z0-9]{50,}
      | hv[sbr]\.[\w-]{20,} | dp\.(?:pt|st|sa|ct)\.[\w.-]{30,} | sk\.eyJ[\w.-]{30,}  # Vault, Doppler, Mapbox
      | (?:hf|npm|gsk|r8|sk|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|secret|sbp|sb_secret|glsa|glc|sntry[su]|nfp
          |rubygems|pscale_(?:tkn|pw|oauth)|dckr_pat|figd|pcsk|lsv2_(?:pt|sk)|api_org|ops|pul|rnd|tfp
          |pnu|rdme|sgp|sq[uap]|fo1|CLOJARS|sm_[aps]at|wandb_v1|napi|ghcr)
        _(?=[\w-]{0,40}(?:\d|[a-z][A-Z]))(?=[\w-]{0,20}[A-Za-z0-9]{14})[\w-]{20,}
      | (?:xai|pplx|tvly|nvapi|xkeysib|sq0atp|sq0csp|PMAK|NRAK|tskey|pul|pat-(?:na|eu)1|HRKU|NRII|p8e|ico|dnkey
          |fio-u|tk-us|FLWSECK(?:_TEST)?|access-(?:sandbox|development|production))
        -(?=[\w-]{0,40}\d)[\w-]{20,}
      | (?!pk_|cs_)[a-z]{2,12}_(?:live|test)_(?=[A-Za-z]{0,20}\d)[A-Za-z0-9]{24}[\w=-]*   # the many that copy Stripe
      | pat[A-Za-z0-9]{14}\.[0-9a-f]{64} | EZ[AT]K[A-Za-z0-9]{54} | API-[A-Z0-9]{26}\b    # Airtable, EasyPost, Octopus
      | A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5} | GR1348941[\w-]{20} | sha256~[\w-]{43}    # 1Password, GitLab, OpenShift
      | dt0c01\.\w{24}\.\w{64} | [A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}               # Dynatrace, Terraform
      | [ps]at\.[\w-]{22}\.\w{24}\.\w{20} | v1\.0-[0-9a-f]{24}-[0-9a-f]{100,}        # Harness, Cloudflare
      | ATATT3[\w=-]{30,} | EAA[A-Za-z0-9]{60,}                                      # Atlassian, Meta
      | \d{8,10}:AA[\w-]{30,} | (?<=bot)\d{8,10}:AA[\w-]{30,}                        # Telegram
      | [MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}                                      # Discord
      | [\w~.]{3}\dQ~[\w~.-]{31,34}                                                  # Microsoft Entra
      | (?<![-_])eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+){0,3}                            # JSON web tokens
      | \$(?:2[aby]|argon2i?d?|[156y])\$[\w$./+=,]{20,}                              # password hashes
    )""",
    re.VERBOSE | re.ASCII,
)
WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w+)/([\w/@-]{20,})"
)
PRIVATE_KEY_START = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
PRIVATE_KEY_END = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
PRIVATE_KEY_BODY = re.compile(r"(?:(?:[\s>\"']|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/]++=+|[\w-]{4,9}: .*+))*+")
CONNECTION_STRING = re.compile(
    rf"""(?:(?<![\w+])[a-z][\w+:]{{1,30}}://[^\s:/{MASK}]{{0,100}}:|jdbc:oracle:\w+:\w{{1,60}}/)
    (?P<password>(?!\d{{2,5}}/)[^\s"'`{MASK}]{{1,200}})@(?:[^\s"'`<>@]{{0,400}}[\w/=])""",
    re.VERBOSE | re.IGNORECASE,
)
# What documentation and templates write in place of a secret.
REFERENCE = re.compile(
    r"""\$\{.*|\$\(.*|\$[A-Z_]+
    |\$(?:[a-z]+_[a-z_]+|pass\w*|pwd|token|secret|key)|%\w+%|%\(\w+\)s|%s|\{\{.*|\{[\w.]*\}
    |<[A-Za-z][\w -]*>?|\[[A-Za-z_ ]+\]+|[*xX•.…_-]+
    |\[?PASS(?:WORD)?|<\|.*|(?i:your[_ -].*|.*[_-]here|redacted)|[\w-]{0,12}(?:\.\.\.|…|[x*]{6,})""",
    re.VERBOSE,
)

LONG_TOKEN = re.compile(r"[^\s]{16,}")
RANDOM_CANDIDATE = re.compile(r"(?<![\w+/-])[\w+/-]{30,}+={0,2}", re.ASCII)
# Digests, public keys, object ids and parts of URLs are random too, and no secret.
PUBLIC_BEFORE = re.compile(
    r"(?:base64,|h1:|ssh-\w+ |nistp\d+ |(?:sha\d*|hash|digest|checksum|integrity|etag|id|cursor)[\"']?[ :=]{1,3}[\"']?"
    r"|//\S*[.:?=&#])\Z",
    re.IGNORECASE,
)
PUBLIC_TOKEN = re.compile(r"/|sha\d+-|(?:pk|toolu|call|msg|req|chatcmpl|resp|cus|ch|pi|sub|evt|in|price|prod)[_-]|Qm")


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for token in LONG_TOKEN.finditer(text):
        start, end = token.span()
        for match in PROVIDER_KEY.finditer(text, start, end):
            if not REFERENCE.fullmatch(match[0]):
                yield Span(*match.span(), "secret")
        for match in WEBHOOK.finditer(text, start, end):
            yield Span(*match.span(1), "secret")
        for match in CONNECTION_STRING.finditer(text, start, end) if "@" in token[0] else ():
            if not REFERENCE.fullmatch(match["password"]):
                yield Span(*match.span(), "secret")
        for match in RANDOM_CANDIDATE.finditer(text, start, end):
            is_public = PUBLIC_TOKEN.match(match[0]) or PUBLIC_BEFORE.search(
                text[max(0, match.start() - 100) : match.start()]
            )
            if not is_public and is_random(match[0]):
                yield Span(*match.span(), "secret")


def is_random(token: str) -> bool:
    """Random base62 changes between capitals, small letters and digits at six places in ten; names and paths at few."""
    classes = ["A" if c.isupper() else "a" if c.islower() else "0" for c in token if c.isalnum()]
    changes = sum(left != right and (left, right) != ("A", "a") for left, right in pairwise(classes))
    in_words = sum(map(len, re.findall(r"[a-z]{3,}|[A-Z]{4,}|\d{4,}", token)))
    return len(set(classes)) == 3 and changes > (0.2 if in_words < len(token) / 2 else 0.3) * len(token)


def _private_keys(text: str) -> Iterator[Span]:
    starts = list(PRIVATE_KEY_START.finditer(text))
    limits = [start.start() for start in starts[1:]] + [len(text)]
    for start, limit in zip(starts, limits, strict=False):
        # A key that was cut short has no closing line.
        end = PRIVATE_KEY_END.search(text, start.end(), limit) or PRIVATE_KEY_BODY.match(text, start.end(), limit)
        if end and end.end() > start.end():
            yield Span(start.start(), end.end(), "secret")
