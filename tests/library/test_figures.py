"""One figure has one value, in the tables that the window shows, the JSON, the report and the exports."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stepmeans
from stepmeans.data.words import percent


def report_columns(title):
    """Return the cells of each column in the report that has this title."""
    found = []
    for table in re.findall(r"<table.*?</table>", Path("report.html").read_text("utf-8"), re.S):
        lines = [re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", line, re.S) for line in table.split("<tr")[1:]]
        header, *body = ([html.unescape(re.sub("<.*?>", "", cell)).strip() for cell in line] for line in lines)
        if header[0] == "Cluster" and title in header:
            found.append([line[header.index(title)] for line in body])
    return found


@pytest.mark.parametrize("holdout", [0, 0.3])
@pytest.mark.parametrize("weight", [None, "exposure"])
def test_shares_rows_and_centroids_agree_everywhere(qapp, book, weight, holdout):
    book.loc[book.index[::5], "age"] = np.nan
    settings = {"features": ["age", "value"], "log": "value", "weight": weight, "holdout": holdout}
    result = stepmeans.fit(book, 4, out="labels.csv", centroids_out="c.csv", report="report.html", **settings)
    summary, rows = result.summary(), pd.read_csv("labels.csv").dropna(subset="cluster")
    rows["v"] = rows[weight] if weight else 1.0

    shares = (rows.groupby("cluster").v.sum() / rows.v.sum()).tolist()
    for found in summary["shares"], result.clusters.share.tolist(), result.profile().Share[:4].tolist():
        assert found == pytest.approx(shares)
    assert stepmeans.choose_k(book, range=[4], quick=True, **settings).scores.smallest_share[4] == pytest.approx(
        min(shares)
    )
    assert {tuple(cells[:4]) for cells in report_columns("Share")} == {tuple(map(percent, shares))}

    sizes = rows.groupby("cluster").size().tolist()
    assert summary["sizes"] == result.clusters.rows.tolist() == result.profile().Rows[:4].tolist() == sizes
    assert {tuple(cells[:4]) for cells in report_columns("Rows")} == {tuple(map(str, sizes))}

    fitted = rows[rows.held_out == "no"] if holdout else rows
    if holdout:
        assert result.clusters.fitted_rows.tolist() == fitted.groupby("cluster").size().tolist()
    squares = (fitted.v * fitted.distance**2).groupby(fitted.cluster).sum()
    assert result.clusters.sum_of_squares.tolist() == pytest.approx(squares.tolist())
    assert result.objective == pytest.approx(squares.sum())

    logs = (fitted.v * np.log(fitted.value)).groupby(fitted.cluster).sum() / fitted.groupby("cluster").v.sum()
    in_json = [centroid[1] for centroid in summary["centroids_in_data_units"]]
    for found in result.centroids.value.tolist(), pd.read_csv("c.csv").value.tolist(), in_json:
        assert found == pytest.approx(np.exp(logs).tolist())
    assert [f"{value:,.0f}" for value in np.exp(logs)] in report_columns("value")
    assert [centroid[1] for centroid in summary["centroids"]] == pytest.approx(logs.tolist())


def test_a_ratio_is_exported_by_row_and_pooled_by_sums(book):
    result = stepmeans.fit(book, 3, features=["age"], ratios={"often": "claims/exposure"}, out="labels.csv")
    rows = pd.read_csv("labels.csv")
    assert rows.often.tolist() == pytest.approx((book.claims / book.exposure).tolist())
    sums = rows.groupby("cluster")[["claims", "exposure"]].sum()
    for found in result.profile()["claims / exposure"][:3], result.relativities.frequency[:3]:
        assert found.tolist() == pytest.approx((sums.claims / sums.exposure).tolist())
