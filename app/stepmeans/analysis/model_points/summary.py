"""Model points and their evidence as plain values for JSON. docs/model-points.md describes the keys."""

from typing import Any

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.totals import Total


def summarize_points(assessment: Assessment) -> dict[str, Any]:
    points, portfolio = assessment.points, assessment.tables[0]

    def lines(totals: tuple[Total, ...] | list[Total]) -> list[dict[str, Any]]:
        return [
            {
                "column": line.name,
                "role": line.role,
                "actual": line.actual,
                "left_out": line.left_out,
                "estimate": line.estimate,
                "error": line.error,
                "relative_error": None if line.near_zero else line.share,
                "error_of_gross": line.error / (line.gross or 1.0),
                "within_tolerance": line.within(assessment.tolerance),
            }
            for line in totals
        ]

    return {
        "rows_read": len(points.labels) + assessment.left_out,
        "rows_used": len(points.labels),
        "features": points.prepared.space.names,
        "key": assessment.key,
        "point_rows": (points.rows + 1).tolist(),
        "scale_factors": points.factors.tolist(),
        "sizes": points.sizes.tolist(),
        "tolerance": assessment.tolerance,
        "holds": assessment.holds,
        "unmet": {line.name: line.miss for line in assessment.unmet},
        "totals": lines(portfolio.lines),
        "segments": [
            {"name": name, "rows": rows, "points": k, "totals": lines([t.in_segment(place) for t in portfolio.lines])}
            for place, (name, rows, k) in enumerate(assessment.segment_lines() if points.settings.segments else ())
        ],
        "checks": [
            {
                "file": table.name,
                "sha256": table.sha256,
                "missing_keys": table.unmatched.policies,
                "missing_points": table.unmatched.points,
                "extra_keys": table.unmatched.rows,
                "totals": lines(table.lines),
            }
            for table in assessment.tables[1:]
        ],
    }
