"""The sections on what came out: the clusters, the map, the components and the run."""

from statistics import median

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.projection import make_projection
from stepmeans.analysis.results.narration import describe_outcome
from stepmeans.analysis.results.profile import Figure, Profile, gap_notes
from stepmeans.analysis.results.traits import share_explained, standardized_centroids, variance_explained
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts.search import near_the_best
from stepmeans.data.words import count, listed, number, percent
from stepmeans.plots import heat_map
from stepmeans.plots.objective_chart import ObjectiveChart
from stepmeans.plots.palette import LIGHT
from stepmeans.plots.scree import ScreePlot
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Picture, Section, TableBlock
from stepmeans.report.pictures import Studio
from stepmeans.report.tables import cluster_table, cut_short, figure_column

_MOST_COMPONENTS = 6
_MOST_LOADINGS = 40
_MOST_PICTURED = 28
_NOTABLE = 0.5
"""Standard deviations from the mean at which a centroid is called high or low."""


def summary_section(fit: Fit, profile: Profile, studio: Studio) -> Section:
    notes, projection = fit.recipe.notes, make_projection(fit)
    names = [feature.name for feature in fit.space.features if feature.multiplier]
    result = (
        f"{len(fit.rows):,} of {count(fit.table.data_row_count, 'row')} were grouped into {count(fit.k, 'cluster')} "
        f"on {listed(names, 8)}. The clusters account for {percent(share_explained(fit))} of the variance of the "
        f"multiplied features{' in the fitted rows' * bool(fit.recipe.holdout)}. {describe_outcome(fit)}."
    )
    traits = [*_traits(fit), *[""] * (len(profile.lines) - fit.k)]
    sizes = [*map(figure_column, profile.sizes()), ("Stands out by", traits)]
    share = f"The share is of {profile.row_weight}. " if profile.row_weight else ""
    caption = f"{share}High and low mean half a standard deviation or more from the mean."
    seen = "The outlined discs are the centroids."
    if projection.shows_components:
        seen += (
            f" These two components show {percent(projection.components.shares[:2].sum(), 0)} of the variance, so "
            "clusters that overlap here may lie apart in the other directions."
        )
    return Section(
        "Summary",
        [
            Facts(
                [
                    ("Purpose", notes.purpose or "Not stated"),
                    ("Author", notes.author or "Not stated"),
                    ("Result", result),
                ]
            ),
            cluster_table(profile.lines, fit, sizes, f"The clusters. {caption}", words=True),
            Picture(studio.map(fit), f"The map: every clustered row, colored by cluster. {seen}"),
        ],
    )


def profile_section(fit: Fit, profile: Profile, studio: Studio, progress: Progress) -> Section:
    measures, means = profile.measures(progress), profile.means(progress)
    by = f", weighted by {profile.row_weight}" if profile.row_weight else ""
    both = "Measures and means cover the held-out rows too. The centroids rest on the fitted rows alone."
    blocks: list[Block] = [Paragraph(both)] if fit.recipe.holdout else []
    blocks.append(_traits_block(fit, studio))
    for figures, caption in (
        (measures, "Measures. A ratio divides one sum by the other; its relativity is against all rows."),
        (means, f"Means in the data's own units, before any transform{by}."),
    ):
        if figures:
            blocks.append(cluster_table(profile.lines, fit, list(map(figure_column, figures)), caption))
    centroids, is_level = [], fit.space.per_coordinate([feature.levels is not None for feature in fit.space.features])
    for name, values, level in zip(fit.space.coordinate_labels, fit.centroids().T, is_level, strict=True):
        centroids.append(
            figure_column(Figure(name, "share", values.round(12) + 0.0) if level else Figure(name, "mean", values))
        )
    caption = "Centroids, after transforms." + " A level's figure is its share." * bool(is_level.any())
    blocks.append(cluster_table(profile.lines[: fit.k], fit, centroids, caption))
    if notes := gap_notes([*measures, *means]):
        blocks.append(Bullets(notes))
    return Section("Profiles", blocks)


def components_section(fit: Fit, studio: Studio) -> Section:
    components = fit.components
    shown = min(_MOST_COMPONENTS, len(components.variances))
    used = [place for place, multiplier in enumerate(components.multipliers) if multiplier]
    labels, caption = fit.space.coordinate_labels, "Loadings." + cut_short(shown, len(used), "components")
    if len(used) > _MOST_LOADINGS:
        used = sorted(sorted(used, key=lambda place: -abs(components.loadings[:shown, place]).max())[:_MOST_LOADINGS])
        caption += f" Only the {_MOST_LOADINGS} coordinates with the largest loadings are listed."
    lines = [[labels[place], *(f"{value:z.3f}" for value in components.loadings[:shown, place])] for place in used]
    lines.append(["Share of variance", *map(percent, components.shares[:shown])])

    def scree() -> ScreePlot:
        plot = ScreePlot(LIGHT)
        plot.show_components(components)
        return plot

    return Section(
        "Principal components",
        [
            Paragraph("The components are those of the multiplied features. They serve the map, not the distances."),
            Picture(studio.picture(scree, 220), "Each component's share of the variance, and the running total."),
            TableBlock(["Coordinate", *(f"PC{n + 1}" for n in range(shown))], lines, caption, total=True),
        ],
    )


def run_section(fit: Fit, studio: Studio) -> Section:
    run = fit.run
    facts = [
        ("Outcome", describe_outcome(fit)),
        ("Objective", number(run.objective, 8)),
        ("Within-cluster variation", f"{number(2 * run.objective, 8)} (the pairwise form, twice the objective)"),
    ]
    if len(fit.restarts) > 1:
        ends = sorted(restart.objective for restart in fit.restarts)
        best = near_the_best(fit.restarts)
        excess = f", {percent(ends[-1] / ends[0] - 1, 2)} above the lowest" if 0 < ends[0] < ends[-1] else ""
        spread = f"Lowest {number(ends[0], 8)}; median {number(median(ends), 8)}; highest {number(ends[-1], 8)}{excess}"
        near = f"{best:,} of {count(len(ends), 'start')}, within 0.01%"
        facts += [("Restart spread", spread), ("Reached the lowest", near)]
    else:
        facts.append(("Restart spread", "There was only one start"))

    def chart() -> ObjectiveChart:
        plot = ObjectiveChart(LIGHT)
        plot.show_run(run, run.step_count - 1)
        plot.set_titles("Step", "Objective")
        return plot

    blocks: list[Block] = [Facts(facts), *map(Paragraph, fit.search_notes)]
    return Section(
        "Convergence",
        [*blocks, Picture(studio.picture(chart, 200), "The objective after each assign and update step.")],
    )


def _traits_block(fit: Fit, studio: Studio) -> Block:
    """The heat map where it fits on a page."""
    centroids, explained = standardized_centroids(fit), variance_explained(fit)
    if centroids.shape[1] > _MOST_PICTURED:
        lines = [[name, percent(share)] for name, share in zip(fit.space.names, explained, strict=True)]
        return TableBlock(
            ["Feature", "Explained"], lines, "How much of each feature's variance lies between the clusters."
        )

    def plot() -> heat_map.HeatMap:
        drawn = heat_map.HeatMap(LIGHT)
        drawn.show_centroids(fit, centroids, explained)
        return drawn

    return Picture(studio.picture(plot, 30 * (centroids.shape[1] + 1) + 14), heat_map.CAPTION)


def _traits(fit: Fit) -> list[str]:
    """For each cluster, the few features on which its centroid lies farthest from the mean."""
    traits, shares, usual = [], fit.centroids(), fit.space.centers
    features = [(f, block) for f, block in zip(fit.space.features, fit.space.blocks, strict=True) if f.multiplier]
    for cluster, centroid in enumerate(standardized_centroids(fit)):
        found = []
        for feature, block in features:
            place = block.start + int(centroid[block].argmax())
            if feature.levels is None:
                found.append((abs(centroid[place]), f"{'high' if centroid[place] > 0 else 'low'} {feature.name}"))
            elif shares[cluster, place] > max(0.5, usual[place]):
                found.append((centroid[place], feature.coordinate_names[place - block.start]))
        notable = [words for size, words in sorted(found, key=lambda pair: -pair[0])[:3] if size >= _NOTABLE]
        traits.append(", ".join(notable) or "near the mean")
    return traits
