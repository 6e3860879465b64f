"""Reading the files of SAS, Stata, SPSS and R."""

import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files import limits
from stepmeans.files.parallel import cancelable
from stepmeans.files.read.errors import Ambiguous, choose_part, damage
from stepmeans.files.read.formats.typed import frame_column
from stepmeans.files.read.grid import PREVIEW_ROWS, Grid

_BYTES_PER_CELL = 60
_R_GROWTH = 12
"""rdata makes several Python objects of each string."""
TRIAL = """
import contextlib, sys, pyreadstat
with contextlib.suppress(Exception), open(sys.argv[-1], "rb") as file:
    getattr(pyreadstat, f"read_{sys.argv[-2]}")(file, row_limit=1000, output_format="dict")
"""
"""Some damage crashes the library, and would take unsaved work along. So a process of its own goes first."""


def read_labeled(path: Path, kind: str, choices: ImportChoices, progress: Progress, preview: bool) -> Grid:
    """`kind` is pyreadstat's word for the format. A column whose every value has a label is read as those labels."""
    import pyreadstat

    def read(**options: Any) -> tuple[pd.DataFrame, Any]:
        with path.open("rb") as file:  # The library cannot open every name that Windows allows.
            return getattr(pyreadstat, f"read_{kind}")(file, encoding=choices.encoding, **options)

    with _refusing(path):
        command = [sys.executable, "-Pc", TRIAL, kind, str(path.absolute())]
        trial = cancelable(lambda: subprocess.run(command, capture_output=True), progress)
        if trial.returncode not in (0, 1):
            raise ValueError("it stops the library that reads it")
        frame, about = cancelable(lambda: read(row_limit=PREVIEW_ROWS), progress)
        limits.check_shape(columns=frame.shape[1])
        complete = len(frame) < PREVIEW_ROWS
        if not complete and not preview:
            stated = read(metadataonly=True)[1]
            # A transport file does not state its rows, but it is not compressed.
            count = stated.number_rows or path.stat().st_size // max(1, sum(about.variable_storage_width.values()))
            limits.check_shape(rows=count)
            limits.check_memory(
                count * (frame.shape[1] * _BYTES_PER_CELL + 2 * frame.memory_usage(deep=True).sum() / len(frame))
            )
            frame, complete = cancelable(lambda: read(row_limit=count + 1), progress)[0], True
        columns = []
        for name, values in frame.items():
            progress.check()
            columns.append(column := frame_column(name if isinstance(name, str) else "", values))
            labels = about.variable_value_labels.get(name)
            if labels and (values.isin(labels) | values.isna()).all():
                column.text, column.stored, column.labeled = frame_column(name, values.map(labels)).cells, None, True
    return Grid(columns, choices, typed=True, complete=complete)


def read_r(file: IO[bytes], path: Path, choices: ImportChoices, progress: Progress) -> Grid:
    """`file` gives the bytes unzipped."""
    import rdata

    data = bytearray()
    while block := file.read(2**24):
        progress.check()
        data += block
        limits.check_memory(_R_GROWTH * len(data))
    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: _instants(days, 86_400),
        "POSIXct": lambda seconds, about: _instants(seconds, 1, str(about.get("tzone", [""])[0]) or "UTC"),
        "integer64": lambda bits, _: pd.arrays.IntegerArray(
            whole := np.asarray(bits).view(np.int64), whole == -(2**63)
        ),
        "haven_labelled": _labeled,
    }
    with _refusing(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of each class that it knows only by its parent, such as a tibble.
        parsed = cancelable(
            lambda: rdata.parser.parse_data(bytes(data), extension=".rda" if data[:2] == b"RD" else ".rds"), progress
        )
        held = cancelable(
            lambda: rdata.conversion.convert(parsed, classes, default_encoding=choices.encoding or "utf-8"), progress
        )
        objects = held if isinstance(held, dict) else {path.stem: held}
        frames = {str(name): frame for name, frame in objects.items() if isinstance(frame, pd.DataFrame)}
        if not frames:
            raise Refusal(f"{path.name} holds no data frame. In R, convert the table with as.data.frame and save that.")
        name = choose_part(path, list(frames), choices.sheet if len(frames) > 1 else None)
        frame = frames[name]
        limits.check_shape(*frame.shape)
        columns = [frame_column(str(label), values) for label, values in frame.items()]
        if not pd.api.types.is_numeric_dtype(frame.index):
            columns.insert(0, frame_column("", frame.index.to_series()))
    several = len(frames) > 1
    return Grid(
        columns, choices.but(sheet=name if several else None), typed=True, sheets=tuple(frames) if several else ()
    )


def _instants(counts: Any, seconds: int, zone: str | None = None) -> Any:
    millis = pd.Series(np.ma.filled(counts.astype(float), np.nan) * (1000 * seconds)).replace([np.inf, -np.inf], np.nan)
    times = millis.round().astype("Int64").astype("datetime64[ms]")
    return (times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None) if zone else times).array


def _labeled(codes: Any, about: Any) -> Any:
    """A column that R's haven took from SAS, Stata or SPSS."""
    values, known = pd.Series(codes), about.get("labels")
    labels = dict(zip(known.values, known[known.dims[0]].values, strict=True)) if hasattr(known, "dims") else {}
    return values.map(labels).array if labels and (values.isin(labels) | values.isna()).all() else codes


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    with damage(f"{path.name} is damaged, or of a kind that cannot be read", "Export it as CSV."):
        try:
            yield
        except UnicodeError as error:
            question = f"The text in {path.name} is in another encoding than it says."
            raise Ambiguous(question, "encoding", "--encoding") from error
