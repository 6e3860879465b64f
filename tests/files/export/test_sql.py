import math
import sqlite3

import duckdb
import numpy as np
import pyarrow as pa
import pytest
import sqlglot

import stepmeans
from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.files.export.sql.expression import sql_expression
from stepmeans.files.export.sql.literals import is_bare
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.model.examples.samples import sample_path
from tests.files.export.engines import on_sqlite
from tests.files.export.stepped import CONNECTED_ROWS, fit_of, policies, renumbered_tie, stepped_fits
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


def agree(engine, *cases):
    """Each case is a Fit, then a stored table and its labels if those are not the Fit's own."""
    cases = [
        (fit, *(rest or (warehouse_table(fit.labeling().table.as_read), cluster_numbers(fit.labeling()))))
        for fit, *rest in cases
    ]
    found = engine.run([(table, sql_expression(fit, engine.dialect)) for fit, table, _ in cases])
    assert found == [labels for _, _, labels in cases]


def test_fitted_and_new_rows_get_our_labels(tmp_path, engine):
    cases = [(tied_fit(tmp_path, 8),), (tied_fit(tmp_path, 60),), (varied_fit(tmp_path, 7, k=300, size=900),)]
    for seed in range(10):
        fit, new = varied_fit(tmp_path, seed, size=60), portfolio(tmp_path / "new.csv", seed + 50)
        cases += [(fit,), (fit, warehouse_table(new), cluster_numbers(apply_rule(rule_of(fit), new).labeling))]
    agree(engine, *cases)


def test_an_unseen_level_is_labeled_and_a_value_without_a_log_is_not(engine):
    table = read_pasted("sm_1\tzone\n1\ta\n2\ta\n50\tb\n90\tb\n")
    fit = make_fit(table, Recipe((Feature("sm_1", log=True), Feature("zone")), k=2))
    stored = pa.table({"place": [0, 1, 2, 3], "sm_1": [0.0, -1.0, 70.0, math.inf], "zone": ["a", "a", "new", "b"]})
    agree(engine, (fit, stored, [None, None, 2, None]))


def test_levels_match_by_value_whatever_their_type(tmp_path, engine):
    header = ["place", "DrivAge", "smoker", "zone", "band", "start"]
    days = "2024-01-31", "2024-07-01"
    rows = [
        (n, n % 7 * 1.25, ("TRUE", "FALSE")[n % 2], ("01", "02", "10")[n % 3], n % 4 / 2, days[n // 20])
        for n in range(40)
    ]
    path = write_rows(tmp_path / "a.csv", header, rows)
    features = Feature("DrivAge"), *(Feature(name, category=True) for name in header[2:])
    fit, source = make_fit(read_table(path), Recipe(features, k=9)), duckdb.read_csv(str(path))
    types = "*", "* REPLACE (DrivAge::DECIMAL(9, 2) AS DrivAge, zone::INTEGER AS zone, band::DECIMAL(5, 3) AS band)"
    tables = [source.project(kinds).to_arrow_table() for kinds in (*types, "* REPLACE (zone::DOUBLE AS zone)")]
    assert [str(field.type) for field in tables[0].schema][2::3] == ["bool", "date32[day]"]
    agree(engine, *((fit, table, cluster_numbers(fit.labeling())) for table in tables))


def test_numeric_codes_held_as_text_agree_in_every_spelling(engine):
    codes = ["1", "1.0", "2", "2.000", "NA", "n/a", "2A", "01", "3", "3", "1", "2", "-", "3", "1", "2"] * 3
    table = read_pasted("x\tcode\n" + "".join(f"{row % 5}\t{code}\n" for row, code in enumerate(codes)))
    stored = pa.table({"place": range(48), "x": [row % 5 for row in range(48)], "code": codes})
    features = (
        (Feature("x"), Feature("code", category=True, multiplier=4, fill=fill)) for fill in ("none", "own-level")
    )
    fits = [make_fit(table, Recipe(own, k=6)) for own in features]
    agree(engine, *((fit, stored, cluster_numbers(fit.labeling())) for fit in fits))


def test_formulas_filters_lookups_and_locations_are_written_out(tmp_path, engine):
    agree(engine, *((fit,) for fit in stepped_fits(tmp_path)))


def test_whole_numbers_keep_their_labels_through_a_project_apply_and_the_sql(tmp_path, engine):
    cases = [(renumbered_tie(tmp_path),)]
    for seed in range(40):
        random = np.random.default_rng(seed)
        rows = random.integers(0, 5, (random.integers(8, 25), random.integers(1, 4))).tolist()
        path = write_rows(tmp_path / f"{seed}.csv", ["x", "y", "z"][: len(rows[0])], rows)
        settings = {"features": ["x", "y", "z"][: len(rows[0])], "scale": ("none", "zscore")[seed % 2], "seed": seed}
        settings |= {"k": min(int(random.integers(2, 5)), len(set(map(tuple, rows)))), "keep_totals": True}
        result, fit = stepmeans.fit(path, **settings), fit_of(path, **settings)
        assert fit.run.objective == pytest.approx(min(restart.objective for restart in fit.restarts), rel=1e-12)
        result.save(tmp_path / "a.stepmeans")
        reopened = stepmeans.load(tmp_path / "a.stepmeans")
        assert reopened.labels.tolist() == reopened.apply(path).labels.tolist() == cluster_numbers(fit.labeling())
        cases.append((fit,))
    assert sum(bool(fit.run.ties.any()) for (fit,) in cases) > 5
    agree(engine, *cases)


def test_a_lookup_leaves_duckdbs_rows_in_their_order():
    fit = fit_of(sample_path("synthetic_postcodes.csv.gz"), by="postcode", k=4)
    keys = pa.table({"postcode": fit.table.columns[0].cells})
    with duckdb.connect() as connection:
        query = f"SELECT {sql_expression(fit)} FROM t"
        assert "JOIN" not in connection.register("t", keys).execute(f"EXPLAIN {query}").fetchone()[1].upper()
        assert [row[0] for row in connection.execute(query).fetchall()] == (fit.run.labels + 1).tolist()


@pytest.mark.parametrize("name", ["age", "sum insured"])
def test_a_missing_column_gives_no_cluster(name):
    fit = make_fit(read_pasted(f"{name}\n1\n2\n8\n9\n"), Recipe((Feature(name),), k=2))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        on_sqlite([(pa.table({"place": [0, 1]}), sql_expression(fit, "sqlite"))])


def test_what_cannot_be_said_of_one_row_is_refused(tmp_path):
    for settings, word in (
        ({"changes": True, "features": "age"}, "cannot be written as SQL"),
        (CONNECTED_ROWS, "by a key"),
    ):
        with pytest.raises(Refusal, match=word):
            sql_expression(fit_of(policies(tmp_path), **settings))


@pytest.mark.parametrize("dialect", ["tsql", "snowflake", "bigquery"])
def test_the_untried_dialects_at_least_parse(tmp_path, dialect):
    for fit in tied_fit(tmp_path, 8), *stepped_fits(tmp_path):
        assert sqlglot.parse_one(f"SELECT {sql_expression(fit, dialect)} FROM t", dialect).find(sqlglot.exp.Case)


def test_oracle_gets_binary_doubles_and_sql_server_unicode_text(tmp_path):
    """sqlglot cannot parse Oracle's doubles, whose range is the reason to use them."""
    fit = stepped_fits(tmp_path)[0]
    oracle, server = sql_expression(fit, "oracle"), sql_expression(fit, "tsql")
    assert "TO_BINARY_DOUBLE(age)" in oracle and "40E0d" in oracle and "= ''" not in oracle
    assert "N'oldF'" in server


def test_its_length_is_linear_in_a_large_k(tmp_path):
    lengths = [len(sql_expression(varied_fit(tmp_path, 3, k=k, size=900), "duckdb")) for k in (150, 300)]
    assert lengths[1] < 2.1 * lengths[0]


def test_no_word_that_duckdb_reserves_is_left_bare():
    query = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    assert [word for (word,) in duckdb.execute(query).fetchall() if is_bare(word, "standard")] == []
