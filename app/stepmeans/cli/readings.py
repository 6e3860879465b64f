"""The options that read and judge a Fit: its profile, cross-tab, silhouette and stability."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import typer

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results import judging, traits
from stepmeans.analysis.results.cross_tab import cross_tab
from stepmeans.analysis.results.profile import Figure, Profile, gap_notes
from stepmeans.cli.terminal import print_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.words import fixed, percent

_PREFIXES = {"mean": "Mean ", "total": "Total "}


@dataclass
class Findings:
    """The same figures twice: for the JSON summary, and as tables with their headers."""

    summary: dict[str, Any] = field(default_factory=dict)
    tables: list[tuple[list[str], list[list[str]]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def print(self) -> None:
        for header, rows in self.tables:
            print_table(header, rows)


def _reading(name: str, metavar: str | None, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Reading the clusters")


@dataclass(frozen=True)
class Readings:
    profile: Annotated[bool, _reading("--profile", None, "Add means, totals and each --measure by cluster.")] = False
    cross_tab: Annotated[str | None, _reading("--cross-tab", "COLUMN", "Count the clusters' rows by this.")] = None
    silhouette: Annotated[bool, _reading("--silhouette", None, "Add each cluster's mean silhouette.")] = False
    stability: Annotated[bool, _reading("--stability", None, "Add each cluster's bootstrap stability.")] = False

    def find(self, fit: Fit, progress: Progress) -> Findings:
        findings = Findings()
        if self.profile or fit.recipe.notes.measures:
            _add_profile(findings, fit, self.profile, progress)
        if self.cross_tab:
            _add_cross_tab(findings, fit, self.cross_tab)
        if self.silhouette:
            _add_silhouette(findings, fit, progress)
        if self.stability:
            _add_stability(findings, fit, progress)
        return findings


def _add_profile(findings: Findings, fit: Fit, in_full: bool, progress: Progress) -> None:
    profile = Profile.of_fit(fit)
    figures = profile.sizes() + profile.measures(progress)
    if in_full:
        figures += profile.means(progress) + profile.totals(progress)

    def line(figure: Figure) -> list[str]:
        return [_PREFIXES.get(figure.kind, "") + figure.title, *map(figure.text, range(len(profile.lines)))]

    listed = [{"title": figure.title, "kind": figure.kind, "values": figure.values.tolist()} for figure in figures]
    findings.summary["profile"] = {"lines": profile.lines, "figures": listed}
    findings.tables.append((["Cluster", *profile.lines], [line(figure) for figure in figures]))
    findings.notes += gap_notes(figures)
    if in_full:
        explained = traits.variance_explained(fit).tolist()
        findings.summary["variance_explained"] = explained
        rows = [[name, percent(share)] for name, share in zip(fit.space.names, explained, strict=True)]
        findings.tables.append((["Feature", "Variance explained"], rows))


def _add_cross_tab(findings: Findings, fit: Fit, column: str) -> None:
    table = cross_tab(Profile.of_fit(fit), column)
    counts = table.rows.astype(int)
    findings.summary["cross_tab"] = {
        "lines": table.lines,
        "groups": table.groups,
        "rows": counts.tolist(),
        "adjusted_rand": table.agreement,
    }
    rows = [[group, *(f"{n:,}" for n in line)] for group, line in zip(table.groups, counts.T, strict=True)]
    findings.tables.append(([table.column, *table.lines], rows))
    findings.notes.append(table.verdict)


def _add_silhouette(findings: Findings, fit: Fit, progress: Progress) -> None:
    found = judging.silhouette_of(fit, progress)
    findings.summary["silhouette"] = found and {
        "mean": found.mean,
        "clusters": found.by_cluster.tolist(),
        "exact": found.exact,
    }
    findings.notes.append(found.note if found else "One cluster has no silhouette.")
    if found:
        rows = [[fit.cluster_title(cluster), fixed(width, 3)] for cluster, width in enumerate(found.by_cluster)]
        findings.tables.append((["Cluster", "Silhouette"], [*rows, ["All", fixed(found.mean, 3)]]))


def _add_stability(findings: Findings, fit: Fit, progress: Progress) -> None:
    found = judging.stability_of(fit, progress)
    findings.summary["stability"] = found.jaccard.tolist()
    rows = [
        [fit.cluster_title(cluster), fixed(found.jaccard[cluster], 2), verdict]
        for cluster, verdict in enumerate(found.verdicts)
    ]
    findings.tables.append((["Cluster", "Stability", "Verdict"], rows))
    findings.notes.append(found.note)
