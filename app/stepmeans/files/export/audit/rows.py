"""The sheet of an audit workbook on which formulas lead from each row's values to its cluster.

Every formula is stored with its result, for viewers that do not calculate. They are worked out here, apart from the
fit's own labels, so the check says something even then.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.arrays import Floats, Mask
from stepmeans.data.table import Table
from stepmeans.files.export.audit.sample import AuditSample
from stepmeans.files.export.plain_rule import source_columns, weight_gaps

TOP = 3
"""The first row of data on every sheet but the first, counted from 1."""

PARAMETERS = ("Level", "Fill", "Floor", "Cap", "Log", "Center", "Spread", "Multiplier", "Multiplier squared")
"""Down the Centroids sheet, above the centroids themselves."""

LEFT_OUT = "left out"


@dataclass(frozen=True, eq=False)
class SheetColumn:
    group: str
    title: str
    values: Sequence[Any]
    formula: str | None = None
    """With # for the row's number."""
    number_format: str = "General"


def parameter(name: str, coordinate: int) -> str:
    return f"Centroids!${letter(coordinate + 1)}${TOP + PARAMETERS.index(name)}"


def row_columns(fit: Fit, features: list[FittedFeature], centroids: Floats, sample: AuditSample) -> list[SheetColumn]:
    columns = [SheetColumn("Row", "Number", (sample.rows + 1).tolist())]
    if sample.keys is not None:
        columns.append(SheetColumn("Row", fit.recipe.key or "", sample.keys))

    def add(column: SheetColumn) -> str:
        columns.append(column)
        return f"${letter(len(columns) - 1)}#"

    numbers = {name: add(SheetColumn("Values as read", name, values)) for name, values in sample.numbers.items()}
    texts = {name: add(SheetColumn("Values as read", name, values)) for name, values in sample.texts.items()}
    starts = np.cumsum([0, *(len(feature.centers) for feature in features)]).tolist()
    usable, tests, own, reads = np.ones(len(sample.rows), np.bool_), [], [], []
    for feature, start in zip(features, starts, strict=False):
        reads.append(read := feature.read(fit.table)[sample.rows])
        if feature.levels is None:
            values, formula = (
                feature.transform(np.asarray(read, np.float64)),
                _transform(fit.table, feature, start, numbers),
            )
            own.append(add(SheetColumn("After transforms", feature.coordinate_labels[0], values.tolist(), formula)))
            usable &= ~np.isnan(values)
        else:
            own.append(texts[feature.name])
            tests += [f'({own[-1]}<>"")'] * ("" not in feature.levels)
            usable &= read != -1
    if weight := weight_gaps(fit):
        tests.append(_present(fit.table, weight, numbers))
        usable &= ~np.isnan(weight.read(fit.table)[sample.rows])
    # One count covers the transformed values however many they are: a formula's length is limited.
    counted = [cell for cell, feature in zip(own, features, strict=True) if feature.levels is None]
    tests += [f"(COUNT({counted[0]}:{counted[-1]})={len(counted)})"] if counted else []
    ok = add(SheetColumn("Complete", "1 if so", usable.astype(int).tolist(), "*".join(["1", *tests])))

    def if_usable(group: str, title: str, values: np.ndarray, formula: str, style: str, otherwise: str = "") -> str:
        results = [value if known else otherwise for value, known in zip(values.tolist(), usable, strict=True)]
        return add(SheetColumn(group, title, results, f'IF({ok}=1,{formula},"{otherwise}")', style))

    z, z_cells = np.empty((len(sample.rows), starts[-1])), []
    for feature, start, cell, read in zip(features, starts, own, reads, strict=False):
        feature.standardize(read, z[:, start : start + len(feature.centers)])
        for place, name in enumerate(feature.coordinate_names, start):
            value = cell if feature.levels is None else f"IF(EXACT({cell},{parameter('Level', place)}),1,0)"
            formula = f"({value}-{parameter('Center', place)})/{parameter('Spread', place)}" if feature.spread else "0"
            z_cells.append(if_usable("Standardized (z)", name, z[:, place], formula, "0.0000"))

    z[~usable] = 0  # Such a row shows no distance, and its other values may be too large to square.
    multipliers, last = np.repeat([f.multiplier for f in features], np.diff(starts)), letter(starts[-1])
    distances, cells = np.stack([np.square((z - c) * multipliers).sum(axis=1) for c in centroids], axis=1), []
    for cluster in range(fit.k):
        line, weights = TOP + len(PARAMETERS) + cluster, TOP + PARAMETERS.index("Multiplier")
        offsets = f"{z_cells[0]}:{z_cells[-1]}-Centroids!$B${line}:${last}${line}"
        formula = f"SUMPRODUCT((({offsets})*Centroids!$B${weights}:${last}${weights})^2)"
        cells.append(
            if_usable("Squared distance to cluster", str(cluster + 1), distances[:, cluster], formula, "0.0000")
        )

    span, least = f"{cells[0]}:{cells[-1]}", distances.min(axis=1)
    nearest = if_usable("Result", "Least", least, f"MIN({span})", "0.0000")
    tied: Mask = distances <= least[:, None] * (1 + fit.points.tie_tolerance)
    # The greatest of the tied columns' places from the right, which needs no array formula.
    from_right = f"SUMPRODUCT(MAX(({span}<={nearest}*(1+TieTolerance))*(COLUMN({nearest})-COLUMN({span}))))"
    cluster_cell = if_usable("Result", "Cluster", tied.argmax(axis=1) + 1, f"{fit.k + 1}-{from_right}", "0", LEFT_OUT)
    ours = [label + 1 if label >= 0 else LEFT_OUT for label in sample.labels.tolist()]
    verdicts = ["OK" if a == b else "DIFFERS" for a, b in zip(columns[-1].values, ours, strict=True)]
    our_cell = add(SheetColumn("Result", "Stepmeans", ours))
    add(SheetColumn("Result", "Check", verdicts, f'IF({cluster_cell}={our_cell},"OK","DIFFERS")'))
    return columns


def _present(table: Table, feature: FittedFeature, numbers: dict[str, str]) -> str:
    cells = [numbers[name] for name in source_columns(table, feature.name)]
    return f"AND(ISNUMBER({cells[0]}),N({cells[1]})<>0)" if len(cells) > 1 else f"(COUNT({cells[0]})=1)"


def _transform(table: Table, feature: FittedFeature, coordinate: int, numbers: dict[str, str]) -> str:
    """Empty text for a gap."""
    present, value = (
        _present(table, feature, numbers),
        "/".join(numbers[name] for name in source_columns(table, feature.name)),
    )
    if feature.fill is not None:
        value = f"IF({present},{value},{parameter('Fill', coordinate)})"
    if feature.floor is not None:
        value = f"MAX({value},{parameter('Floor', coordinate)})"
    if feature.cap is not None:
        value = f"MIN({value},{parameter('Cap', coordinate)})"
    if feature.log:
        value = f'IF({value}>0,LN({value}),"")'
    return value if feature.fill is not None else f'IF({present},{value},"")'
