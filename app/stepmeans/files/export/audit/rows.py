"""The working on the Rows sheet, from each row's values to its cluster."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.rule import Rule
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.errors import TooLarge
from stepmeans.core.lloyd.candidates import Candidates
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import take
from stepmeans.data.expression import Reference
from stepmeans.data.status import RowCode
from stepmeans.files.export.audit import columns as groups
from stepmeans.files.export.audit.columns import Cell, RowSheet, SheetColumn
from stepmeans.files.export.step_trees import step_trees, step_without_tree

TOP = 3
"""The first row of data on every sheet but the first, counted from 1."""
PARAMETERS = ("Level", "Fill", "Floor", "Cap", "Log", "Center", "Spread", "Multiplier", "Multiplier squared")
"""Down the Centroids sheet, above the centroids themselves."""
LEFT_OUT = "left out"
_MOST_CATEGORIES = 500


class KeySheet(NamedTuple):
    """A sheet on which levels are looked up. Its last column has the result."""

    name: str
    header: Sequence[str]
    lines: Sequence[Sequence[Any]]


def parameter(name: str, coordinate: int) -> str:
    return f"Centroids!${letter(coordinate + 1)}${TOP + PARAMETERS.index(name)}"


def coordinate_names(feature: FittedFeature) -> list[str]:
    return [f"{feature.name}: {way}" for way in ("east", "north")] if feature.location else feature.coordinate_names


class Working:
    def __init__(self, rule: Rule, labeling: Labeling, rows: Indices, key: str | None, progress: Progress) -> None:
        """`key` is the column that names a row."""
        table, has_trees = labeling.table, not step_without_tree(rule, labeling.table)
        self._rule, self._sheet = rule, RowSheet(table, table.for_export if has_trees else table, rows, progress)
        self._tests: list[str] = []
        self._usable: Mask = np.ones(len(rows), np.bool_)
        self.key_sheet: KeySheet | None = None
        self.levels: dict[str, list[str | float]] = {}
        """By category, the levels as its cells hold them."""
        sheet = self._sheet
        sheet.add(groups.ROW, "Number", (rows + 1).tolist())
        if key:
            sheet.add(groups.ROW, key, take(table.column(key).cells, rows).to_pylist())
        if not has_trees:
            kept = table.status.has([RowCode.IN_USE])[rows]
            self._require(f"({sheet.add(groups.READ, 'Kept by the data steps', kept.astype(int).tolist())}=1)", kept)
        for name, tree in step_trees(rule, table) if has_trees else ():
            cell = sheet.worked_out(groups.FORMULAS, name or "Kept by the filter", tree)
            if name is None:
                self._require(f"({cell.address}=1)", cell.values == 1)
            else:
                sheet.computed[name] = cell
        clusters, formula = self._looked_up() if rule.lookup else self._nearest()

        cluster = self._if_usable(groups.RESULT, "Cluster", clusters, formula, "0", LEFT_OUT)
        labels = np.full(table.row_count, -1, np.int32)
        labels[labeling.rows] = labeling.labels
        ours = [label + 1 if label >= 0 else LEFT_OUT for label in labels[rows].tolist()]
        verdicts = ["OK" if a == b else "DIFFERS" for a, b in zip(cluster.values, ours, strict=True)]
        check = f'IF({cluster.address}={sheet.add(groups.RESULT, "Stepmeans", ours)},"OK","DIFFERS")'
        sheet.add(groups.RESULT, "Check", verdicts, check)
        self.columns: list[SheetColumn] = sheet.finished()

    def _require(self, test: str, holds: Mask) -> None:
        self._tests.append(test)
        self._usable &= holds

    def _complete(self) -> None:
        """Add the column that says whether a row meets all that is required."""
        formula = "*".join(["1", *self._tests])
        self._ok = self._sheet.add(groups.COMPLETE, "1 if so", self._usable.astype(int).tolist(), formula)

    def _if_usable(self, group: str, title: str, values: Floats, formula: str, style: str, otherwise: str = "") -> Cell:
        results = [value if known else otherwise for value, known in zip(values.tolist(), self._usable, strict=True)]
        formula = f'IF({self._ok}=1,{formula},"{otherwise}")'
        return Cell(self._sheet.add(group, title, results, formula, style), results)

    def _found(self, name: str, header: Sequence[str], keys: Sequence[Sequence[str]], results: Sequence[int]) -> Cell:
        """Return the result for each row's levels, or 0. MATCH would ignore letter case, and read * as any text."""
        cells, levels = zip(*map(self._sheet.level, header[:-1], keys), strict=True)
        self.key_sheet = KeySheet(name, header, list(zip(*levels, results, strict=True)))
        known = {line[:-1]: line[-1] for line in self.key_sheet.lines}
        found = np.array([known.get(own, 0) for own in zip(*(cell.values for cell in cells), strict=True)])
        *spans, last = (
            f"{name}!${letter(at)}${TOP}:${letter(at)}${TOP + len(results) - 1}" for at in range(len(header))
        )
        same = "*".join(f"EXACT({span},{cell.address})" for span, cell in zip(spans, cells, strict=True))
        formula = f"SUMPRODUCT(MAX({same}*{last}))"
        address = self._sheet.add(groups.TRANSFORMED, f"{header[-1]} found, or 0", found.tolist(), formula)
        self._require(f"({address}>0)", found > 0)
        return Cell(address, found)

    def _looked_up(self) -> tuple[Floats, str]:
        lookup = self._rule.lookup
        assert lookup
        found = self._found("Lookup", (lookup.key, "Cluster"), [lookup.values], [c + 1 for c in lookup.clusters])
        self._complete()
        return found.values, found.address

    def _nearest(self) -> tuple[Floats, str]:
        rule, segments, coordinates = self._rule, self._rule.segments, self._coordinates()
        if rule.weight_gaps:
            weight = self._sheet.read(Reference(rule.weight_gaps))
            self._require(f"ISNUMBER({weight.address})", ~np.isnan(weight.values))
        if segments:
            keys, numbers = list(zip(*segments.values, strict=True)), range(1, len(segments.values) + 1)
            segment = self._found("Segments", (*segments.columns, "Segment"), keys, numbers)
        self._complete()
        z_cells = [self._if_usable(groups.Z, *coordinate, "0.0000").address for coordinate in coordinates]
        # A row that is left out shows no distance, and its other values may be too large to square.
        z = np.where(self._usable[:, None], np.stack([values for _, values, _ in coordinates], axis=1), 0.0)

        multipliers, last = rule.space.multipliers, letter(len(coordinates))
        order, cells, distances = Candidates(rule.precedence).clusters(rule.k), [], []
        for cluster in order.tolist():
            line, weights = TOP + len(PARAMETERS) + cluster, TOP + PARAMETERS.index("Multiplier")
            offsets = f"{z_cells[0]}:{z_cells[-1]}-Centroids!$B${line}:${last}${line}"
            formula = f"SUMPRODUCT((({offsets})*Centroids!$B${weights}:${last}${weights})^2)"
            own = np.square((z - rule.centroids[cluster, multipliers > 0]) * multipliers[multipliers > 0]).sum(axis=1)
            if segments:
                formula = f'IF({segment.address}={segments.of_clusters[cluster] + 1},{formula},"")'
                own[segment.values != segments.of_clusters[cluster] + 1] = np.inf
            cells.append(self._if_usable(groups.DISTANCES, str(cluster + 1), own, formula, "0.0000").address)
            distances.append(own)

        span, least = f"{cells[0]}:{cells[-1]}", np.min(distances, axis=0)
        nearest = self._if_usable(groups.RESULT, "Least", least, f"MIN({span})", "0.0000").address
        # The first of the tied columns is the farthest from the right, which needs no array formula to find.
        tied = f"ISNUMBER({span})*({span}<={nearest}*(1+TieTolerance))"
        from_right = f"SUMPRODUCT(MAX({tied}*(COLUMN({nearest})-COLUMN({span}))))"
        first = np.argmax(np.array(distances) <= least * (1 + ROUNDING), axis=0)
        return order[first] + 1, f"VALUE(INDEX({span.replace('#', f'${TOP - 1}')},{rule.k + 1}-{from_right}))"

    def _coordinates(self) -> list[tuple[str, Floats, str]]:
        """Return the name, values and formula of each z."""
        features = [feature for feature in self._rule.space.features if feature.multiplier]
        if sum(feature.levels is not None for feature in features) > _MOST_CATEGORIES:
            raise TooLarge(groups.TOO_WIDE)
        coordinates: list[tuple[str, Floats, str]] = []
        numbers = []
        for feature in features:
            names, start = coordinate_names(feature), len(coordinates)
            if feature.levels is None:
                titles, own = names if feature.location else feature.coordinate_labels, []
                for title, tree in zip(titles, feature.expressions, strict=True):
                    own.append(
                        self._sheet.worked_out(groups.TRANSFORMED, title, tree, partial(parameter, coordinate=start))
                    )
                    self._usable &= ~np.isnan(own[-1].values)
                numbers += own
            else:
                own = self._indicators(feature, start)
            for place, (name, (cell, values), center) in enumerate(
                zip(names, own, feature.centers, strict=True), start
            ):
                formula = f"({cell}-{parameter('Center', place)})/{parameter('Spread', place)}"
                with np.errstate(over="ignore"):
                    coordinates.append(
                        (name, (values - center) / (feature.spread or np.inf), formula if feature.spread else "0")
                    )
        if numbers:  # One count covers them however many they are: a formula's length is limited.
            self._tests.append(f"(COUNT({numbers[0].address}:{numbers[-1].address})={len(numbers)})")
        return coordinates

    def _indicators(self, feature: FittedFeature, start: int) -> list[Cell]:
        (address, values), levels = self._sheet.level(feature.name, feature.levels or ())
        self.levels[feature.name], own = levels, np.array(values, object)
        if "" not in levels:
            self._require(f'({address}<>"")', own != "")
        return [
            Cell(f"IF(EXACT({address},{parameter('Level', place)}),1,0)", (own == level).astype(np.float64))
            for place, level in enumerate(levels, start)
        ]
