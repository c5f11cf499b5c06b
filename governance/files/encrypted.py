"""Files that hold unredacted text while they wait. AES in counter mode keeps them seekable, as zip files must be.

A key must never be used for two files.
"""

import io
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes

_BLOCK = 16


def cipher_at(key: bytes, position: int = 0) -> CipherContext:
    """Its `update` encrypts, and equally decrypts, the bytes from this position on."""
    block, offset = divmod(position, _BLOCK)
    cipher = Cipher(algorithms.AES(key), modes.CTR(block.to_bytes(_BLOCK))).encryptor()
    cipher.update(bytes(offset))
    return cipher


def decrypted(stored: IO[bytes], key: bytes) -> IO[bytes]:
    return io.BufferedReader(_Decrypting(stored, key), 2**16)


class _Decrypting(io.RawIOBase):
    def __init__(self, stored: IO[bytes], key: bytes) -> None:
        self.stored, self.key = stored, key

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.stored.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        cipher = cipher_at(self.key, self.stored.tell())
        data = cipher.update(self.stored.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self.stored.close()
        super().close()
