"""What the outcomes say of each cluster, each group and each place, as sums and ratios of sums."""

from dataclasses import replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, cluster_column
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.groups import sum_by
from stepmeans.data.keys import naming_column
from stepmeans.data.table import Table
from stepmeans.data.tariff.derived import Experience, claim_experience
from stepmeans.data.tariff.location import places_of
from stepmeans.data.tariff.roles import RATIOS, outcome_notes
from stepmeans.data.words import count, number, percent, quoted

_Z = 1.959964


def has_outcomes(fit: Fit) -> bool:
    """Whether there is a ratio to judge the clusters by."""
    return not RATIOS.keys().isdisjoint(fit.recipe.roles.derived)


def fitted_rows(fit: Fit) -> tuple[Indices, Labels]:
    """Return the rows that are not held out, and their labels."""
    held_out = fit.prepared.held_out
    return (fit.rows, fit.run.labels) if held_out is None else (fit.rows[~held_out], fit.run.labels[~held_out])


def outcome_sums(fit: Fit) -> dict[str, Floats]:
    """Return, by role, the sum over each cluster's fitted rows, and last that over all."""
    rows, labels = fitted_rows(fit)
    columns = fit.recipe.roles.outcomes.items()
    sums = {role: sum_by(labels, np.nan_to_num(fit.table.numbers(name)[rows]), fit.k) for role, name in columns}
    return {role: np.append(values, values.sum()) for role, values in sums.items()}


def cluster_relativities(fit: Fit) -> Floats:
    """Return (k,) the credible relativities of clusters of groups, and otherwise the observed ones."""
    if experience := claim_experience(fit.table):
        return experience.by_cluster(fit.rows, fit.run.labels, fit.k)
    sums = outcome_sums(fit)
    return _relative(_over(sums["claims"], sums["exposure"]))[:-1]


def relativity_table(fit: Fit) -> ResultTable:
    sums, roles, experience = outcome_sums(fit), fit.recipe.roles, claim_experience(fit.table)
    columns = [cluster_column([*fit.cluster_titles, "All"], fit.k)]
    columns += [
        ResultColumn(r.title(), v, kind="total", key=r, tip=f"The sum of {roles.outcomes[r]}") for r, v in sums.items()
    ]
    for name, (above, below) in RATIOS.items():
        if name in roles.derived:
            tip = f"The sum of {roles.outcomes[above]} over that of {roles.outcomes[below]}"
            column = ResultColumn(name.replace("_", " ").capitalize(), _over(sums[above], sums[below]), kind="ratio")
            columns.append(replace(column, key=name, tip=tip, text=percent if name == "loss_ratio" else None))
    notes = [] if fit.recipe.by else outcome_notes(fit.table, roles, fit.rows)
    if fit.recipe.holdout or fit.recipe.holdout_where:
        notes.append("Sums and relativities are those of the fitted rows, without the held-out ones.")
    elif fit.recipe.compare:
        notes.append(f"No rows are held out, so {quoted(fit.recipe.compare)} cannot be tested beside the clusters.")
    if not roles.has_frequency:
        return ResultTable("Outcomes", columns, notes=notes, has_total=True)

    claims, relativities = sums["claims"], np.append(cluster_relativities(fit), 1.0)
    expected = sums["exposure"] * _over(claims, sums["exposure"])[-1]
    low, high = (np.append(_over(limit, expected)[:-1], np.nan) for limit in poisson_limits(claims))
    meaning = "The cluster's frequency over that of the whole portfolio"
    credible = "The mean of the credible relativities in the cluster, weighted by their expected claims"
    interval = "The 95% interval of the observed relativity, for Poisson claims"
    # The answer comes before the sums, where it stays in sight in a narrow window or on a page.
    first, *behind = columns
    columns = [first, _relativities("Relativity", relativities, "relativity", credible if experience else meaning)]
    if experience:
        columns.append(_relativities("Observed", _over(claims, expected), "observed", meaning))
        notes.append(
            "Low and High bound the observed relativity. The clusters were drawn on these claims, so it overstates "
            "the differences, and the credible one can lie outside its interval."
        )
    columns += [_relativities("Low", low, "low", interval), _relativities("High", high, "high", interval)]
    headline = _headline(fit, relativities[:-1]) if claims[-1] > 0 and fit.k > 1 else ""
    return ResultTable("Relativities", [*columns, *behind], headline, notes, has_total=True)


def poisson_limits(claims: Floats) -> tuple[Floats, Floats]:
    """Return the 95% limits of a Poisson mean, by Byar's approximation."""

    def limit(count: Floats, z: float) -> Floats:
        count = np.maximum(count, 1e-9)
        return np.maximum(count * (1 - 1 / (9 * count) + z / (3 * np.sqrt(count))) ** 3, 0.0)

    return limit(claims, -_Z), limit(claims + 1, _Z)


def experience_columns(table: Table, experience: Experience, rows: Indices) -> list[ResultColumn]:
    """Return raw beside credible, for these groups."""
    actual, expected = experience.actual[rows], experience.expected[rows]
    return [
        ResultColumn("Claims", actual, kind="rows", key="claims"),
        ResultColumn("Expected", expected, "{:,.1f}".format, key="expected", tip="At the overall frequency"),
        _relativities("Raw", _over(actual, expected), "raw_relativity", "Claims over expected claims"),
        _relativities("Credible", experience.relativities[rows], "credible_relativity", "After credibility"),
    ]


def credibility_working(fit: Fit, row: int) -> ResultTable | None:
    """Return how one group's credible relativity follows from its own claims and from its neighbors."""
    if (experience := claim_experience(fit.table)) is None:
        return None
    places, strength = places_of(fit.table), number(experience.strength)
    neighbors = places.neighbors_of(row) if places else np.empty(0, np.int64)
    rows, key = np.append(row, neighbors), naming_column(fit.table, fit.recipe.by or fit.recipe.key)
    own, expected, found = (
        number(part[row]) for part in (experience.actual, experience.expected, experience.relativities)
    )
    if not experience.expected[row]:
        source = "the mean of its neighbors'" if len(neighbors) else "the portfolio's"
        working, rule = f"Credible relativity {found}", f"It has no fitted exposure, so its figure is {source}."
    elif len(neighbors):
        borrowed = number(experience.relativities[neighbors].sum())
        working = f"({own} + {strength} × {borrowed}) / ({expected} + {strength} × {len(neighbors)}) = {found}"
        rule = (
            f"Its claims plus λ times the sum of the credible relativities of its {count(len(neighbors), 'neighbor')}, "
        )
        rule += "over its expected claims plus λ for each neighbor."
    elif places:
        working, rule = f"Credible relativity {found}", "It has no location, so it borrows from the whole portfolio."
    else:
        working = f"({own} + {strength}) / ({expected} + {strength}) = {found}"
        rule = "Its claims plus λ, over its expected claims plus λ."
    positions = [fit.position_of(other) for other in rows.tolist()]
    clusters = [None if at is None else int(fit.run.labels[at]) for at in positions]
    names = [key.cell(other) if key else f"Row {other + 1:,}" for other in rows.tolist()]
    first = ResultColumn(key.name if key else "Row", names, strong=[0], swatches=clusters)
    return ResultTable("Credibility", [first, *experience_columns(fit.table, experience, rows)], working, [rule])


def chance_verdict(fit: Fit) -> str:
    """Return a sentence if the claims show no real differences, and otherwise nothing."""
    experience = claim_experience(fit.table)
    return f"The {fit.recipe.unit}s differ no more than by chance." if experience and experience.by_chance else ""


def _headline(fit: Fit, relativities: Floats) -> str:
    if verdict := chance_verdict(fit):
        return verdict
    subject = "With credibility, claim frequency" if claim_experience(fit.table) else "Claim frequency"
    low, high = int(np.nanargmin(relativities)), int(np.nanargmax(relativities))
    lowest, highest = (f"{at + 1} ({name})" if (name := fit.cluster_names[at]) else at + 1 for at in (low, high))
    return (
        f"{subject} runs from {relativities[low]:.2f} times the average in cluster {lowest} "
        f"to {relativities[high]:.2f} in cluster {highest}."
    )


def _relativities(title: str, values: Floats, key: str, tip: str) -> ResultColumn:
    return ResultColumn(title, values, kind="relativity", key=key, tip=tip)


def _over(above: Floats, below: Floats) -> Floats:
    return above / np.where(below == 0, np.nan, below)


def _relative(values: Floats) -> Floats:
    return values / (values[-1] or np.nan)
