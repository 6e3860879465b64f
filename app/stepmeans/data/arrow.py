"""Between pyarrow and numpy or Python, without pandas.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas, which takes longer than fitting a small table.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One contiguous array."""
    if isinstance(values, pa.Array):
        return values
    if values.num_chunks == 1:
        return values.chunk(0)
    return pa.concat_arrays(values.chunks) if values.num_chunks else pa.nulls(0, values.type)


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray:
    """A read-only array of numbers or booleans that have no nulls."""
    if pa.types.is_boolean(values.type):
        return to_numpy(pc.cast(values, pa.uint8())).view(np.bool_)
    return np.from_dlpack(whole(values))


def from_numpy(values: NDArray, missing: NDArray[np.bool_] | None = None) -> pa.Array:
    """An array of numbers or booleans, null where `missing` is set."""
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else np.ascontiguousarray(values)
    valid = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(data)])


def strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(encoded)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def string(text: str) -> pa.Scalar:
    return strings([text])[0]


def as_text(values: pa.Array) -> pa.Array:
    """Values of any type as strings, with "" for null."""
    return number_text(values) if pa.types.is_float64(values.type) else cast_text(values)


def cast_text(values: pa.Array) -> pa.Array:
    """Values as pyarrow writes them, with "" for null."""
    try:
        return pc.coalesce(pc.cast(values, pa.string()), string(""))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # Lists, structs and raw bytes.
        return strings(["" if value is None else str(value) for value in values.to_pylist()])


def number_text(values: pa.Array) -> pa.Array:
    """Return floats as Python writes them, but without a closing ".0", and "" for null."""
    numbers = to_numpy(pc.coalesce(values, from_numpy(np.ones(1))[0]))
    sizes = np.abs(numbers)
    if (
        sizes.max(initial=0) < 1e16
        and (numbers == np.rint(numbers)).all()
        and not np.signbit(numbers[sizes == 0]).any()
    ):
        return as_text(pc.cast(values, pa.int64(), safe=False))
    text = cast_text(values)
    # Only in this range does pyarrow agree with Python. It would write 12345678901 with an exponent.
    other = (sizes >= 1e10) | ((sizes < 1e-4) & (sizes > 0))
    if not other.any():
        return text
    written = strings([repr(number).removesuffix(".0") for number in numbers[other].tolist()])
    return pc.replace_with_mask(text, from_numpy(other), written)


def float_text(numbers: NDArray[np.float64]) -> pa.Array:
    """Return `number_text` of an array in which NaN is a gap."""
    return number_text(from_numpy(numbers, np.isnan(numbers)))


def text_offsets(cells: pa.Array) -> NDArray[np.int32]:
    """Where each string starts in the array's bytes, and where the last one ends."""
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, cells.offset * 4)


def text_bytes(cells: pa.Array) -> pa.Buffer:
    """All the strings end to end, not copied."""
    offsets = text_offsets(cells)
    return cells.buffers()[2][int(offsets[0]) : int(offsets[-1])]


def holds_any(cells: pa.Array, characters: str) -> bool:
    """Whether one of these ASCII characters is in any string. Far quicker than asking cell by cell."""
    data = text_bytes(cells).to_pybytes()
    return any(character in data for character in characters.encode())


def as_one_string(data: bytes | pa.Buffer) -> pa.Array:
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    return pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(data)])


def bytes_match(data: bytes | pa.Buffer, pattern: str) -> bool:
    """Search UTF-8 with RE2, which takes linear time and releases the GIL."""
    return bool(pc.match_substring_regex(as_one_string(data), pattern)[0].as_py())


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return to_numpy(pc.match_substring_regex(cells, pattern))


def blank(cells: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    empty = to_numpy(pc.binary_length(cells)) == 0
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    # Read as signed, the bytes of every kind of space are 32 or less. A column of keys or numbers has none.
    lowest = (np.frombuffer(text_bytes(chunk), np.int8).min(initial=127) for chunk in chunks if len(chunk))
    return empty if all(byte > 32 for byte in lowest) else empty | to_numpy(pc.utf8_is_space(cells))


def take(cells: pa.ChunkedArray, rows: NDArray[np.integer]) -> pa.Array:
    """The given rows, in the given order. pyarrow's own `take` first copies the whole column."""
    if cells.num_chunks == 1:
        return cells.chunk(0).take(from_numpy(rows))
    order = np.argsort(rows, kind="stable")
    ascending = rows[order]
    pieces, start = [], 0
    for chunk in cells.chunks:
        first, last = np.searchsorted(ascending, (start, start + len(chunk)))
        if last > first:
            pieces.append(chunk.take(from_numpy(ascending[first:last] - start)))
        start += len(chunk)
    return whole(pa.chunked_array(pieces, cells.type)).take(from_numpy(np.argsort(order)))


def release_scratch_space() -> None:
    """Arrow and numpy allocate from different pools, and each keeps what it has freed, out of the other's reach."""
    for pool in pa.default_memory_pool(), pa.system_memory_pool():
        pool.release_unused()
