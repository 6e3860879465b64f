"""The figures that docs/tutorial.md quotes are those that its steps give."""

from pathlib import Path

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def test_the_tutorials_figures(sample):
    sample.choose(sample.named("Row weight"), "exposure")
    sample.settle()
    scores = sample.workbench.tabs.show_tab("Choose k")
    sample.click(scores.score_button)
    sample.settle()
    assert scores.headline.text() == "Suggested: k = 4"
    _, _, four, five, *_ = scores.scores.scoring.scores
    for quoted in f"silhouette, {four.silhouette:.2f}", f"{four.share_explained:.1%}", f"{five.share_explained:.1%}":
        assert quoted in TUTORIAL
    assert 0.6 <= five.stability < 0.75

    page = sample.workbench.tabs.show_tab("Clusters").page("Profile")
    sample.settle()
    for box, text in (page.order, "claims / exposure"), (page.kind, "Ratios"):
        sample.choose(box, text)
        sample.settle()
    cells = sample.cells(page.summary)
    columns = [cells[title] for title in ("Cluster", "Rows", "Share", "claims / exposure", "Relativity")]
    for line in list(zip(*columns, sample.cells(page.columns)["claim_amount / premium"], strict=True))[:4]:
        assert f"| {' | '.join(line)} |" in TUTORIAL
