"""Data for the page's scripts."""

import base64
import gzip
import json
import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def as_json(value: Any) -> str:
    """Arrays keep eight digits, and what is not finite becomes null."""
    return json.dumps(_plain(value), separators=(",", ":"), allow_nan=False)


def packed(text: str) -> str:
    """Gzipped, in base 64. No user's text can act as markup in that form."""
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return [float(f"{x:.8g}") if math.isfinite(x) else None for x in value.tolist()]
    if isinstance(value, float | np.number):
        return float(value) if math.isfinite(value) else None
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return list(map(_plain, value)) if isinstance(value, list | tuple | np.ndarray) else value
