"""A named, seekable stream that can be read from its start any number of times."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from governance.errors import Invalid, TooLarge

MAX_RECORD_MB = 64
MAX_RECORD_SIZE = MAX_RECORD_MB * 2**20


@dataclass(frozen=True)
class SourceFile:
    name: str
    stream: IO[bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream

    def head(self, size: int = 1024) -> bytes:
        return self.rewound().read(size)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        wrapper = io.TextIOWrapper(self.rewound(), encoding="utf-8-sig")
        try:
            yield wrapper
        except UnicodeDecodeError:
            raise Invalid('The file is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").') from None
        finally:
            if not wrapper.closed:
                wrapper.detach()  # The stream stays open for the next pass.

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            while line := text.readline(MAX_RECORD_SIZE):
                if len(line) == MAX_RECORD_SIZE:
                    raise TooLarge(f"A line of the file is longer than the limit of {MAX_RECORD_MB} MB.")
                yield line
