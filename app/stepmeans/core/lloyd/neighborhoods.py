"""With many clusters in many dimensions, a row keeps one bound for each neighborhood of centroids.

Some centroid always moves far, so a single bound is soon used up, and no box rules out much there. A neighborhood's
bound falls only by the largest move within it, and a row is screened only against the neighborhoods whose bound has
reached its own distance (after Ding and others, 2015).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels, Singles
from stepmeans.core.lloyd.locality import MANY, arranged
from stepmeans.core.lloyd.nearest import EPSILON, TILE, Screen, exact_nearest, load_tile, screen_tile
from stepmeans.core.lloyd.points import Points, prepare
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import called, inlined

_LEAST_SIZE = 32
_FEWEST, _MOST, _MOST_BOUNDS = 8, 64, 2**25
"""Neighborhoods, and the bounds of all rows together."""
_CROWD = 48
_LINE, _SINGLES = 8, lanes.SINGLES
_NO_CLUSTER = 2**32 - 1
_DOWN = 1 - 8 * EPSILON


class Neighborhoods(NamedTuple):
    """Distances are in the screen's units."""

    members: NDArray[np.uint32]
    """(m, size) the centroids of each. The last is filled up with k, which is infinitely far."""
    homes: Indices
    """(k,) the neighborhood of each centroid."""
    travel: Floats
    """(k,) how far each centroid has moved in all."""
    drift: Floats
    """(m,) the sum of each neighborhood's largest moves."""
    bounds: Singles
    """(m, n and some padding) the drift then, plus a lower bound on the distance to any member but the row's own."""
    reaches: Floats
    """(n,) a row's distance to its own centroid, less that centroid's travel then."""


class Block(NamedTuple):
    """One thread's notes on a block of rows, by their place in it."""

    distances: Singles
    """To the nearest centroid so far, or an upper bound on that."""
    floors: Singles
    """A lower bound on the distance to the others."""
    waiting: NDArray[np.uint32]
    """The places of the rows that are due for one neighborhood."""


def make_neighborhoods(points: Points, centroids: Floats) -> Neighborhoods | None:
    """None where there are few clusters, or so few dimensions that boxes serve better."""
    n, k = len(points.values), len(centroids)
    if k < MANY:
        return None
    near = np.clip(centroids - points.origin, -points.extent, points.extent) * points.multipliers
    if not _is_crowded(near):
        return None
    size = max(_LEAST_SIZE, 4 * -(-k // (4 * min(_MOST, max(_FEWEST, _MOST_BOUNDS // n)))))
    order, count = arranged(prepare(near / np.abs(near).max()))[1], -(-k // size)
    members, homes = np.full(count * size, k, np.uint32), np.empty(k, np.int64)
    members[:k], homes[order] = order, np.arange(k) // size
    bounds = np.full((count, n + 64), -np.inf, np.float32)
    return Neighborhoods(members.reshape(count, size), homes, np.zeros(k), np.zeros(count), bounds, np.zeros(n))


def _is_crowded(centroids: Floats) -> bool:
    """Doubling a distance takes in about 2^d times as many centroids, where they really spread in d dimensions."""
    squares = np.sort([np.square(centroids - one).sum(axis=1) for one in centroids[:: len(centroids) // 16]])
    return bool(np.median((squares < 4 * squares[:, 2:3]).sum(axis=1)) >= _CROWD)


def make_block(size: int) -> Block:
    distances, floors = np.zeros((2, size + 64), np.float32)
    return Block(distances, floors, np.zeros(size + 64, np.uint32))


@inlined
def follow(around: Neighborhoods, moves: Floats) -> None:
    """Take in an update step."""
    for home in range(len(around.drift)):
        longest = 0.0
        for member in range(around.members.shape[1]):
            cluster = around.members[home, member]
            if cluster < len(moves):
                around.travel[cluster] += moves[cluster]
                longest = moves[cluster] if moves[cluster] > longest else longest
        around.drift[home] += longest


@called
def find_movers(
    points: Points,
    centroids: Floats,
    labels: Labels,
    around: Neighborhoods,
    block: Block,
    screen: Screen,
    span: tuple[int, int],
    rows: NDArray[np.uint32],
    starts: Indices,
    targets: NDArray[np.uint32],
) -> tuple[int, int, int]:
    """List the rows of this span that change cluster. Return their count, the ties, and the work in rows screened."""
    start, size, (distances, floors, _) = span[0], span[1] - span[0], block
    for home in range(len(around.drift)):
        limit, at = _limit(around, home), home * around.bounds.shape[1] + start
        for first in range(0, size, TILE):
            bounds = lanes.load(around.bounds, at + first, TILE) - lanes.repeat(limit, TILE)
            floor = lanes.load(floors, first, TILE) if home else bounds
            lanes.store(floors, first, lanes.where_less(bounds, floor, bounds, floor))

    count = np.uint64(0)
    for place in range(np.uint64(size)):
        own, reach = labels[np.uint64(start) + place], around.reaches[np.uint64(start) + place]
        distances[place] = reach + around.travel[np.uint32(own)] * (1 + EPSILON) if own >= 0 else np.inf
        rows[count], targets[place] = place, own
        count += np.uint64(not floors[place] > distances[place])
    for i in range(count):
        due = rows[i]
        floors[due] = np.inf
        if targets[due] != _NO_CLUSTER:
            distances[due] = _distance(points.rough, screen, start + due, np.int64(targets[due]))

    screened = 0
    for home in range(len(around.drift) if count else 0):
        screened += _visit(points, around, block, screen, home, span, starts, targets)

    moving, ties = np.uint64(0), 0
    for i in range(count):
        due = rows[i]
        row, cluster = np.uint64(start) + due, targets[due]
        if not floors[due] > distances[due]:
            winner, tie = exact_nearest(points, np.int64(row), centroids)
            cluster, ties = np.uint32(winner), ties + tie
            for home in range(len(around.drift)):
                around.bounds[home, row] = -np.inf
        around.reaches[row] = distances[due] - around.travel[cluster]
        rows[moving], targets[moving] = row, cluster
        moving += np.uint64(cluster != labels[row])
    return np.int64(moving), ties, screened // len(around.drift)  # type: ignore[return-value]


@inlined
def _visit(
    points: Points,
    around: Neighborhoods,
    block: Block,
    screen: Screen,
    home: int,
    span: tuple[int, int],
    starts: Indices,
    targets: NDArray[np.uint32],
) -> int:
    """Screen the rows that are due for this neighborhood, renew their bounds, and return how many they were."""
    p, start, tile, (distances, floors, waiting) = len(screen.factors), span[0], screen.tile, block
    count = _list_due(around, block, home, span, starts, p)
    first_pick, members = len(screen.centroids), around.members.shape[1]
    for member in range(members):
        screen.picks[np.uint64(first_pick + member)] = around.members[home, member]
    bounds, drift = around.bounds[np.uint64(home)], np.float32(around.drift[home])
    for first in range(0, count, TILE):
        load_tile(points.rough, screen, starts, first)
        screen_tile(screen, np.int64(first_pick), first_pick + members)
        for i in range(lanes.lesser(TILE, count - first)):
            at, nearest, least = waiting[np.uint64(first + i)], lanes.bits_of(tile[i]), tile[2 * TILE + i]
            row, own, bound, second = np.uint64(start) + at, targets[at], tile[3 * TILE + i], tile[TILE + i] + least
            if (least < distances[at]) & (nearest != own):
                if own != _NO_CLUSTER:  # The centroid that lost now counts among its neighborhood.
                    lost = distances[at] * np.float32(1 - (p + 32) * EPSILON) - (least - bound)
                    other = np.uint64(around.homes[own])
                    stored, before = (lost + around.drift[other]) * _DOWN, around.bounds[other, row]
                    around.bounds[other, row] = stored if stored < before else before
                    floors[at] = lost if lost < floors[at] else floors[at]
                own, targets[at], distances[at] = nearest, nearest, least
            bound = second if nearest == own else bound
            bounds[row] = (bound + drift) * np.float32(_DOWN)
            floors[at] = bound if bound < floors[at] else floors[at]
    return count


@inlined
def _list_due(around: Neighborhoods, block: Block, home: int, span: tuple[int, int], starts: Indices, p: int) -> int:
    """List the rows whose bound for this neighborhood has reached their own distance."""
    start, size, count = span[0], span[1] - span[0], 0
    bounds, limit = around.bounds[np.uint64(home)], lanes.repeat(_limit(around, home), _SINGLES)
    for first in range(0, size, 64):
        safe, beyond = np.uint64(0), np.uint64(64 - lanes.lesser(64, size - first))
        for part in range(0, 64, _SINGLES):
            lower = lanes.load(bounds, start + first + part, _SINGLES) - limit
            upper = lanes.load(block.distances, first + part, _SINGLES)
            safe |= np.uint64(lanes.less_bits(upper, lower)) << np.uint64(part)
        due = ~safe << beyond >> beyond
        while due:
            place = first + np.int64(lanes.lowest_bit(due))
            block.waiting[np.uint64(count)], starts[np.uint64(count)] = place, (start + place) * p
            due &= due - np.uint64(1)
            count += 1
    for i in range(TILE):
        starts[np.uint64(count + i)] = start * p
    return count


@inlined
def _limit(around: Neighborhoods, home: int) -> float:
    """The drift, rounded up."""
    return np.float32(around.drift[np.uint64(home)] * (1 + 4 * EPSILON))  # type: ignore[return-value]


@inlined
def _distance(rough: Singles, screen: Screen, row: int, cluster: int) -> float:
    p = len(screen.factors)
    total = zero = lanes.repeat(np.float32(0), _LINE)
    for j in range(0, p, _LINE):
        values = lanes.load_first(rough, row * p + j, p - j, zero) * lanes.load_first(screen.factors, j, p - j, zero)
        difference = values - lanes.load_first(screen.centroids, cluster * p + j, p - j, zero)
        total = lanes.multiply_add(difference, difference, total)
    return np.sqrt(lanes.total(total))
