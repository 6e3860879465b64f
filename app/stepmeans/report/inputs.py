"""The sections on what went in: the data, the features and the method."""

from stepmeans import __version__
from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.analysis.recipe.recipe import Feature, Limit, Recipe
from stepmeans.core.lloyd.algorithm import MAX_ITERATIONS
from stepmeans.data.words import SCALE_NAMES, START_NAMES, count, listed, number, percent
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Section, TableBlock

_SCALES = {
    "zscore": "The center is the mean and the spread is the standard deviation, with divisor n − 1.",
    "zscore-population": "The center is the mean and the spread is the standard deviation, with divisor n.",
    "range": "The center is the minimum and the spread is the range.",
    "robust": "The center is the median and the spread is the interquartile range.",
    "none": "Numbers are taken as they stand.",
}
_MARKS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", ".": "point"}


def data_section(fit: Fit) -> Section:
    table, prepared = fit.table, fit.prepared
    choices, held_out = table.choices, 0 if prepared.held_out is None else int(prepared.held_out.sum())
    reading = [
        choices.sheet and f"sheet “{choices.sheet}”",
        choices.encoding,
        choices.separator and f"separated by {_MARKS.get(choices.separator, choices.separator)}",
        choices.decimal and f"decimal {_MARKS[choices.decimal]}",
        choices.header_row and f"names in row {choices.header_row}",
        choices.missing and f"{listed(choices.missing, 20)} read as missing",
        choices.as_numbers and f"{listed(choices.as_numbers, 20)} read as numbers",
        choices.as_text and f"{listed(choices.as_text, 20)} read as text",
    ]
    facts = [("File", table.name), ("SHA-256", table.sha256), ("Read as", ", ".join(str(p) for p in reading if p))]
    reasons = prepared.status.left_out()
    parts = {"Fitted": len(fit.rows) - held_out, "Held out: labeled, but not fitted": held_out}
    parts |= {f"Left out: {reason}": rows for reason, rows in reasons.items()} | {"All rows": table.row_count}
    lines = [[name, f"{rows:,}", percent(rows / table.row_count)] for name, rows in parts.items() if rows]
    blocks: list[Block] = [
        Facts([fact for fact in facts if fact[1]]),
        TableBlock(["Rows", "Number", "Share"], lines, "Every row of the table is accounted for.", total=True),
    ]
    if notes := [note for note in fit.notes if note not in (*prepared.status.notes(), *fit.search_notes)]:
        blocks += [Paragraph("What was set aside, changed or assumed:"), Bullets(notes)]
    return Section("Data", blocks)


def features_section(fit: Fit) -> Section:
    recipe, features = fit.recipe, fit.space.features
    shares = fit.prepared.distance_shares([feature.multiplier for feature in features])
    multipliers = [
        [
            f.name,
            number(f.multiplier, 8),
            number(f.multiplier**2, 8),
            percent(share),
            recipe.feature(f.name).reason or "None given",
        ]
        for f, share in zip(features, shares, strict=True)
    ]
    scaling = [
        [f.name, _steps(recipe.feature(f.name), f), "" if f.levels else number(f.centers[0], 7), number(f.spread, 7)]
        for f in features
    ]
    text = " A category becomes one indicator per level, centered on the level's share and scaled as a block."
    text *= any(feature.levels for feature in features)
    return Section(
        "Features",
        [
            Paragraph(
                "Each feature is transformed, standardized and then multiplied. The multipliers are the author's "
                "choice, not estimates of importance. A squared difference counts by the square of its multiplier."
            ),
            TableBlock(
                ["Feature", "Multiplier", "Squared", "Share of distance", "Reason"],
                multipliers,
                "Multipliers, and each feature's share of the total squared distance between rows.",
                text_columns=(0, 4),
            ),
            TableBlock(
                ["Feature", "Transforms, in order", "Center", "Spread"],
                scaling,
                f"z = (value − center) / spread. {_SCALES[recipe.scale]}{_learned_from(recipe)}{text}",
                text_columns=(0, 1),
            ),
        ],
    )


def method_section(fit: Fit) -> Section:
    recipe, start = fit.recipe, fit.recipe.start
    if start.is_given:
        search = START_NAMES[start.kind] + (f": {start.column}" if start.column else "")
    else:
        kept = "the best" if recipe.restart is None else f"number {recipe.restart + 1}, chosen by the author,"
        search = f"{START_NAMES[start.kind]}; {kept} of {count(recipe.restarts, 'start')}"
    order = "As in the start" if start.is_given else "Along the first principal direction of the unmultiplied features"
    if recipe.order_by:
        order = f"By rising {recipe.order_by.label}" + " of the fitted rows" * bool(recipe.holdout)
    facts = [
        ("Clusters", f"{fit.k:,}"),
        ("Scale", SCALE_NAMES[recipe.scale]),
        ("Row weight", recipe.row_weight or "None: every row counts once"),
        ("Holdout", f"{percent(recipe.holdout)} of the rows, drawn at random" if recipe.holdout else "None"),
        ("Start", search + "; then a search for a better optimum" * recipe.thorough),
        ("Numbering", order),
        ("Seed", str(recipe.seed)),
        ("Software", f"Stepmeans {__version__}"),
    ]
    rules = [
        "The squared distance from a row to a centroid is the sum, over the features, of the squared multiplier "
        "times the squared difference in z.",
        "An assign step gives each row to its nearest centroid. Squared distances that agree to twelve digits are a "
        "tie, which goes to the lowest-numbered cluster.",
        "An update step moves each centroid to the mean of its rows, by row weight. A cluster that has become empty "
        "restarts at the row that adds most to the objective.",
        "The objective is the sum of each row's squared distance to its centroid, times its row weight. No step "
        "raises it.",
        f"The run has converged when an assign step moves no row. There is no tolerance, and the cap is "
        f"{MAX_ITERATIONS:,} iterations.",
        "New rows get the fitted transforms, scaling and centroids. Nothing is refitted for them.",
    ]
    return Section(
        "Method", [Paragraph("The rows were grouped by k-means, with Lloyd's algorithm."), Facts(facts), Bullets(rules)]
    )


def limits_section() -> Section:
    limits = [
        "k-means returns as many clusters as it is asked for, whether or not the data fall into groups.",
        "The result is a local optimum. Another start may end lower, and may group some rows differently.",
        "The clusters depend on the features, transforms, scale and multipliers that were chosen. Objectives under "
        "different choices cannot be compared.",
        "The method favors compact clusters of similar spread. Skewed features and outliers pull the centroids, "
        "and correlated features count more than once.",
        "A cluster describes rows; it is not a cause, and it need not predict claims. Nor need a component with much "
        "variance. Rows near a boundary differ little from their neighbors across it.",
        "The data were taken as given, and rows that were left out may differ from the rest. A portfolio drifts, so "
        "the grouping should be checked again on later data.",
        "Features can stand in for characteristics that must not be used in pricing. That was not tested.",
    ]
    standing = "This report supports the author's own documentation. It claims compliance with no actuarial standard."
    return Section("Limits", [Paragraph(standing), Bullets(limits)])


def _learned_from(recipe: Recipe) -> str:
    """What a reviewer needs to arrive at the same centers and spreads."""
    if recipe.scale == "none":
        return ""
    held_out = " Held-out rows play no part." * bool(recipe.holdout)
    if not recipe.row_weight:
        return held_out
    if recipe.scale == "range":
        return f" Rows whose {recipe.row_weight} is 0 are passed over.{held_out}"
    divisor = {"zscore": "n − 1 becomes Σv − Σv² / Σv", "zscore-population": "n becomes Σv"}.get(recipe.scale)
    return f" They are weighted by {recipe.row_weight}{f' (v), and {divisor}' if divisor else ''}.{held_out}"


def _steps(feature: Feature, fitted: FittedFeature) -> str:
    def limit(name: str, chosen: Limit | None, value: float | None) -> str:
        if chosen is None or value is None:
            return ""
        return f"{name} at {number(value, 7)}" + f" (percentile {number(chosen.value, 7)})" * chosen.percentile

    if fitted.levels is not None:
        return (
            f"category with {count(len(fitted.levels), 'level')}: {listed([v or '(blank)' for v in fitted.levels], 12)}"
        )
    steps = [
        fitted.ratio and f"{fitted.ratio.numerator} / {fitted.ratio.denominator}",
        fitted.fill is not None and f"gaps filled with the {feature.fill}, {number(fitted.fill, 7)}",
        limit("floor", feature.floor, fitted.floor),
        limit("cap", feature.cap, fitted.cap),
        fitted.log and "natural log",
    ]
    return "; ".join(step for step in steps if isinstance(step, str) and step) or "none"
