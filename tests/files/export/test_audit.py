import io
import shutil

import numpy as np
import openpyxl
import pytest

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.core.lloyd.nearest import nearest_labels
from stepmeans.files.export.audit import sample
from stepmeans.files.export.audit.workbook import audit_workbook
from tests.files.export.engines import recalculated
from tests.files.export.stepped import renumbered_tie, stepped_fits
from tests.portfolios import ODD_NAME, cluster_numbers, tied_fit, varied_fit


def load(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def columns(book):
    return {cells[0]: list(cells[1:]) for cells in book["Rows"].iter_cols(min_row=2, values_only=True)}


def expected(fit):
    return [number or "left out" for number in cluster_numbers(fit.labeling())]


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
def test_libreoffice_recalculates_to_our_labels(tmp_path):
    fits = [*(varied_fit(tmp_path, seed, size=60) for seed in range(8)), tied_fit(tmp_path, 8)]
    contents = [audit_workbook(fit) for fit in fits]
    changed, tried = load(audit_workbook(base := varied_fit(tmp_path, 20, k=4))), 6.0
    changed["Features"]["B3"] = tried
    *books, changed = recalculated([*map(load, contents), changed], tmp_path)
    assert set(columns(openpyxl.load_workbook(tmp_path / "0.xlsx", data_only=True))["Cluster"]) == {None}

    for fit, content, book in zip(fits, contents, books, strict=True):
        assert columns(book)["Cluster"] == expected(fit)
        assert [book["Summary"][f"B{row}"].value for row in (3, 5)] == ["OK", fit.table.row_count]
        least = [value for value in columns(book)["Least"] if value not in ("", None)]
        assert least == pytest.approx(fit.labeling().squared_distances.tolist(), abs=1e-12)
        for ours, theirs in zip(load(content, data_only=True)["Rows"].values, book["Rows"].values, strict=True):
            for stored, fresh in zip(ours, theirs, strict=True):
                assert (stored or "") == (fresh or "") or stored == pytest.approx(fresh, rel=1e-12, abs=1e-12)

    book = changed
    points = base.points.with_multipliers(np.array([tried, *base.points.multipliers[1:]]))
    assert [c - 1 for c in columns(book)["Cluster"] if c != "left out"] == nearest_labels(
        points, base.run.centroids
    ).tolist()
    assert book["Summary"]["B3"].value == "DIFFERS"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
def test_steps_lookups_and_ties_recalculate_to_our_labels(tmp_path):
    fits = [*stepped_fits(tmp_path), renumbered_tie(tmp_path)]
    for fit, book in zip(fits, recalculated([load(audit_workbook(fit)) for fit in fits], tmp_path), strict=True):
        assert columns(book)["Cluster"] == expected(fit) and book["Summary"]["B3"].value == "OK"


def test_the_working_is_formulas_and_the_users_text_is_text(tmp_path):
    fit = varied_fit(tmp_path, 0, k=3)
    recipe = fit.recipe.with_feature(ODD_NAME, multiplier=1.0, reason="=2+2").but(author="=3+3", key="policy_id")
    book = load(audit_workbook(make_fit(fit.table, recipe)))
    typed = [cell for sheet in book for row in sheet for cell in row if cell.value in ("=1+1", "=2+2", "=3+3")]
    assert {cell.value for cell in typed} == {"=1+1", "=2+2", "=3+3"} and {cell.data_type for cell in typed} == {"s"}
    found = columns(book)
    assert all(formula.startswith("=IF(") for title in ("age", "1", "Cluster", "Check") for formula in found[title])
    assert found["policy_id"][1] == "P00001"


def test_text_that_looks_like_a_workbooks_own_markup_is_text(tmp_path):
    fit = varied_fit(tmp_path, 0, k=3)
    book = load(audit_workbook(make_fit(fit.table, fit.recipe.but(purpose="<r>a & b</r>"))))
    assert dict(book["Summary"].values)["Purpose"] == "<r>a & b</r>"


def test_many_rows_are_sampled_and_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 40)
    fit = varied_fit(tmp_path, 1, k=12, size=600)
    book = load(audit_workbook(fit), data_only=True)
    found, labels = columns(book), expected(fit)
    assert found["Stepmeans"] == found["Cluster"] == [labels[number - 1] for number in found["Number"]]
    assert len(found["Number"]) == 40 and set(found["Cluster"]) == {*range(1, 13), "left out"}
    assert dict(book["Summary"].values)["Rows shown"].startswith("A sample of 40 of the 600 rows")
