"""Verifying an export or an evidence pack with the public key alone. Imports no Django."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import orjson
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from governance.audit.checker import ChainChecker, Tampered, Verified
from governance.audit.signatures import Keyring, Statement, canonical
from governance.errors import Invalid
from governance.files.archives import ZIP_DAMAGE

FORMAT = "memory-admin-audit/1"
PACK_EVENTS, PACK_MANIFEST = "events.jsonl", "manifest.json"
_LONGEST_LINE = 4 * 2**20
_ZIP_MARK = b"PK"
_NO_HEADER = (
    "The first line is not the header of a JSON Lines audit export. "
    "CSV and OCSF cannot be verified, and a receipt needs `audit verify-receipt`."
)


def verify_receipt(path: Path, key: Ed25519PublicKey) -> str:
    with path.open("rb") as file:
        receipt = _opening(_statements(file), "receipt", "This is not the receipt of an erasure.")
    _keyring(key, receipt, "receipt")
    return f"OK: erasure {receipt['erasure']} finished at {receipt['finished_at']}."


def verify_file(path: Path, key: Ed25519PublicKey, kept: Iterable[Statement] = ()) -> Verified:
    with _events_in(path, key) as events:
        return verify_export(events, key, kept)


@contextmanager
def _events_in(path: Path, key: Ed25519PublicKey | None = None) -> Iterator[IO[bytes]]:
    """The file itself, or the export in a pack. With a key, the pack's other files are checked first."""
    with path.open("rb") as file:
        if not file.peek().startswith(_ZIP_MARK):
            yield file
            return
        try:
            with zipfile.ZipFile(file) as pack, pack.open(PACK_EVENTS) as events:
                if key:
                    _verify_manifest(pack, key)
                yield events
        except (*ZIP_DAMAGE, KeyError, RuntimeError) as error:
            raise Tampered(f"The evidence pack is damaged or incomplete: {error}") from None


def _opening(lines: Iterator[Statement], kind: str, otherwise: str) -> Statement:
    with suppress(Tampered):
        if (first := next(lines, {})).get("type") == kind:
            return first
    raise Invalid(otherwise)


def verify_export(file: IO[bytes], key: Ed25519PublicKey, kept: Iterable[Statement] = ()) -> Verified:
    lines = _statements(file)
    header = _opening(lines, "header", _NO_HEADER)
    if header.get("format") != FORMAT:
        raise Invalid(f"This version can verify only exports of the format {FORMAT}.")
    keyring = _keyring(key, header, "header")
    checker = ChainChecker(header["tenant"], keyring, header["first_seq"], header["previous_hash"], kept)
    for line in lines:
        if line.get("type") == "trailer":
            return _finish(checker, header, line, lines)
        checker.take(line)
    if checker.seq < header["last_seq"]:
        raise Tampered(
            f"Event {checker.seq + 1} is missing: the file is cut off, and should reach {header['last_seq']}."
        )
    raise Tampered(f"The file is cut off after event {checker.seq}: its signed trailer is missing.")


def read_checkpoint(path: Path) -> Statement:
    """A checkpoint saved by itself, or the last one in an earlier export or pack."""
    with _events_in(path) as file:
        found = None
        for line in _statements(file):
            found = line if line.get("type") == "checkpoint" else found
    if found is None:
        raise Invalid(f"{path.name} holds no checkpoint.")
    return found


def _keyring(key: Ed25519PublicKey, opening: Statement, kind: str) -> Keyring:
    successions = opening.get("successions")
    keyring = Keyring(key, successions if isinstance(successions, list) else ())
    if opening.get("type") == kind and keyring.has_signed(opening):
        return keyring
    raise Tampered("The file's opening statement was altered, or was not signed by this public key or a later one.")


def _finish(checker: ChainChecker, header: Statement, trailer: Statement, rest: Iterator[Statement]) -> Verified:
    if not checker.keyring.has_signed(trailer) or trailer.get("header") != header["signature"]:
        raise Tampered(f"The trailer after event {checker.seq} was altered, or belongs to another export.")
    if trailer["problem"]:
        raise Tampered(f"The chain was already broken when it was exported. {trailer['problem']}")
    verified = checker.reach(trailer["last_seq"], trailer["hash"])
    if next(rest, None) is not None:
        raise Tampered(f"Event {checker.seq + 1} was added after the signed trailer.")
    return verified


def _verify_manifest(pack: zipfile.ZipFile, key: Ed25519PublicKey) -> None:
    with pack.open(PACK_MANIFEST) as file:
        manifest = next(_statements(file), {})
    _keyring(key, manifest, "manifest")
    if sorted(pack.namelist()) != sorted([*manifest["files"], PACK_MANIFEST]):
        raise Tampered("The evidence pack does not hold exactly the files that its manifest lists.")
    for name, expected in manifest["files"].items():
        if member_digest(pack, name) != expected:
            raise Tampered(f"{name} in the evidence pack was altered.")


def member_digest(pack: zipfile.ZipFile, name: str) -> str:
    with pack.open(name) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def _statements(file: IO[bytes]) -> Iterator[Statement]:
    seq = None
    for number, raw in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
        if not (text := raw.strip()):
            continue
        try:
            line = orjson.loads(text)
            if canonical(line) != text:
                json.loads(text, object_pairs_hook=_without_repeats)
            seq = line.get("seq", seq)
        except (ValueError, AttributeError, TypeError):
            where = f", where event {seq + 1} should be," if isinstance(seq, int) else ""
            raise Tampered(f"Line {number}{where} is not a JSON object with distinct keys.") from None
        yield line


def _without_repeats(pairs: list[tuple[str, Any]]) -> None:
    """A repeated key could show a reader one value while the hash covers another."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError
