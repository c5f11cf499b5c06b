"""Zip archives, read in place and never unpacked to disk."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from governance.errors import Invalid, TooLarge
from governance.files.source import SourceFile

MAX_MEMBERS = 100_000
MAX_UNPACKED_MB = 4096
MAX_COMPRESSION_RATIO = 400  # Text reaches about 20; a file of one repeated byte, about 1,000.
HARMLESS_SIZE = 16 * 2**20
ENCRYPTED_FLAG = 0x1
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError)


def is_zip(file: SourceFile) -> bool:
    return file.head(4) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def open_zip(file: SourceFile) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file.rewound()) as archive:
            if len(archive.infolist()) > MAX_MEMBERS:
                raise TooLarge(f"The archive holds more than the limit of {MAX_MEMBERS:,} files.")
            yield archive
    except ZIP_DAMAGE:
        raise Invalid("The archive is damaged or cut off. Download or save it again.") from None


def is_workbook(file: SourceFile) -> bool:
    if not is_zip(file):
        return False
    with open_zip(file) as archive:
        return "xl/workbook.xml" in archive.namelist()


def check_members(members: Iterable[zipfile.ZipInfo], limit_mb: int = MAX_UNPACKED_MB) -> None:
    """Refuse what is unsafe to read. The declared sizes can be trusted: zipfile never reads past them."""
    unpacked = packed = 0
    for member in members:
        if member.flag_bits & ENCRYPTED_FLAG:
            raise Invalid("The archive is protected by a password. Unpack it first.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid("The archive uses a compression method other than Deflate. Unpack it first.")
        unpacked += member.file_size
        packed += member.compress_size
    if unpacked > limit_mb * 2**20:
        raise TooLarge(f"The file unpacks to more than the limit of {limit_mb:,} MB.")
    if unpacked > max(HARMLESS_SIZE, packed * MAX_COMPRESSION_RATIO):
        raise TooLarge(f"The file unpacks to more than the limit of {MAX_COMPRESSION_RATIO} times its size.")
