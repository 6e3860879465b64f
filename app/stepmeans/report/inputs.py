"""The sections on what went in: the data, the features and the method."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.analysis.recipe.describing import described
from stepmeans.analysis.recipe.parts import Limit
from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.analysis.results.fit_tables import feature_table, row_table
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, text_table
from stepmeans.core.lloyd.algorithm import MAX_ITERATIONS
from stepmeans.data.inputs import Input
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.tariff.location import places_of
from stepmeans.data.words import count, listed, number
from stepmeans.files.project.sources import Sources
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Section, with_words
from stepmeans.version import RELEASE

_SCALES = {
    "zscore": "The center is the mean and the spread is the standard deviation, with divisor n − 1.",
    "zscore-population": "The center is the mean and the spread is the standard deviation, with divisor n.",
    "range": "The center is the minimum and the spread is the range.",
    "robust": "The center is the median and the spread is the interquartile range.",
    "none": "Numbers are taken as they stand.",
}
_GROUPS = "Each value of {} is one point. Outcomes are summed, other numbers averaged, and ratios are ratios of sums."
_CREDIBILITY = "A group's credible relativity is its claims plus λ over its expected claims plus λ (Bühlmann-Straub)."
_NEIGHBORS = (
    "A place's credible relativity borrows from its neighbors in the Gabriel graph, by Whittaker smoothing. Unless it "
    "is given, the strength λ is the one under which the claims are most likely."
)
_CONNECTED = (
    "The objective is the sum of each place's squared distance to its territory's mean, times its row weight. The "
    "search adds a penalty for each pair of neighbors that a border parts.",
    "It starts from Ward's merging of neighbors, and moves places across borders while each territory stays in one "
    "piece and keeps its least share. A place need not be in the territory with the nearest mean.",
    "New rows get the territory of the nearest known place.",
)


def data_section(fit: Fit, sources: Sources) -> Section:
    blocks: list[Block] = []
    joined = sources.as_read(fit.recipe.but(model_points=None))
    for role, file in ("File", Input.of(fit.table.as_read)), *(("Joined file", file) for file in joined):
        reading = "; ".join(
            f"{title.lower()}: {text}" for title, text in described(file.choices, only_changed=True).items()
        )
        facts = [(role, file.name), ("SHA-256", file.sha256), ("Read with", reading)]
        blocks.append(Facts([fact for fact in facts if fact[1]]))
    if history := fit.table.history:
        lines = [(outcome.title, outcome.summary) for outcome in history]
        blocks.append(text_table("The data steps, in order", ("Step", "What it did"), lines))
    told = {*fit.prepared.status.notes(), *fit.search_notes, *(f"{done.title}: {done.summary}." for done in history)}
    blocks.append(row_table(fit))
    if notes := [note for note in fit.notes if note not in told]:
        blocks += [Paragraph("What was set aside, changed or assumed:"), Bullets(notes)]
    return Section("Data", blocks)


def features_section(fit: Fit) -> Section:
    recipe, features = fit.recipe, fit.space.features
    scaling = [
        ResultColumn("Feature", fit.space.names),
        ResultColumn("Transforms, in order", [_steps(recipe.feature(f.name), f) for f in features]),
        ResultColumn("Center", [None if f.levels else f.centers[0] for f in features], lambda value: number(value, 7)),
        ResultColumn("Spread", [f.spread for f in features], lambda value: number(value, 7)),
    ]
    notes = [f"{_SCALES[recipe.scale]}{_learned_from(fit)}"]
    if any(feature.levels for feature in features):
        notes.append("A category becomes one indicator per level, centered on the level's share and scaled as a block.")
    introduction = (
        "Each feature is transformed, standardized and then multiplied. The multipliers are the author's "
        "choice, not estimates of importance. A squared difference counts by the square of its multiplier."
    )
    tables = feature_table(fit), ResultTable("z = (value − center) / spread", scaling, notes=notes)
    return Section("Features", [Paragraph(introduction), *with_words(*tables)])


def method_section(fit: Fit) -> Section:
    recipe = fit.settings
    order = "As in the start" if recipe.start.is_given else "The first principal direction of the unmultiplied features"
    order = "Relativity" if recipe.by and claim_experience(fit.table) and not recipe.start.is_given else order
    settings = described(recipe, changes_fit=True)
    settings.setdefault("Numbered by", "Segment" if fit.segments else order)
    facts = [*settings.items(), ("Software", f"Stepmeans {RELEASE}")]
    rules = [
        "The squared distance from a row to a centroid is the sum, over the features, of the squared multiplier "
        "times the squared difference in z.",
        "An assign step gives each row to its nearest centroid. Squared distances that agree to twelve digits are a "
        f"tie, in which {fit.tie_rule}.",
        "An update step moves each centroid to the mean of its rows, by row weight. A cluster that has become empty "
        "restarts at the row that adds most to the objective.",
        "The objective is the sum of each row's squared distance to its centroid, times its row weight. No step "
        "raises it.",
        f"The run has converged when an assign step moves no row. There is no tolerance, and the cap is "
        f"{MAX_ITERATIONS:,} iterations.",
        "New rows get the fitted transforms, scaling and centroids. Nothing is refitted for them.",
    ]
    method = f"The {recipe.unit}s were clustered by k-means, with Lloyd's algorithm."
    if recipe.connected:
        method, rules = (
            "The places were joined into connected territories. This is not Lloyd's algorithm.",
            [rules[0], *_CONNECTED],
        )
    if recipe.by:
        rules = [_GROUPS.format(recipe.by), *rules[:-1], "New rows get the cluster of their key, from the lookup."]
    if claim_experience(fit.table):
        rules.insert(1, _NEIGHBORS if places_of(fit.table) else _CREDIBILITY)
    return Section("Method", [Paragraph(method), Facts(facts), Bullets(rules)])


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


def _learned_from(fit: Fit) -> str:
    """What a reviewer needs to arrive at the same centers and spreads."""
    if (recipe := fit.recipe).scale == "none":
        return ""
    held_out = "" if fit.prepared.held_out is None else " Held-out rows play no part."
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
        return f"{name} at {number(value, 7)}" + (
            f" (percentile {number(chosen.value, 7)})" if chosen.percentile else ""
        )

    if fitted.levels is not None:
        return (
            f"category with {count(len(fitted.levels), 'level')}: {listed([v or '(blank)' for v in fitted.levels], 12)}"
        )
    steps = [
        fitted.fill is not None and f"gaps filled with the {feature.fill}, {number(fitted.fill, 7)}",
        limit("floor", feature.floor, fitted.floor),
        limit("cap", feature.cap, fitted.cap),
        fitted.log and "natural log",
    ]
    return "; ".join(step for step in steps if isinstance(step, str) and step) or "none"
