"""The figures that docs/tutorial.md quotes are those that its steps give."""

from pathlib import Path

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def test_the_tutorials_figures(sample):
    scores = sample.section("Validate", "k")
    assert scores.headline.text() == "Suggested: k = 4"
    _, _, _, four, five, *_ = scores.scores.scoring.scores
    for quoted in f"silhouette, {four.silhouette:.2f}", f"{four.share_explained:.1%}", f"{five.share_explained:.1%}":
        assert quoted in TUTORIAL

    outcomes = sample.workbench.tabs.show_tab("Clusters").outcomes
    sample.settle()
    sample.choose(sample.section("Clusters", "profile").order, "claims / exposure")
    sample.settle()
    cells = sample.cells(outcomes.answer.table)
    columns = [
        cells[title] for title in ("Cluster", "Exposure", "Frequency", "Relativity", "Low", "High", "Loss ratio")
    ]
    for line in list(zip(*columns, strict=True))[:4]:
        assert f"| {' | '.join(line)} |" in TUTORIAL
