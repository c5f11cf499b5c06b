"""Uploaded files hold unredacted text, so they touch the disk only encrypted."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, StopUpload
from django.http import HttpRequest

from governance import limits
from governance.errors import Conflict, TooLarge
from governance.files.encrypted import cipher_at, decrypted
from governance.files.source import SourceFile
from governance.hashing import keyed_digest
from governance.models import Import
from memory_admin.home import folder

_CHUNK = 2**20


def _excess(request: HttpRequest) -> str:
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    if "HTTP_TRANSFER_ENCODING" in request.META and size > limits.BODY_BYTES:  # The server has cut it off there.
        return f"An upload sent with no Content-Length must be at most {limits.BODY_BYTES:,} bytes."
    if size > limits.UPLOAD_BYTES:
        return f"An upload must be at most {limits.UPLOAD_BYTES:,} bytes. The import command takes larger files."
    return ""


def check_upload_size(request: HttpRequest) -> None:
    if excess := _excess(request):
        raise TooLarge(excess)


class EncryptingUploadHandler(FileUploadHandler):
    """Spools an upload to a nameless file, under a key that lasts only as long as the request."""

    request: HttpRequest

    def new_file(self, *arguments: Any, **options: Any) -> None:
        # Django reads a form before any view does, so a stranger could otherwise fill the disk.
        user = getattr(self.request, "user", None)
        if not user or not user.is_authenticated or _excess(self.request):
            raise StopUpload(connection_reset=True)
        super().new_file(*arguments, **options)
        self.key = secrets.token_bytes(32)
        self.cipher = cipher_at(self.key)
        self.spool = tempfile.TemporaryFile()  # noqa: SIM115 - Django closes it with the request

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.spool.write(self.cipher.update(raw_data))

    def file_complete(self, file_size: int) -> UploadedFile:
        self.spool.seek(0)
        return UploadedFile(decrypted(self.spool, self.key), self.file_name, self.content_type, file_size)


def keep_upload(row: Import, stream: IO[bytes]) -> None:
    cipher = cipher_at(_key(row))
    with _path(row).open("xb") as kept:
        while chunk := stream.read(_CHUNK):
            kept.write(cipher.update(chunk))
        kept.flush()
        os.fsync(kept.fileno())


@contextmanager
def open_upload(row: Import) -> Iterator[SourceFile]:
    if not row.upload_salt or not _path(row).exists():
        raise Conflict("The uploaded file is not in this process's data folder. Upload it again.")
    with decrypted(_path(row).open("rb"), _key(row)) as stream:
        yield SourceFile(row.name, stream)


def delete_upload(row: Import) -> None:
    _path(row).unlink(missing_ok=True)


def _path(row: Import) -> Path:
    return folder("imports") / str(row.id)


def _key(row: Import) -> bytes:
    return bytes.fromhex(keyed_digest(row.tenant_id, "upload", row.upload_salt))
