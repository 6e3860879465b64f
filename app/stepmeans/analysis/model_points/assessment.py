"""Model points with all their evidence, and the words that the window, the command and the report use for it."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.model_points.points import ModelPoints, segments_of
from stepmeans.analysis.model_points.totals import Total, Totals, tolerance_text
from stepmeans.data.words import count, listed, number, quoted


@dataclass(frozen=True, eq=False)
class Assessment:
    points: ModelPoints
    key: str | None
    tables: tuple[Totals, ...]
    """The portfolio's own totals, then those of each check."""

    @property
    def tolerance(self) -> float:
        return self.points.settings.tolerance

    @property
    def lines(self) -> list[Total]:
        return [line for table in self.tables for line in table.lines]

    @property
    def unmet(self) -> list[Total]:
        return [line for line in self.tables[0].lines if line.is_unmet]

    @property
    def left_out(self) -> int:
        return round(self.tables[0].lines[0].left_out)

    @property
    def holds(self) -> bool:
        """Nothing is amiss. That is not to say that anything was tested."""
        return not self.warnings and all(line.within(self.tolerance) for line in self.lines)

    @property
    def has_doubtful_impact(self) -> bool:
        return any(line.has_doubtful_impact for line in self.lines)

    @property
    def headline(self) -> str:
        fit = self.points.fit
        segments = f" in {count(len(fit.segments.values), 'segment')}" if fit.segments else ""
        return f"{count(fit.k, 'model point')} for {count(len(fit.rows), 'row')}{segments}"

    @property
    def outline(self) -> str:
        """The settings in a few words."""
        settings = self.points.settings
        totals = sum(line.role == "calibrated" for line in self.tables[0].lines)
        factors = f"Calibrated to {count(totals, 'total')}" if settings.calibrate else "Plain counts"
        rows = "nearest rows" if settings.nearest else "balanced rows"
        return f"{factors}, {rows}, tolerance {tolerance_text(self.tolerance)}"

    @property
    def verdict(self) -> str:
        return f"{self._on_levels} {self._on_impacts}".strip()

    @property
    def _on_impacts(self) -> str:
        """An impact is a small difference of large totals, so the tolerance for those is not asked of it."""
        impacts = [(line.impact, table) for table in self.tables for line in table.lines if line.impact]
        if not impacts:
            return ""
        worst, table = max(impacts, key=lambda pair: abs(pair[0].share))
        return (
            f"The largest error in a stress's impact, its change from the base, is {worst.share_text}, for "
            f"“{worst.name}” in {table.name}. The tolerance covers totals alone, so judge that yourself."
        )

    @property
    def _on_levels(self) -> str:
        limit = tolerance_text(self.tolerance)
        outside = [line for line in self.lines if not line.within(self.tolerance)]
        tests = [line for line in self.lines if not line.proves_nothing]
        failed = sum(not line.proves_nothing for line in outside)
        if not outside and not tests:
            return "Nothing is tested yet: calibrated totals prove nothing. Check the points against another file."
        worst = max(outside or tests, key=lambda line: abs(line.share))
        table = next(table for table in self.tables if worst in table.lines)
        where = "" if table is self.tables[0] else f" in {table.name}"
        largest = f"The largest error is {worst.share_text}, for “{worst.name}”{where}."
        if outside:
            parts = [f"{failed:,} of {count(len(tests), 'tested total')}"] if failed else []
            parts += [count(len(outside) - failed, "calibrated total")] if len(outside) > failed else []
            return f"{' and '.join(parts)} outside {limit}. {largest}"
        every = "The one tested total is" if len(tests) == 1 else f"All {len(tests):,} tested totals are"
        return f"{every} within {limit}. {largest}"

    @property
    def warnings(self) -> list[str]:
        """What a reader of the totals must not miss."""
        warnings = []
        if unmet := sorted(self.unmet, key=lambda line: -abs(line.miss) / line.gross):
            misses = listed([f"“{line.name}” by {number(line.miss)}" for line in unmet], 4)
            warnings.append(
                f"The totals cannot all be met. The nearest factors miss {misses}. Raise k, or drop totals."
            )
        if self.left_out:
            warnings.append(
                f"{count(self.left_out, 'row')} left out, with no model point. The actual totals include them and the "
                "estimates do not. Fill their gaps to bring them in."
            )
        warnings += [
            f"{error} Mend the file: such a total never holds." for table in self.tables for error in table.errors
        ]
        for table in self.tables[1:]:
            if table.problem:
                warnings.append(f"{table.name} was not checked. {table.problem}")
            elif unmatched := table.unmatched.policies + table.unmatched.rows:
                warnings.append(f"{table.name} has {count(unmatched, 'unmatched key')}.")
        return warnings

    @property
    def notes(self) -> list[str]:
        points, notes = self.points, []
        if self.key and not points.fit.recipe.key:
            notes.append(f"“{self.key}” is taken as the key.")
        if (short := self._segments_short()) and not self.unmet:
            notes.append(f"Too few points to meet their own totals, which hold only overall: {quoted(short)}.")
        drifting = [line.mix_of for line in self.tables[0].lines if line.mix_of and not line.within(self.tolerance)]
        if drifting:
            notes.append(f"To keep the mix, put {quoted(list(dict.fromkeys(drifting)))} among the totals or segments.")
        if idle := int((points.factors == 0).sum()):
            notes.append(f"{count(idle, 'model point')} with a scale factor of 0.")
        if weight := points.fit.recipe.row_weight:
            notes.append(f"A scale factor multiplies its row as it stands, “{weight}” included.")
        if any(line.near_zero for line in self.lines):
            notes.append("Where a total is near zero, its error is a share of the gross: the sum of absolute values.")
        notes += self.tables[0].notes
        notes += [
            f"Not tested in {table.name}: {listed(table.untested, 30)}." for table in self.tables if table.untested
        ]
        return notes + [f"{table.name}: {note}" for table in self.tables[1:] for note in table.notes]

    @property
    def method(self) -> str:
        settings = self.points.settings
        rows = "Each point is the row nearest its cluster's centroid."
        if not settings.nearest:
            rows = "Each point is a row of its cluster, chosen so that together they resemble the portfolio."
        if not settings.calibrate:
            return f"{rows} Its scale factor is the cluster's row count."
        ratios = self.points.factors / self.points.sizes
        return (
            f"{rows} The scale factors are calibrated, and lie between {ratios.min():.3f} and {ratios.max():.3f} "
            "times their clusters' row counts."
        )

    def segment_lines(self) -> list[tuple[str, int, int]]:
        """Each segment's name, rows and points."""
        fit = self.points.fit
        rows, points = (np.bincount(codes).tolist() for codes in segments_of(fit))
        return list(zip(fit.segments.names if fit.segments else (), rows, points, strict=False))

    def _segments_short(self) -> list[str]:
        calibrated = [line for line in self.tables[0].lines if line.role == "calibrated"]
        names = [name for name, _, _ in self.segment_lines()]
        return [name for place, name in enumerate(names) if any(line.in_segment(place).miss for line in calibrated)]
