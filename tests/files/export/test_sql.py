import json
import math
import os
import subprocess
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.files.export.sql import expression
from stepmeans.files.export.sql.expression import sql_expression
from stepmeans.files.export.sql.literals import is_bare
from stepmeans.files.read.tables import read_pasted, read_table
from tests.portfolios import cluster_numbers, portfolio, tied_fit, varied_fit, write_rows


def warehouse_table(table):
    """As a loader would type it. Markers such as -999 stay, and gaps are NULL or, in doubles, NaN by turns."""
    columns = {"place": list(range(table.row_count))}
    for column in table.columns:
        cells = column.cells.to_pylist()
        if column.kind != "number":
            columns[column.name] = [cell or (None, " ")[row % 2] for row, cell in enumerate(cells)]
        elif any("." in cell for cell in cells):
            columns[column.name] = [
                float(cell) if cell else (None, math.nan)[row % 2] for row, cell in enumerate(cells)
            ]
        else:
            columns[column.name] = pa.array([int(cell) if cell else None for cell in cells], pa.int32())
    return pa.table(columns)


def on_duckdb(expression, table):
    with duckdb.connect() as connection:
        connection.register("policies", table)
        return [row[0] for row in connection.execute(f"SELECT {expression} FROM policies ORDER BY place").fetchall()]


@pytest.fixture(params=["chain", "table"])
def form(request, monkeypatch):
    monkeypatch.setattr(expression, "_LONGEST_CHAIN", 10**9 if request.param == "chain" else 0)


@pytest.mark.parametrize("seed", range(12))
def test_fitted_and_new_rows_get_our_labels(tmp_path, seed, form):
    fit, new = varied_fit(tmp_path, seed, size=60), portfolio(tmp_path / "new.csv", seed + 50)
    expression = sql_expression(fit)
    assert on_duckdb(expression, warehouse_table(fit.table)) == cluster_numbers(fit.labeling())
    assert on_duckdb(expression, warehouse_table(new)) == cluster_numbers(apply_rule(rule_of(fit), new).labeling)


def test_ties_go_to_the_lowest_cluster(tmp_path, form):
    fit = tied_fit(tmp_path, 8)
    assert on_duckdb(sql_expression(fit), warehouse_table(fit.table)) == [place // 2 + 1 for place in range(15)]


def test_an_unseen_level_is_labeled_and_a_value_without_a_log_is_not(form):
    table = read_pasted("sm_cluster\tzone\n1\ta\n2\ta\n50\tb\n90\tb\n")
    fit = make_fit(table, Recipe((Feature("sm_cluster", log=True), Feature("zone")), k=2))
    stored = pa.table(
        {"place": [0, 1, 2, 3], "sm_cluster": [0.0, -1.0, 70.0, math.inf], "zone": ["a", "a", "new", "b"]}
    )
    assert on_duckdb(sql_expression(fit), stored) == [None, None, 2, None]


def test_the_engine_may_type_the_columns_itself(tmp_path):
    rows = [
        (row, row % 7 * 1.25, ("TRUE", "FALSE")[row % 2], ("01", "02", "10")[row % 3], row % 4) for row in range(40)
    ]
    path = write_rows(tmp_path / "a.csv", ["place", "premium", "smoker", "zone", "band"], rows)
    features = (Feature("premium"), Feature("smoker"), Feature("zone", category=True), Feature("band", category=True))
    fit = make_fit(read_table(path), Recipe(features, k=6))
    for types in "*", "place, premium::DECIMAL(9, 2) premium, smoker, zone::INTEGER AS zone, band::DOUBLE band":
        table = duckdb.read_csv(str(path)).project(types).to_arrow_table()
        assert on_duckdb(sql_expression(fit), table) == cluster_numbers(fit.labeling())


def test_numeric_codes_held_as_text_agree_in_every_spelling(form):
    codes = ["1", "1.0", "2", "2.000", "NA", "n/a", "2A", "01", "3", "3", "1", "2", "-", "3", "1", "2"] * 3
    table = read_pasted("x\tcode\n" + "".join(f"{row % 5}\t{code}\n" for row, code in enumerate(codes)))
    stored = pa.table({"place": range(48), "x": [row % 5 for row in range(48)], "code": codes})
    for fill in "none", "own-level":
        fit = make_fit(table, Recipe((Feature("x"), Feature("code", category=True, multiplier=4, fill=fill)), k=6))
        assert table.column("code").kind == "number" and len(fit.rows) == (39 if fill == "none" else 48)
        assert on_duckdb(sql_expression(fit), stored) == cluster_numbers(fit.labeling())
        assert cluster_numbers(apply_rule(rule_of(fit), table).labeling) == cluster_numbers(fit.labeling())


def test_its_length_is_linear_in_a_large_k(tmp_path):
    fit = varied_fit(tmp_path, 3, k=300, size=900)
    expression = sql_expression(fit)
    assert len(expression) < 30 * fit.k * (fit.run.centroids.shape[1] + 3)
    assert on_duckdb(expression, warehouse_table(fit.table)) == cluster_numbers(fit.labeling())


def test_no_word_that_duckdb_reserves_is_left_bare():
    query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    assert [word for (word,) in duckdb.execute(query).fetchall() if is_bare(word)] == []


@pytest.mark.skipif("STEPMEANS_SPARK_PYTHON" not in os.environ, reason="name a Python that has pyspark to run this")
def test_spark_gives_our_labels(tmp_path):
    fits = [varied_fit(tmp_path, seed) for seed in range(6)]
    fits += [varied_fit(tmp_path, 7, k=300, size=900), tied_fit(tmp_path, 8), tied_fit(tmp_path, 60)]
    cases = [(fit, "spark", cluster_numbers(fit.labeling())) for fit in fits]
    # Plain names need no dialect. Quoted ones in the wrong dialect give no cluster, rather than a wrong one.
    plain = make_fit(fits[0].table, Recipe((Feature("age"), Feature("lapsed")), k=4))
    quoted = make_fit(fits[0].table, Recipe((Feature("age"), Feature("order", category=True)), k=4))
    cases += [(plain, "standard", cluster_numbers(plain.labeling())), (quoted, "standard", [None] * 120)]
    for number, (fit, dialect, _) in enumerate(cases):
        pq.write_table(warehouse_table(fit.table), tmp_path / f"{number}.parquet")
        (tmp_path / f"{number}.sql").write_text(sql_expression(fit, dialect), "utf-8")
    command = [os.environ["STEPMEANS_SPARK_PYTHON"], Path(__file__).with_name("run_on_spark.py"), str(len(cases))]
    subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
    assert json.loads((tmp_path / "labels.json").read_text()) == [expected for _, _, expected in cases]
