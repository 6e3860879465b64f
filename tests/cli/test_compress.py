import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stepmeans.cli.main import run_command
from stepmeans.files.export.json_text import json_pieces
from stepmeans.library.summaries import points_summary


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(5)
    book = pd.DataFrame(
        {
            "policy_id": [f"{number:05}" for number in range(1, 301)],
            "sex": random.choice(["F", "M"], 300),
            "age": random.integers(20, 70, 300),
            "premium": random.lognormal(7, 0.5, 300).round(2),
        }
    )
    book.to_csv("book.csv", index=False, float_format="%.2f")
    book[["policy_id"]].assign(cost=book.premium * book.age, swing=book.age - book.age.mean())[::-1].to_csv(
        "stress.csv", index=False
    )
    return book


@pytest.fixture
def compress(capsys):
    def run(options, data="book.csv"):
        code = run_command(["compress", data, *options.split(), "--json"])
        output = capsys.readouterr()
        assert code == 0, output.err
        return json.loads(output.out)

    return run


def test_a_stress_has_the_error_of_its_impact_in_the_json_and_the_text(compress, book, capsys):
    stressed = book.assign(premium=(book.premium * (1 + book.age / 100)).round(2))[["policy_id", "premium"]]
    stressed[1:].to_csv("lapse.csv", index=False)
    summary = compress("-k 20 --check lapse.csv")
    impact = (stressed.premium - book.premium).to_numpy() * (book.index > 0)
    error = summary["scale_factors"] @ impact[np.array(summary["point_rows"]) - 1] - impact.sum()
    [total] = summary["checks"][0]["totals"]
    assert (total["impact"], total["impact_error"]) == pytest.approx((impact.sum(), error))
    assert total["impact_relative_error"] == pytest.approx(error / impact.sum())
    assert summary["totals"][-1]["impact"] is None
    assert run_command(["compress", "book.csv", "-k", "20", "--check", "lapse.csv"]) == 0
    assert f"{error / impact.sum():+.2%}" in capsys.readouterr().out.split("Errors by scenario")[1].splitlines()[2]


def lines_of(name):
    return Path(name).read_text("utf-8-sig").splitlines()


def test_points_are_the_inputs_lines_plus_a_factor_and_the_summary_agrees(compress, book):
    summary = compress("-k 25 --check stress.csv --out points.csv --map map.csv")
    assert [line.rpartition(",")[0] for line in lines_of("points.csv")] == [
        lines_of("book.csv")[row] for row in (0, *summary["point_rows"])
    ]
    points = pd.read_csv("points.csv", dtype={"policy_id": str})
    assert points.scale_factor.tolist() == pytest.approx(summary["scale_factors"], rel=1e-14)
    assert points.scale_factor @ points.premium == pytest.approx(book.premium.sum())
    cost, swing = summary["checks"][0]["totals"]
    assert cost["estimate"] == pytest.approx(points.scale_factor @ (points.premium * points.age))
    assert (cost["role"], swing["role"], swing["relative_error"]) == ("independent", "implied", None)

    mapped = pd.read_csv("map.csv", dtype={"policy_id": str, "model_point": str})
    assert mapped.policy_id.tolist() == book.policy_id.tolist()
    assert mapped.model_point.tolist() == points.policy_id[mapped.cluster - 1].tolist()
    assert mapped.cluster.value_counts().sort_index().tolist() == summary["sizes"]


def test_the_map_keeps_rows_that_were_left_out_and_needs_no_key(compress, book):
    book.loc[4, "premium"] = np.nan
    book[["age", "premium"]].to_csv("gappy.csv", index=False)
    summary = compress("-k 20 --map map.csv", "gappy.csv")
    mapped = pd.read_csv("map.csv")
    assert mapped.left_out.dropna().to_dict() == {4: "no value in premium"}
    assert set(mapped.model_point_row.dropna()) == set(summary["point_rows"])
    assert (summary["rows_read"], summary["rows_used"], summary["holds"]) == (300, 299, False)


def test_rows_can_come_from_another_file(compress):
    summary = compress("-k 20 --rows-from stress.csv --out points.csv")
    points = pd.read_csv("points.csv")
    assert list(points) == ["policy_id", "cost", "swing", "scale_factor"]
    assert points.policy_id.tolist() == summary["point_rows"]


def test_a_check_that_leaves_its_decimal_mark_open_follows_the_portfolio(compress, book):
    book.to_csv("german.csv", index=False, sep=";", decimal=",")
    book[["policy_id"]].assign(fee="1.250").to_csv("fees.csv", index=False, sep=";")
    assert compress("-k 20 --check fees.csv", "german.csv")["checks"][0]["totals"][0]["actual"] == 300 * 1250


def test_the_readable_summary(capsys):
    options = "compress book.csv -k 30 --segment SEX --factors counts --pick nearest --tolerance 20% --check stress.csv"
    assert run_command(options.split()) == 0
    text = capsys.readouterr().out
    for words in "30 model points for 300 rows in 2 segments", "nearest its cluster's", "of gross", "within ±20%":
        assert words in text


@pytest.mark.parametrize("segments", ["", "--segment sex"])
def test_a_project_brings_everything_back(compress, monkeypatch, tmp_path, segments):
    from stepmeans.analysis.model_points import saved
    from stepmeans.files.export.model_points import assess
    from stepmeans.files.project.project import open_project, read_project

    options = f"-k 30 --totals premium --tolerance 0.5% --check stress.csv {segments}"
    first = compress(f"{options} --save work.stepmeans")
    assert compress(options)["scale_factors"] == first["scale_factors"]
    assert compress("--recipe work.stepmeans")["checks"] == first["checks"]

    (moved := tmp_path / "moved").mkdir()
    for name in "book.csv", "stress.csv", "work.stepmeans":
        Path(name).rename(moved / name)
    monkeypatch.setattr(saved, "choose_points", None)
    work = open_project(read_project(moved / "work.stepmeans"))
    again = json.loads("".join(json_pieces(points_summary(assess(work.fit, work.sources.read)).plain())))
    assert again | {"notes": first["notes"]} == first


def test_next_quarter_keeps_the_settings_but_not_the_old_checks(compress, book):
    compress("-k 30 --segment sex --check stress.csv --save work.stepmeans")
    book.assign(age=book.age + 1).to_csv("next.csv", index=False)
    summary = compress("--recipe work.stepmeans", "next.csv")
    assert (len(summary["segments"]), summary["checks"]) == (2, [])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "number of model points"),
        ("-k 301", "distinct"),
        ("-k 301 --segment sex", "only 300 distinct rows"),
        ("-k 1 --segment sex", "2 segments"),
        ("-k 9 --segment gender", "no column “gender”"),
        ("-k 9 --totals policy_id --as-text policy_id", "300 levels"),
        ("-k 9 --totals age --factors counts", "Drop --totals"),
        ("-k 9 --tolerance 0.5", "its sign: 0.5%"),
        ("-k 9 --tolerance nan%", "from 0% to 100%"),
        ("-k 9 --check absent.csv", "absent.csv"),
        ("-k 9 --check stress.csv --key sex", "“sex” repeats an earlier key"),
        ("-k 9 --check stress.csv --map stress.csv", "input"),
        ("-k 9 --map points.csv", "same file"),
        ("-k 9 --rows-from few.csv --map map.csv --save work.stepmeans", "few.csv lacks"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(capsys, book, options, words):
    book[:5].to_csv("few.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run_command(["compress", "book.csv", "--out", "points.csv", *options.split()]) == 2
    assert words in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_report_carries_the_evidence(compress, qapp, book):
    book.assign(sex=book.sex.replace("F", "<i>F")).to_csv("book.csv", index=False)
    summary = compress("-k 50 --segment sex --check stress.csv --report report.html")
    section = Path("report.html").read_text("utf-8").partition("50 model points for 300 rows in 2 segments")[2]
    cost = summary["checks"][0]["totals"][0]
    figures = f"{cost['actual']:,.0f}", f"{cost['estimate']:,.0f}", f"{max(summary['scale_factors']):.4f}"
    for words in *figures, summary["checks"][0]["sha256"], "&lt;i&gt;F", "proves nothing", "image/png":
        assert words in section


def test_a_map_that_cannot_be_written_leaves_no_points_either(capsys):
    Path("long.csv").write_text(f"remark,paid\n{'x' * 40_000},1.5\nb,2\nc,8\n")
    assert run_command(["compress", "long.csv", "-k", "2", "--out", "points.csv", "--map", "map.xlsx"]) == 2
    assert "too long for a cell" in capsys.readouterr().err
    assert not Path("points.csv").exists()
