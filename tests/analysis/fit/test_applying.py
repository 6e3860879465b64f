import math

import numpy as np
import pytest

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.parts import Measure, Start
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.validation import holdout
from stepmeans.core.errors import Refusal
from stepmeans.files.read.tables import read_pasted, read_table
from tests.portfolios import cluster_numbers, portfolio, tied_fit, varied_fit, write_rows


def naive_cluster(fit, table, row):
    def cell(name):
        return float(table.column(name).numbers[row])

    distances, start = [0.0] * fit.k, 0
    for f in fit.space.features:
        start += len(f.centers)
        if not f.multiplier:
            continue
        if f.levels is not None:
            level = table.column(f.name).cell(row).strip()
            if not level and "" not in f.levels:
                return None
            values = [float(level == known) for known in f.levels]
        else:
            ratio = fit.table.column(f.name).ratio
            x = cell(ratio[0]) / (cell(ratio[1]) or math.nan) if ratio else cell(f.name)
            if (x := f.fill if math.isnan(x) else x) is None:
                return None
            x = min(max(x, -math.inf if f.floor is None else f.floor), math.inf if f.cap is None else f.cap)
            values = [math.log(x) if f.log else x]
        for place, (value, center) in enumerate(zip(values, f.centers, strict=True), start - len(values)):
            z = (value - center) / f.spread if f.spread else 0.0
            for cluster in range(fit.k):
                distances[cluster] += (f.multiplier * (z - fit.run.centroids[cluster, place])) ** 2
    return 1 + distances.index(min(distances))


@pytest.mark.parametrize("seed", range(16))
def test_new_rows_get_the_naive_labels_and_fitted_rows_their_own(tmp_path, seed):
    fit = varied_fit(tmp_path, seed)
    again = apply_rule(rule_of(fit), fit.table)
    assert cluster_numbers(again.labeling) == cluster_numbers(fit.labeling())
    assert not again.farther.any() and np.array_equal(again.sizes, fit.run.sizes[-1])

    new = portfolio(tmp_path / "new.csv", seed + 50, 40)
    no_weight = new.column("exposure").missing() & bool(fit.recipe.row_weight)
    expected = [None if no_weight[row] else naive_cluster(fit, new, row) for row in range(40)]
    assert cluster_numbers(apply_rule(rule_of(fit), new).labeling) == expected


def test_ties_go_to_the_lowest_cluster(tmp_path):
    fit = tied_fit(tmp_path, 6)
    assert cluster_numbers(apply_rule(rule_of(fit), fit.table).labeling) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6]


@pytest.fixture
def rule():
    table = read_pasted("Value\tZone\tUnused\n1\t1\t5\n2\t1\t6\n50\t2\t7\n100\t2\t9\n")
    features = (Feature("Value", log=True), Feature("Zone", category=True), Feature("Unused", multiplier=0.0))
    return rule_of(make_fit(table, Recipe(features, start=Start("grouping", column="Zone"))))


def test_gaps_unseen_levels_and_far_rows_are_counted(rule):
    new = read_pasted("zone\tVALUE\n1.0\t1.5\n2.0\t70\n2.0\t90000\n7.0\t1\n\t3\n1.0\t\n1.0\t0\n")
    applied = apply_rule(rule, new)
    assert cluster_numbers(applied.labeling) == [1, 2, 2, 1, None, None, None]
    assert applied.farther.tolist() == [False, False, True, True]
    assert applied.unseen == {"Zone": 1}
    assert {str(reason): rows for reason, rows in applied.labeling.status.left_out().items()} == {
        "no value in Value": 1,
        "Value is zero or negative, so it has no log": 1,
        "no value in Zone": 1,
    }
    assert any("unseen" in note and "“7.0”" in note for note in applied.notes)


def test_one_row_is_enough(rule):
    assert cluster_numbers(apply_rule(rule, read_pasted("Value\tZone\n80\t2\n")).labeling) == [2]


def test_an_absurd_value_leaves_only_its_own_row_out():
    fit = make_fit(read_pasted("x\ty\n1\t1\n2\t3\n9\t8\n"), Recipe((Feature("x"),), k=2))
    applied = apply_rule(rule_of(fit), read_pasted("x\ty\n1e300\t1\n8\t1\n"))
    assert cluster_numbers(applied.labeling) == [None, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [("VALUES\tAge\n1\t2\n", "“Value” and “Zone”.*does have “VALUES”"), ("Value\tZone\n0\t1\n", "No row.*no log")],
)
def test_a_table_that_cannot_be_labeled_is_refused(rule, text, words):
    with pytest.raises(Refusal, match=words):
        apply_rule(rule, read_pasted(text))


def test_the_holdout_tells_signal_from_noise(tmp_path):
    random = np.random.default_rng(3)
    age, exposure = random.uniform(18, 80, 6000), random.uniform(0.2, 1, 6000)
    columns = {"age": age, "exposure": exposure, "claims": random.poisson(exposure * 8 / age)}
    columns |= {f"noise{n}": random.poisson(0.1, 6000) for n in range(40)}
    table = read_table(write_rows(tmp_path / "a.csv", list(columns), zip(*columns.values(), strict=True)))
    recipe = Recipe((Feature("age"),), k=5, holdout=0.3, row_weight="exposure")
    fit = make_fit(table, recipe.but(measures=(Measure("claims", "exposure"),)))
    found = holdout.compare_holdout(fit)

    frequency, held = found.pairs[0], fit.prepared.held_out & (fit.run.labels == 0)
    assert frequency.held_out.values[0] == pytest.approx(columns["claims"][held].sum() / exposure[held].sum())
    weights = np.sqrt(found.held_out_sizes[1].values[:5])
    slope = np.polyfit(frequency.fitted.values[:5], frequency.held_out.values[:5], 1, w=weights)[0]
    assert (frequency.persistence, frequency.verdict) == (pytest.approx(slope), holdout.HOLDS)
    noise = [pair for pair in found.pairs if pair.title.startswith("noise")]
    assert sum(pair.verdict == holdout.NOISE for pair in noise) >= 37
    assert 0.7 < np.std([pair.persistence / pair.error for pair in noise]) < 1.3
    assert not found.pairs[-1].is_test and found.headline == "Fitted on 4,200 rows, with 1,800 held out."
    assert holdout.compare_holdout(make_fit(table, recipe.but(holdout=0.0))) is None
