"""From a path to lines of text."""

import lzma
import zipfile
import zlib
from collections.abc import Callable
from io import IncrementalNewlineDecoder
from pathlib import Path

import charset_normalizer
from fsspec.compression import compr
from fsspec.utils import infer_compression

from bench_core import limits
from bench_core.errors import InputError, warn
from bench_core.readers import sizes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_REMEDY = "Set `encoding`, or give the file the extension of its format, such as .xlsx or .gz."


def read_lines(
    path: Path, encoding: str | None = None, tell: Callable[[str], None] = warn
) -> list[str]:
    """A file's lines without their ends, unpacked if its name ends in .gz, .zip or the like."""
    data = _read_bytes(path)
    text = _decoded(path, data, encoding) if encoding else _recognised(path, data, tell)
    text = IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path.name}, row {row}: a NUL byte is not text. {_REMEDY}")
    limits.require_at_most(text.count("\n"), sizes.LINES, f"The number of lines in {path.name}")
    # Not `splitlines`, which also breaks at characters that no editor shows as the end of a line.
    return text.split("\n")


def _decoded(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"`encoding` is {encoding!r}, which Python does not know.") from None
    except UnicodeError:
        raise InputError(f"{path.name} is not text in {encoding}. {_REMEDY}") from None


def _recognised(path: Path, data: bytes, tell: Callable[[str], None]) -> str:
    # With one character to judge by, the first encoding that fits the whole file wins. Left to
    # weigh how the text looks, the library takes UTF-8 with many symbols for Windows-1252.
    match = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,  # or a cell that names an encoding would choose it
    ).best()
    if match is None:
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. {_REMEDY}")
    if match.encoding == "cp1252":
        tell(f"{path.name} is read as Windows-1252. If its words look wrong, set `encoding`.")
    return str(match)


def unpacked_name(path: Path) -> str:
    if zipfile.is_zipfile(path) and path.suffix.lower() == ".zip":
        return _only_member(path)
    return path.stem if infer_compression(path.name) else path.name


def _read_bytes(path: Path) -> bytes:
    sizes.require_file(path)
    packing = infer_compression(path.name)
    try:
        member = {"filename": _only_member(path)} if packing == "zip" else {}
        with path.open("rb") as file, compr[packing](file, mode="rb", **member) as stream:
            while packing and stream.read(2**20):  # a first pass that only counts
                sizes.require_unpacked_size(path, stream.tell())
            stream.seek(0)
            return bytes(stream.read())
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.error) as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from error


def _only_member(path: Path) -> str:
    """macOS adds hidden files to an archive."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in "."]
    if len(names) != 1:
        raise InputError(
            f"{path.name} holds {len(names)} files. Unzip it, and give the one to read."
        )
    return names[0]
