"""What a table gives when nothing is chosen."""

import numpy as np
import pandas as pd
import pytest

import stepmeans

RANDOM = np.random.default_rng(1)
LOSS = RANDOM.normal(size=300)
SHARES = RANDOM.dirichlet([1, 1, 1], 300)
LARGE, SMALL = RANDOM.uniform(1e5, 1e7, 300).round(2), RANDOM.uniform(0, 1e3, 300).round(2)

ONLY_ROUNDING = {
    "shares": SHARES.sum(axis=1),
    "percentages": (100 * SHARES).sum(axis=1),
    "single precision": SHARES.astype(np.float32).sum(axis=1),
    "single precision, widened": SHARES.astype(np.float32).sum(axis=1).astype(float),
    "six decimals": SHARES.round(6).sum(axis=1),
    "four decimals": SHARES.round(4).sum(axis=1).round(4),
    "percentages with one decimal": (100 * SHARES).round(1).sum(axis=1).round(1),
    "the rest of the shares": 1 - SHARES.sum(axis=1),
    "a reconciliation": LARGE + SMALL - LARGE - SMALL,
    "a flat rate": LARGE * 0.21 / LARGE,
}
SLIGHT_BUT_REAL = {
    "tiny": RANDOM.uniform(1e-9, 2e-9, 300),
    "tiny, on both sides of zero": RANDOM.normal(0, 1e-9, 300),
    "tiny and mostly zero": RANDOM.choice([0, 0, 0, 3e-9, 7e-9], 300),
    "far from zero": 1.7e9 + RANDOM.uniform(0, 100, 300),
    "survival": 1 - RANDOM.uniform(0, 1e-6, 300),
    "a loading": RANDOM.choice([0.99, 1, 1, 1.01], 300),
    "a discount": RANDOM.choice([0.999, 1, 1], 300),
}


@pytest.mark.parametrize("scale", ["zscore", "range", "robust"])
@pytest.mark.parametrize("name", ONLY_ROUNDING)
def test_a_column_that_is_constant_but_for_rounding_changes_no_label(name, scale):
    frame = pd.DataFrame({"loss": LOSS, "other": ONLY_ROUNDING[name]})
    assert frame.other.nunique() > 1
    result = stepmeans.fit(frame, 3, scale=scale)
    assert result.labels.equals(stepmeans.fit(frame[["loss"]], 3, scale=scale).labels)
    assert any("“other” is the same in every row but for rounding" in note for note in result.notes)


def test_neither_a_log_nor_a_narrow_middle_half_blows_rounding_up():
    frame = pd.DataFrame({"loss": LOSS, "other": ONLY_ROUNDING["six decimals"]})
    assert stepmeans.fit(frame, 3, log="other").features.share["other"] == 0
    frame["other"] = np.where(LOSS > 1.3, 2, RANDOM.choice([1 - 1e-16, 1, 1 + 2e-16], 300))
    assert stepmeans.fit(frame, 3, scale="robust").features.share["loss"] > 0.1


@pytest.mark.parametrize("name", SLIGHT_BUT_REAL)
def test_slight_but_real_differences_count_in_full(name):
    result = stepmeans.fit(pd.DataFrame({"loss": LOSS, "other": SLIGHT_BUT_REAL[name]}), 3)
    assert result.features.share["other"] == pytest.approx(0.5)


def with_blanks(*shares):
    random = np.random.default_rng(2)
    blank = {f"c{at}": np.where(random.random(300) < share, np.nan, SMALL) for at, share in enumerate(shares)}
    return pd.DataFrame({"loss": LOSS} | blank)


@pytest.mark.parametrize(("shares", "off"), [((0.9,), 1), ((0.6, 0.02), 1), ((0.4, 0.4), 1), ((0.1, 0.2), 0)])
def test_blank_columns_never_take_most_rows_out_unasked(shares, off):
    frame = with_blanks(*shares)
    summary = stepmeans.fit(frame, 2).summary()
    assert summary["rows_used"] >= 150
    assert len(absent := set(frame) - set(summary["features"])) == off
    assert all(any(f"“{name}”" in note and "blank" in note for note in summary["notes"]) for name in absent)


def test_a_mostly_blank_column_is_used_when_it_is_named_filled_or_filtered_for():
    for settings in {"features": ["loss", "c0"]}, {"fill": {"c0": "mean"}}, {"where": "NOT(ISBLANK(c0))"}:
        assert stepmeans.fit(with_blanks(0.8), 2, **settings).summary()["features"] == ["loss", "c0"]
