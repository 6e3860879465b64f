import html
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.results.result_table import text_table
from stepmeans.analysis.validation.choosing_k import score_range
from stepmeans.core.runtime.progress import QUIET
from stepmeans.data.status import RowCode
from stepmeans.data.steps.formula import Formula
from stepmeans.files.project.project import Work
from stepmeans.files.read.tables import read_pasted
from stepmeans.library.study import fit_recipe, open_study
from stepmeans.report.blocks import Paragraph, Report, Section
from stepmeans.report.formats import report_files
from stepmeans.report.pdf import pdf_report
from tests.portfolios import portfolio, varied_fit, varied_recipe, write_rows
from tests.tables import fit_table

needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
MARKUP = "<script>alert(1)</script>{{ 7 * 7 }}"


def page_text(content):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", content.decode(), flags=re.S)).split())


def pdf_text(content):
    return subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=content, capture_output=True, check=True
    ).stdout.decode()


def page_of(fit, **extras):
    return next(report_files([Path("a.html")], replace(Work.of(fit), **extras)))[1]


def test_the_report_holds_what_a_reviewer_needs(qapp, tmp_path):
    recipe = varied_recipe(0, 3).but(holdout=0.3).with_feature("age", multiplier=1.75, fill="none", reason=MARKUP)
    recipe = recipe.with_feature("Sum insured", log=True).but(
        purpose="Monitoring", author=MARKUP, cluster_names=(MARKUP,), measures=(Measure("claims", "exposure"),)
    )
    fit = fit_table(portfolio(tmp_path / "a.csv"), recipe)
    *_, scoring = score_range(fit.table, recipe, range(2, 4))
    content = page_of(fit, baseline=fit_table(fit.table, recipe.with_k(2)), scoring=scoring)
    text, gaps = page_text(content), fit.prepared.status.left_out()[RowCode.GAP, "age"]
    for words in (
        "Purpose Monitoring",
        f"Author {MARKUP}",
        fit.table.sha256,
        f"Left out: no value in age {gaps} ",
        "age 1.75 3.0625",
        "(percentile 95); natural log",
        "Seed 0",
        "Restart spread Lowest",
        "claims / exposure",
        "Component Variance Share",
        "Separation and stability",
        "Comes back",
        "with the one used in bold",
        "Adjusted Rand",
        "compliance with no actuarial standard",
    ):
        assert words in text
    assert b"<script" not in content and str(tmp_path).encode() not in content
    assert set(re.findall(rb'(?:src|href)="(#|data:image/png|.)', content)) == {b"#", b"data:image/png"}
    assert "Only the objective was worked out" in page_text(
        page_of(fit_table(fit.table, recipe.but(seed=1)), scoring=scoring)
    )
    renumbered = fit_table(fit.table, recipe.but(order_by=Measure("claims", "exposure")))
    assert "with the one used in bold" in page_text(page_of(renumbered, scoring=scoring))
    text = page_text(page_of(fit_table(fit.table, recipe.but(restart=1)), scoring=scoring))
    assert "chosen by hand" in text and "in bold" not in text


@pytest.mark.parametrize(
    ("text", "k"), [("x\ty\n1\t2\n", 1), ("x\ty\n1\t2\n3\t2\n", 2), ("x\ty\n1\ta\n3\tb\n9\tb\n", 2)]
)
def test_the_smallest_fits_have_a_report(qapp, text, k):
    fit = fit_table(read_pasted(text), Recipe((Feature("x"), Feature("y")), k=k, holdout=0.3 * ("a" in text)))
    page, pdf = (content for _, content in report_files([Path("a.html"), Path("a.pdf")], Work.of(fit)))
    assert not re.search(r"\b(nan|inf|None%)\b", page_text(page)) and pdf.startswith(b"%PDF")


def test_one_cluster_explains_exactly_nothing(qapp, tmp_path):
    recipe = Recipe((Feature("age"), Feature("Sum insured")), k=1, row_weight="exposure")
    text = page_text(page_of(fit_table(portfolio(tmp_path / "a.csv"), recipe)))
    assert "account for 0.0% of the variance" in text
    assert "weighted by exposure (v), and n − 1 becomes Σv − Σv² / Σv" in text


def test_a_holdout_says_what_it_leaves_unlisted_and_what_is_no_test(qapp):
    names = [f"x{column}" for column in range(32)]
    rows = np.random.default_rng(0).uniform(1, 9, (40, 32)).astype(str).tolist()
    recipe = Recipe((Feature("r"),), k=2, holdout=0.3, formulas=(Formula.ratio("r", "x0", "x1"),))
    table = read_pasted("\n".join(map("\t".join, [names, *rows])))
    text = page_text(page_of(fit_table(table, recipe.but(measures=(Measure("x0", "x1"),)))))
    assert re.search(r"x0 / x1 [^A-Z]* No test: it restates a feature", text) and "Holdout 30.0%" in text


@needs_pdftotext
def test_a_hash_is_copied_out_of_a_pdf_as_written(qapp):
    assert "0aff1 file" in pdf_text(pdf_report(Report("Title", "", [Section("Data", [Paragraph("0aff1 file")])])))


def test_a_large_k_is_cut_short_and_says_so(qapp, tmp_path):
    assert "the first 50 of 25" in page_text(page_of(varied_fit(tmp_path, 2, k=250, size=600)))


@needs_pdftotext
def test_a_pdf_loses_no_cell_of_a_long_and_wide_table(qapp):
    header = ["Name", *(f"Title{column}" for column in range(25))]
    rows = [[f"<b>row{row}</b>", *(f"{row}x{column}y" for column in range(25))] for row in range(90)]
    prose = [f"word{number}" for number in range(3000)]
    blocks = [
        text_table("", header, rows),
        text_table("", ["Reason"], [[" ".join(prose[:2000])]]),
        Paragraph(" ".join(prose[2000:])),
    ]
    text = pdf_text(pdf_report(Report("Title", "Subtitle", [Section("Section", blocks)])))
    assert {*header, *prose, *(cell for row in rows for cell in row)} <= set(text.split())
    assert all("Name" in page for page in text.split("\f") if "<b>row" in page)


@needs_pdftotext
def test_a_report_needs_no_display(tmp_path):
    write_rows(tmp_path / "a.csv", ["loss", "age"], [(0.5, 30), (2, 41), (8, 35), (10, 62)])
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, Path(__file__).parents[2] / "main.py", "fit", "a.csv", "-k", "2", "--report", "a.pdf"]
    done = subprocess.run([*command, "--author", "Pricing team"], cwd=tmp_path, env=bare, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Pricing team" in pdf_text((tmp_path / "a.pdf").read_bytes())


def test_it_opens_with_the_verdict_on_noise_and_has_the_elbow_and_the_mix(qapp, tmp_path):
    random = np.random.default_rng(0)
    rows = [[*random.normal(size=8).round(2), random.choice(["north", "south"])] for _ in range(150)]
    study = open_study(write_rows(tmp_path / "noise.csv", [*"abcdefgh", "zone"], rows), {}, QUIET)
    work = Work(study.sources, study.recipe, fit_recipe(study.sources, study.recipe))
    text = page_text(next(report_files([tmp_path / "a.html"], work))[1])
    assert text.index("The data show no clear groups") < text.index("Stands out by") < text.index("The mix of zone")
    assert "Look for an elbow" in text
