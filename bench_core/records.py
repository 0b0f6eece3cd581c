"""Copying a frozen dataclass with some fields changed, for the steps that every game takes."""

from typing import Any, TypeVar

Record = TypeVar("Record")


def changed(record: Record, **fields: Any) -> Record:
    """As `dataclasses.replace` in a tenth of its time, since no constructor runs.

    So it is not for a class that checks its fields, or that caches what it derives from them.
    """
    copy = object.__new__(type(record))
    object.__setattr__(copy, "__dict__", record.__dict__ | fields)
    return copy
