"""A holdout's verdict is worth something only if noise seldom earns it."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import stepmeans


def verdicts(frame, k, **settings):
    summary = stepmeans.fit(frame, k, holdout=0.3, restarts=1, **settings).summary()
    return {line["figure"]: line["verdict"] for line in summary["holdout"]}


@pytest.mark.parametrize(("rows", "k"), [(60, 3), (400, 10)])
def test_noise_holds_no_more_often_than_two_standard_errors_allow(rows, k):
    """One side of two standard errors is 2.3%. Skewed figures are judged more cautiously than that."""
    runs, held = 100, Counter()
    for seed in range(runs):
        random = np.random.default_rng([seed, rows])
        years = random.uniform(0.05, 1, rows)
        noise = {f"normal {place}": random.normal(size=rows) for place in range(8)}
        noise |= {"skewed": random.lognormal(0, 2, rows), "rare": random.poisson(0.1 * years)}
        frame = pd.DataFrame({"x": random.normal(size=rows), "y": random.lognormal(size=rows), "years": years} | noise)
        weight = "years" if seed % 2 else None
        found = verdicts(frame, k, features=["x", "y"], weight=weight, measure="rare/years", seed=seed)
        assert all(found[name] for name in noise)
        held.update(name.split()[0] for name, verdict in found.items() if verdict in ("Holds", "Holds in part"))
    assert 0.005 < held["normal"] / (8 * runs) < 0.04
    assert held["skewed"] / runs < 0.04 and held["rare"] / (2 * runs) < 0.04


@pytest.fixture(scope="module")
def areas():
    """Every area has the same true frequency and severity."""
    random = np.random.default_rng(0)
    years = random.uniform(0.2, 60, 2000).round(2)
    claims = random.poisson(0.14 * years)
    amount = random.gamma(2 * claims, 500).round(2)
    return pd.DataFrame({"years": years, "claims": claims, "amount": amount, "age": random.integers(18, 80, 2000)})


MADE_ELSEWHERE = {
    "frequency": lambda a: a.claims / a.years,
    "shrunk": lambda a: (a.claims + 2) / (a.years + 2 / 0.14),
    "log": lambda a: np.log((a.claims + 1) / (a.years + 7)),
    "residual": lambda a: (a.claims - 0.14 * a.years) / np.sqrt(0.14 * a.years),
    "pure premium": lambda a: a.amount / a.years,
    "severity": lambda a: (a.amount / a.claims).fillna(0),
    "band": lambda a: np.digitize(a.claims / a.years, [0.1, 0.18]),
    "word": lambda a: np.where(a.claims / a.years > 0.14, "high", "low"),
}


@pytest.mark.parametrize("made", MADE_ELSEWHERE)
def test_claims_are_no_test_of_a_feature_that_was_made_from_them(areas, made):
    frame = areas.assign(score=MADE_ELSEWHERE[made](areas))
    found = verdicts(frame, 2, features=["score"], measure="claims/years")
    assert [found[name] for name in ("claims / years", "claims", "amount")] == [None] * 3
    weighted = verdicts(frame, 2, features=["score"], weight="years", exposure="years", claims="claims")
    assert [weighted[name] for name in ("claims / years", "amount / years")] == [None] * 2
    assert found["age"] and weighted["age"]


def test_a_formula_tells_what_it_was_made_from(areas):
    found = verdicts(areas, 3, formulas={"odd": "MOD(claims * 7 + age, 5)"}, features=["odd"])
    assert (found["claims"], found["age"]) == (None, None)


def test_a_band_restates_its_column_and_a_rate_table_its_category(areas):
    frame = areas.assign(band=pd.cut(areas.age, 4).astype(str), zone=np.array(list("ABCDE"))[areas.index % 5])
    frame["rate"] = frame.zone.map(dict(zip("ABCDE", (3.5, 1.5, 9.5, 2.5, 4.5), strict=True)))
    found = verdicts(frame, 4, features=["band", "zone"])
    assert (found["age"], found["rate"]) == (None, None)
    assert found["claims"]


def test_a_real_difference_holds_even_where_the_row_weight_is_a_feature(areas):
    random = np.random.default_rng(1)
    frame = areas.assign(claims=random.poisson(areas.years * 5 / areas.age), height=random.normal(170, 3, len(areas)))
    found = verdicts(frame, 4, features=["age", "years"], weight="years", measure="claims/years")
    assert found["claims / years"] == "Holds"
    assert found["height"]
