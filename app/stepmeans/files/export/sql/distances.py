"""The nearest centroid, in SQL. The arithmetic is that of `analysis.fit.space`, in its order."""

from collections.abc import Callable, Sequence

import numpy as np

from stepmeans.analysis.fit.preparation import _LARGEST_COORDINATE
from stepmeans.analysis.fit.rule import Rule
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.arrays import Floats
from stepmeans.core.lloyd.candidates import Candidates
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.data.expression import Reference
from stepmeans.files.export.sql.columns import Columns
from stepmeans.files.export.sql.formulas import translated
from stepmeans.files.export.sql.literals import double
from stepmeans.files.export.sql.writer import NULL, Sql

Terms = Callable[[Floats], list[Sql]]
"""From a feature's coordinates of one centroid to its terms of the squared distance."""
Contest = tuple[Sql | None, list[int]]
"""Which rows compete for which clusters, in the order in which those win ties."""


def nearest_cluster(rule: Rule, columns: Columns, unusable: list[Sql]) -> Sql:
    """A row for which any of `unusable` holds gets NULL."""
    writer, features = columns.writer, []
    for feature, block in zip(rule.space.features, rule.space.blocks, strict=True):
        if feature.multiplier:
            terms, lacking = (_number if feature.levels is None else _category)(feature, columns)
            features.append((terms, block))
            unusable = [*unusable, *lacking]
    if rule.weight_gaps:
        unusable = [*unusable, writer.filled("{} IS NULL", columns.read(Reference(rule.weight_gaps)))]
    distances = []
    for centroid in rule.centroids:
        distances.append(writer.total([term for terms, block in features for term in terms(centroid[block])]))
        writer.require_room(2 * rule.k * len(distances[0].text))
    contests, within = _contests(rule, columns), double(writer, 1 + ROUNDING)

    def in_each_contest(result: Callable[[list[int]], Sql]) -> Sql:
        branches = [(test, result(clusters)) for test, clusters in contests]
        return writer.case([*((test, NULL) for test in unusable), *branches], "\n  ")

    def margin(clusters: Sequence[int]) -> Sql:
        return writer.filled("{} * {}", within, writer.least([distances[cluster] for cluster in clusters]), depth=0)

    def by_halves(clusters: list[int]) -> Sql:
        """With no name for the least distance, halving writes each distance log k times instead of k."""
        branches: list[tuple[Sql | None, Sql]] = []
        while len(clusters) > 1:
            first, clusters = clusters[: len(clusters) // 2], clusters[len(clusters) // 2 :]
            least = writer.least([distances[cluster] for cluster in first])
            branches.append((writer.filled("{}\n    <= {}", least, margin(clusters), depth=0), by_halves(first)))
        return writer.case([*branches, (None, Sql(str(clusters[0] + 1)))], "\n  ")

    if writer.room is not None:
        return in_each_contest(by_halves)
    tied = writer.named(in_each_contest(margin))
    tests = [writer.filled("{} <= {}", distance, tied) for distance in distances]
    return in_each_contest(lambda clusters: writer.case([(tests[c], Sql(str(c + 1))) for c in clusters], "\n  "))


def _contests(rule: Rule, columns: Columns) -> list[Contest]:
    order = Candidates(rule.precedence).clusters(rule.k).tolist()
    if not (segments := rule.segments):
        return [(None, order)]
    tests = []
    for name, levels in zip(segments.columns, zip(*segments.values, strict=True), strict=True):
        distinct = list(dict.fromkeys(levels))
        by_level = dict(zip(distinct, columns.tests(name, [[level] for level in distinct]), strict=True))
        tests.append([by_level[level] for level in levels])
    clusters: dict[int, list[int]] = {}
    for cluster in order:
        clusters.setdefault(segments.of_clusters[cluster], []).append(cluster)
    return [(columns.writer.joined(" AND ", [own[at] for own in tests]), clusters[at]) for at in sorted(clusters)]


def _number(feature: FittedFeature, columns: Columns) -> tuple[Terms, list[Sql]]:
    """Also return the conditions under which a row has no usable value."""
    writer, coordinates = columns.writer, []
    for expression, center in zip(feature.expressions, feature.centers, strict=True):
        own, scale = translated(writer, expression, columns.read), double(writer, feature.spread)
        sql = "({} - {}) / {}" if feature.spread else "({} - {}) * {}"
        coordinates.append(writer.named(writer.filled(sql, own, double(writer, center), scale)))
    multiplier, limit = double(writer, feature.multiplier), _LARGEST_COORDINATE / max(feature.multiplier, 1.0)
    square = "POWER({} - {}, 2)" if feature.multiplier == 1 else "POWER(({} - {}) * {}, 2)"

    def terms(centroid: Floats) -> list[Sql]:
        pairs = zip(coordinates, centroid.tolist(), strict=True)
        return [writer.filled(square, z, double(writer, value), multiplier) for z, value in pairs]

    return terms, [writer.filled("{0} IS NULL OR ABS({0}) > {1}", z, double(writer, limit)) for z in coordinates]


def _category(feature: FittedFeature, columns: Columns) -> tuple[Terms, list[Sql]]:
    """Each level, and last an unseen one, has a fixed distance from each centroid."""
    writer, levels = columns.writer, feature.levels or ()
    tests = columns.tests(feature.name, [[level] for level in dict.fromkeys((*levels, ""))])
    z = np.empty((len(levels) + 1, len(levels)))
    feature.standardize(np.arange(len(levels) + 1, dtype=np.int32), z)

    def terms(centroid: Floats) -> list[Sql]:
        squares = [double(writer, square) for square in np.square((z - centroid) * feature.multiplier).sum(axis=1)]
        return [writer.case(list(zip([*tests[: len(levels)], None], squares, strict=True)))]

    return terms, tests[len(levels) :]
