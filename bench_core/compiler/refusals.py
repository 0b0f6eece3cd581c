"""numba's pages of diagnosis, cut to the author's line and the construct that it refuses."""

import linecache
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

_WORDS = {
    r"Unknown attribute '(\w+)' of type \w+#": (
        "the attribute '{}' is unset, or is no number, contiguous array, generator, plain object, "
        "or list of numbers or of objects of one class"
    ),
    r"Unknown attribute '(append|pop|insert|extend|remove)' of type": (
        "a list cannot change its length, as with '{}'"
    ),
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": "numba lacks {1}.{0}",
    r"Unknown attribute '(\w+)' of type (?:readonly )?array": "numba's arrays have no '{}'",
    r"Use of unsupported NumPy function '([\w.]+)'": "numba lacks {}",
    r"Untyped global name '(\w+)'": "numba cannot call or read '{}'",
    r"Unknown attribute '(\w+)' of type NumPyRandomGenerator": "numba's generators have no '{}'",
    r"no version of .*setitem.*readonly": "it writes to a readonly array, which is the referee's",
    r"no version of (?:Function\(<)?(?:function )?(\w+)": (
        "numba has no form of '{}' for these arguments or keywords"
    ),
    r"No conversion from none to": "something here gives None, or is a call that numba lacks",
    r"No conversion from (.+?) to (.+?) for": "it returns {}, where the contract needs {}",
    r"Can(?:'|no)t unify": "one name or result holds values of two different types",
    r"IMPORT_NAME": "a compiled method cannot import; move that to the top of the file",
    r"(?:unsupported|Use of unsupported) opcode \((\w+)\)": "numba lacks this syntax ({})",
    r"^$|'NoneType' object has no attribute 'args'": (
        "it writes to a read-only argument, or stores floats in an array of integers"
    ),
}


class CannotCompile(Exception):
    """numba refused the code. The message says why, and at which line."""


def explain(error: Exception, function: Callable[..., Any]) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    innermost = re.split(r"Failed in nopython mode pipeline.*", text)[-1]
    innermost = re.sub(r"No implementation of .* signature:\s+>>>", "no version of", innermost)
    lines = [line.strip() for line in innermost.splitlines()]
    preamble = ("- Resolution failure", "Internal error")
    cause = next((line for line in lines if line and not line.startswith(preamble)), "")
    file, line = _place(text, function)
    source = linecache.getline(file, line).strip()
    quoted = f" In: {source[:100]}" if source else ""
    return f"{Path(file).name}, line {line}: {_in_words(cause)}.{quoted}"


def _in_words(cause: str) -> str:
    for pattern, words in _WORDS.items():
        if found := re.search(pattern, cause):
            return words.format(*map(_type_in_words, found.groups()))
    return re.sub(r"#[0-9a-f]{20}", "", cause)[:200].rstrip(".")


def _type_in_words(name: str) -> str:
    array = re.fullmatch(r"(?:readonly )?array\((\w+), (\d)d, (\w)\)", name)
    if not array:
        return name
    return f"a {'contiguous ' * (array[3] == 'C')}{array[2]}-d array of {array[1]}"


def _place(text: str, function: Callable[..., Any]) -> tuple[str, int]:
    """The innermost line that is the author's."""
    places = re.findall(r'File "([^"]+)", line (\d+)|at ([^\s]+\.py) \((\d+)\)', text)
    for file, line in ((a or c, int(b or d)) for a, b, c, d in places):
        if line and not {"numba", "bench_core"} & set(Path(file).parts):
            return file, line
    return function.__code__.co_filename, function.__code__.co_firstlineno
