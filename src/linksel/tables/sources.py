"""Files, and the files inside gzip and zip archives, as streams."""

import gzip
import io
import mmap
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import chardet

from linksel._core import PathLike
from linksel.errors import InputError
from linksel.tables import limits
from linksel.tables.limits import require_at_most

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
SAMPLE_BYTES = 1 << 18
ARCHIVE_ERRORS = (EOFError, OSError, RuntimeError, UnicodeError, zlib.error, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """One file on disk, or the unpacked content of one."""

    name: str
    content: Path | bytes

    def __str__(self) -> str:
        return self.name

    def open(self) -> BinaryIO:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    @cached_property
    def sample(self) -> bytes:
        with self.open() as stream:
            return stream.read(SAMPLE_BYTES)

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    @property
    def is_parquet(self) -> bool:
        return self.sample.startswith(b"PAR1")

    @property
    def is_spreadsheet(self) -> bool:
        return self.sample.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_packed(self) -> bool:
        return self.sample.startswith(b"\x1f\x8b") or (self.sample.startswith(b"PK") and b".xml" not in self.sample)

    @cached_property
    def encoding(self) -> str:
        found = chardet.detect(self.sample, include_encodings=ENCODINGS)["encoding"]
        return found if found and found != "ascii" else "utf-8"  # accents may come after an ASCII start

    def open_text(self) -> AbstractContextManager[TextIO]:
        return self._decoding(io.TextIOWrapper(self.open(), self.encoding))

    def open_lines(self) -> AbstractContextManager[Any]:
        """Text, or the bytes themselves if they are already lines of UTF-8, which spares decoding them."""
        is_ready = (
            self.encoding.lower().startswith("utf-8") and self.sample.count(b"\r") <= self.sample.count(b"\r\n") + 1
        )
        return self._decoding(self.open()) if is_ready and b"\n" in self.sample else self.open_text()

    def utf8_below(self, lines: int) -> memoryview:
        """All that follows the first lines. A file of UTF-8 is mapped into memory, as a copy of it would be slow."""
        with self.open_lines() as stream:
            above = list(islice(stream, lines))
            if isinstance(stream, io.TextIOWrapper):
                return memoryview(stream.read().encode())
            whole = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if isinstance(self.content, Path) else None
            return memoryview(whole or self.content)[sum(map(len, above)) :]  # type: ignore[arg-type]

    @contextmanager
    def _decoding(self, stream: Any) -> Iterator[Any]:
        try:
            with stream:
                yield stream
        except UnicodeError as error:
            raise InputError(f"{self} is not text in one known encoding; save it as CSV in UTF-8") from error

    def require_fits_in_memory(self) -> None:
        """Refuse a file that is too large to read whole, before parsing any of it."""
        require_at_most(self.size, limits.MAX_FILE_BYTES, "bytes", self)


def open_sources(path: PathLike) -> list[Source]:
    """The file itself or, for an archive, the files in it. The kind is told by content, not by extension."""
    file = Path(path)
    if not file.exists() or file.is_dir():
        raise InputError(f"{path} is a folder; give a file" if file.is_dir() else f"{path}: no such file")
    source = Source(str(path), file if file.is_file() else _read_pipe(file))
    is_gzip, is_zip = source.sample.startswith(b"\x1f\x8b"), source.sample.startswith(b"PK\x03\x04")
    try:
        return [_gunzip(source)] if is_gzip else _unzip(source) if is_zip else [source]
    except ARCHIVE_ERRORS as error:
        raise InputError(f"{path} is cut off or damaged: {error}") from error


def _read_pipe(file: Path) -> bytes:
    with file.open("rb") as stream:
        return _read_limited(stream, file)


def _read_limited(stream: io.BufferedIOBase, name: object) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 18):
        content.write(block)
        require_at_most(content.tell(), limits.MAX_UNPACKED_BYTES, "bytes when unpacked", name)
    return content.getvalue()


def _gunzip(source: Source) -> Source:
    with source.open() as packed, gzip.open(packed) as stream:
        return Source(source.name, _read_limited(stream, source))


def _unzip(source: Source) -> list[Source]:
    with source.open() as packed, zipfile.ZipFile(packed) as archive:
        members = [item for item in archive.infolist() if not item.is_dir() and not _is_hidden(item.filename)]
        require_at_most(len(members), limits.MAX_ARCHIVE_FILES, "files in an archive", source)
        unpacked = sum(item.file_size for item in archive.infolist())
        require_at_most(unpacked, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", source)
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook is a zip too
            return [source]
        if not members:
            raise InputError(f"{source} is an empty archive")
        return [Source(f"{source}:{item.filename}", archive.open(item).read(item.file_size)) for item in members]


def _is_hidden(name: str) -> bool:
    return name.startswith("__MACOSX") or Path(name).name.startswith(".")
