"""The one JSON writer. It gives its text in pieces, so that a large summary is never in memory whole."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np


def json_pieces(value: Any) -> Iterator[str]:
    """NaN becomes null. The text is ASCII, so that it reads the same under any console code page."""
    if isinstance(value, str):
        yield json.dumps(value)
    elif isinstance(value, Mapping):
        yield "{"
        for place, (key, item) in enumerate(value.items()):
            yield f"{', ' if place else ''}{json.dumps(key)}: "
            yield from json_pieces(item)
        yield "}"
    elif isinstance(value, np.ndarray | np.generic) and (value.ndim < 2 or value.size < 100_000):
        yield msgspec.json.encode(value.tolist()).decode()
    elif isinstance(value, Iterable):
        yield "["
        for place, item in enumerate(value):
            yield ", " if place else ""
            yield from json_pieces(item)
        yield "]"
    else:
        yield msgspec.json.encode(value).decode()
