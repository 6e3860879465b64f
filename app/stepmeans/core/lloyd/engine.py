"""The assign and update steps of Lloyd's algorithm, as kernels over one mutable State.

Bounds (after Hamerly, 2010). When a row is looked at, it keeps the gap between its two nearest centroids. An update
can close that gap by no more than its own centroid's move plus the largest other move; `drift` adds these up per
cluster, and the row is skipped until the drift has used up its gap.

Sums. A cluster's sum changes only by the rows that come and go. Each term is split in two on a fixed grid: the coarse
parts add up without any rounding, and the fine parts are so small that theirs is far below one float64 step.

Stripes. Rows are cut into stripes with their own sums, by the size of the job alone. Threads share out the stripes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels, Mask, Singles
from stepmeans.core.lloyd.locality import MANY, aim_sieve, make_sieve, sift
from stepmeans.core.lloyd.nearest import (
    EPSILON,
    TILE,
    Screen,
    aim_screen,
    exact_nearest,
    load_tile,
    make_screen,
    screen_tile,
)
from stepmeans.core.lloyd.neighborhoods import Block, Neighborhoods, find_movers, follow, make_block
from stepmeans.core.lloyd.points import Points, weight_of
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import called, inlined, lean_kernel

_BLOCK = 4096  # Rows scanned at a time, so that the lists of those to look at stay in the cache.
_WIDE = 8  # float64 lanes where their number decides the rounding, so the same on every processor.
_DOUBLES = lanes.SINGLES // 2
_FEW = lanes.SINGLES  # So many clusters' limits fit in one vector.
MOVED, TIES, LOOKED_AT = range(3)
ROWS, WEIGHTY, TOUCHED = range(3)


class State(NamedTuple):
    centroids: Floats
    """(k, p)"""
    labels: Labels
    """(n,) -1 before the first assign step."""
    settled: NDArray[np.uint16]
    """(n,) the assign step, from 0, in which a row last changed cluster."""
    clock: Indices
    """(1,) how many assign steps have been recorded."""
    keys: Singles
    """(n,) the drift at which a row must be looked at again."""
    drift: Floats
    """(k,) in the screen's units."""
    moves: Floats
    """(k,) those of the last update."""
    around: Neighborhoods | None
    """Where there are any, their bounds stand in for `keys` and `drift`."""
    grid: Floats
    """(width,), which is p + 1 rounded up to whole vectors. Adding and subtracting it leaves a term's coarse part."""
    sums: Floats
    """(stripes, k, 2, width) coarse and fine sums of weighted values, then of the row weights."""
    counts: Indices
    """(stripes × k, 3) ROWS, those that are WEIGHTY (above zero), and whether TOUCHED since the last update."""
    tallies: Indices
    """(stripes, 3) MOVED, TIES and LOOKED_AT in the last assign step."""
    gains: Floats
    """(stripes,) by how much the last assign step lowered the objective."""


class Log(NamedTuple):
    """What happened in each of up to t iterations."""

    centroids: Floats
    """(t, k, p) those that the assign step used."""
    sizes: Indices
    """(t, k)"""
    tallies: Indices
    """(t, 3)"""
    gains: Floats
    """(t, 2) the fall of the objective in the assign step, and in the update step after it."""


class Desk(NamedTuple):
    """One thread's working space."""

    screen: Screen
    sieve: Singles | None
    """Where the rows are in an order that keeps neighbors together. Without one, less has to be compiled."""
    block: Block | None
    limits: Singles
    """(k,) or one whole vector: the drifts, rounded up."""
    rows: NDArray[np.uint32]
    """Those of a block that are due, and then those that move."""
    starts: Indices
    """Where each of those begins in `Points.rough`."""
    targets: NDArray[np.uint32]


def make_state(points: Points, centroids: Floats, around: Neighborhoods | None) -> State:
    (n, p), k = points.values.shape, len(centroids)
    stripes = max(1, min(n // max(_BLOCK, 4 * k), 32 + n // 250_000))
    stripes -= stripes % 2 if stripes > 1 else 0
    heaviest = points.row_weights.max() if len(points.row_weights) else 1.0
    bound = np.ones((p // _DOUBLES + 1) * _DOUBLES)
    bound[:p] = np.abs(points.origin) + points.extent
    return State(
        centroids.copy(),
        np.full(n, -1, np.int32),
        np.zeros(n, np.uint16),
        np.zeros(1, np.int64),
        np.full(n, -np.inf, np.float32),
        np.zeros(k),
        np.zeros(k),
        around,
        np.ldexp(1.5, np.frexp(bound * (4.0 * n * heaviest))[1]),
        np.zeros((stripes, k, 2, len(bound))),
        np.zeros((stripes * k, 3), np.int64),
        np.zeros((stripes, 3), np.int64),
        np.zeros(stripes),
    )


def make_desk(points: Points, k: int, around: Neighborhoods | None) -> Desk:
    rows, targets = np.empty((2, _BLOCK + 1), np.uint32)
    starts, limits = np.empty(_BLOCK + TILE, np.int64), np.zeros(max(k, _FEW), np.float32)
    sieve = make_sieve(points, k) if k >= MANY and around is None else None
    return Desk(make_screen(points, k), sieve, around and make_block(_BLOCK), limits, rows, starts, targets)


def make_log(iterations: int, k: int, p: int) -> Log:
    sizes, tallies = np.zeros((iterations, k), np.int64), np.zeros((iterations, 3), np.int64)
    return Log(np.empty((iterations, k, p)), sizes, tallies, np.zeros((iterations, 2)))


@inlined
def _add_row(points: Points, state: State, stripe: int, row: int, cluster: int, sign: int) -> None:
    p, width = points.values.shape[1], len(state.grid)
    slot, weight = np.uint64(stripe * len(state.centroids) + cluster), sign * weight_of(points, row)
    one = lanes.repeat(1.0, _DOUBLES)  # Past the row's end, so that lane p sums the row weights.
    for j in range(0, width, _DOUBLES):
        term = lanes.load_first(points.values, row * p + j, p - j, one) * lanes.repeat(weight, _DOUBLES)
        grid, at = lanes.load(state.grid, j, _DOUBLES), np.int64(slot) * 2 * width + j
        coarse = (term + grid) - grid
        lanes.store(state.sums, at, lanes.load(state.sums, at, _DOUBLES) + coarse)
        lanes.store(state.sums, at + width, lanes.load(state.sums, at + width, _DOUBLES) + (term - coarse))
    state.counts[slot, ROWS] += sign
    state.counts[slot, WEIGHTY] += sign * (weight != 0)
    state.counts[slot, TOUCHED] = 1


@lean_kernel
def adopt(points: Points, state: State, grouping: Labels, unit: float, empty: Mask) -> None:
    """Start from given labels, with an update step."""
    n, stripes = len(state.labels), len(state.gains)
    for stripe in range(stripes):
        for row in range(n * stripe // stripes, n * (stripe + 1) // stripes):
            state.labels[row] = grouping[row]
            _add_row(points, state, stripe, row, np.int64(grouping[row]), np.int64(1))
    _update(points, state, unit, empty)


@lean_kernel
def advance(
    points: Points, state: State, desk: Desk, share: tuple[int, int], log: Log, done: int, stop: int, empty: Mask
) -> int:
    """Assign the rows in the `share`, which is a first stripe and a step between stripes.

    Then, until the log holds `stop` iterations, record, update and assign again. Return how many it holds when the run
    converges, a cluster is empty, or `stop` is reached. Unless the run converged, the last update has been made too.
    Threads share an assign step by calls whose `stop` is `done`. This is one kernel so that it is compiled once.
    """
    (k, p), (first_stripe, step) = state.centroids.shape, share
    while True:
        if first_stripe < len(state.gains):
            _aim(points, state.centroids, state.drift, desk.screen, desk.limits, desk.sieve)
        for stripe in range(first_stripe, len(state.gains), step):
            _assign(points, state, desk, desk.sieve, state.around, stripe)
        if done == stop:
            return done
        for cluster in range(k):
            for j in range(p):
                log.centroids[done, cluster, j] = state.centroids[cluster, j]
        for stripe in range(len(state.gains)):
            for cluster in range(k):
                log.sizes[done, cluster] += state.counts[stripe * k + cluster, ROWS]
            for tally in range(3):
                log.tallies[done, tally] += state.tallies[stripe, tally]
            log.gains[done, 0] += state.gains[stripe]
        if log.tallies[done, MOVED] == 0:
            return done + 1
        log.gains[done, 1], any_empty = _update(points, state, desk.screen.unit, empty)
        _follow(state.around, state.moves)
        done += 1
        state.clock[0] = done
        if any_empty or done == stop:
            return done


@inlined
def _aim(
    points: Points, centroids: Floats, drift: Floats, screen: Screen, limits: Singles, sieve: Singles | None
) -> None:
    aim_screen(screen, points, centroids)
    if sieve is not None:
        aim_sieve(sieve, screen, len(drift))
    for cluster in range(len(drift)):
        limits[cluster] = drift[cluster] * (1 + 4 * EPSILON)


@inlined
def _follow(around: Neighborhoods | None, moves: Floats) -> None:
    if around is not None:
        follow(around, moves)


@called
def _assign(
    points: Points, state: State, desk: Desk, sieve: Singles | None, around: Neighborhoods | None, stripe: int
) -> None:
    (n, p), k, stripes = points.values.shape, len(state.centroids), len(state.gains)
    screen, _, notes, limits, rows, starts, targets = desk
    moved = ties = looked_at = failures = 0
    first_pick, last_pick, tiles = 0, k, 1
    gain, stop = 0.0, n * (stripe + 1) // stripes
    for block in range(n * stripe // stripes, stop, _BLOCK):
        end = lanes.lesser(block + _BLOCK, stop)
        if around is not None:
            found, tied, count = find_movers(
                points, state.centroids, state.labels, around, notes, screen, (block, end), rows, starts, targets
            )
            gain += _move(points, state, stripe, rows, targets, found)
            moved, ties, looked_at = moved + found, ties + tied, looked_at + count
            continue
        count = _find_due(state.labels, state.keys, limits, block, end, state.clock[0] > 0, rows)
        if count == 0:
            continue
        for i in range(count):
            starts[i] = np.int64(rows[i]) * p
        for i in range(TILE):
            starts[np.uint64(count + i)] = starts[np.uint64(count - 1)]
        moving, sifted = np.uint64(0), 0
        for first in range(0, count, TILE):
            for i in range(np.uint64(first + TILE), np.uint64(lanes.lesser(first + 2 * TILE, count))):
                lanes.prefetch(points.rough, starts[i])
                lanes.prefetch(points.rough, starts[i] + p - 1)
            if sieve is not None:
                while first >= sifted:
                    # Rows are sifted in groups, which grow while they keep few centroids and otherwise shrink.
                    first_pick, sifted = len(screen.centroids), first + tiles * TILE
                    last_pick = sift(sieve, screen, points.rough, starts, first, lanes.lesser(sifted, count))
                    screened = (last_pick - first_pick) * tiles
                    failures = failures + 1 if tiles == 1 and 4 * screened > 3 * k else 0
                    if failures > 2:  # With many features, a box rules out little.
                        first_pick, last_pick, sifted = 0, k, first + failures * TILE
                    elif tiles > 1 and 2 * screened > k:
                        tiles, sifted = tiles // 2, first
                    elif tiles < 16 and 12 * screened < k:
                        tiles *= 2
            load_tile(points.rough, screen, starts, first)
            screen_tile(screen, np.int64(first_pick), last_pick)
            for i in range(lanes.lesser(TILE, count - first)):
                row, cluster, gap = rows[np.uint64(first + i)], lanes.bits_of(screen.tile[i]), screen.tile[TILE + i]
                if gap > 0:
                    state.keys[row] = gap + limits[cluster] * np.float32(1 - 12 * EPSILON)  # The drift, rounded down.
                else:
                    winner, tie = exact_nearest(points, np.int64(row), state.centroids)
                    cluster, state.keys[row] = np.uint32(winner), -np.inf
                    ties += tie
                rows[moving], targets[moving] = row, cluster
                moving += np.uint64(cluster != state.labels[row])
        gain += _move(points, state, stripe, rows, targets, np.int64(moving))
        moved += np.int64(moving)  # type: ignore[assignment]
        looked_at += count
    state.tallies[stripe, MOVED], state.tallies[stripe, TIES] = moved, ties
    state.tallies[stripe, LOOKED_AT], state.gains[stripe] = looked_at, gain


@inlined
def _find_due(
    labels: Labels, keys: Singles, limits: Singles, start: int, stop: int, labeled: bool, rows: NDArray[np.uint32]
) -> int:
    """List the rows whose gap may have closed. Every row passes through here in every iteration."""
    count = np.uint64(0)
    table = lanes.load(limits, 0, _FEW)
    whole = stop - (stop - start) % 64 if labeled else start  # Before that, no label is a place in the table.
    for first in range(start, whole, 64):
        safe = np.uint64(0)
        for part in range(0, 64, _FEW):
            if len(limits) == _FEW:
                own = lanes.look_up(table, lanes.load(labels, first + part, _FEW))
            else:
                own = lanes.gather(limits, labels, first + part, _FEW)
            safe |= np.uint64(lanes.less_bits(own, lanes.load(keys, first + part, _FEW))) << np.uint64(part)
        due = ~safe
        while due:
            rows[count] = np.uint64(first) + lanes.lowest_bit(due)
            due &= due - np.uint64(1)
            count += np.uint64(1)
    for row in range(np.uint64(whole), np.uint64(stop)):
        rows[count] = row
        count += np.uint64(not (labeled and keys[row] > limits[np.uint32(labels[row])]))
    return np.int64(count)  # type: ignore[return-value]


@inlined
def _move(
    points: Points, state: State, stripe: int, movers: NDArray[np.uint32], targets: NDArray[np.uint32], count: int
) -> float:
    """Return the fall of the objective."""
    p = points.values.shape[1]
    gain = zero = lanes.repeat(0.0, _WIDE)
    for i in range(count):
        ahead = np.int64(movers[np.uint64(lanes.lesser(i + 12, count - 1))]) * p
        for j in range(0, p + 7, 8):
            lanes.prefetch(points.values, ahead + j)
        row, new, old = np.int64(movers[i]), np.int64(targets[i]), np.int64(state.labels[movers[i]])
        if old >= 0:
            weight = lanes.repeat(weight_of(points, row), _WIDE)
            for j in range(0, p, _WIDE):
                values = lanes.load_first(points.values, row * p + j, p - j, zero)
                multipliers = lanes.load_first(points.multipliers, j, p - j, zero)
                before = (values - lanes.load_first(state.centroids, old * p + j, p - j, zero)) * multipliers
                after = (values - lanes.load_first(state.centroids, new * p + j, p - j, zero)) * multipliers
                gain = gain + (before * before - after * after) * weight
            _add_row(points, state, stripe, row, old, np.int64(-1))
            state.settled[movers[i]] = state.clock[0]
        _add_row(points, state, stripe, row, new, np.int64(1))
        state.labels[movers[i]] = new
    fall = lanes.total(gain)
    return fall if fall > 0 else 0.0


@inlined
def _update(points: Points, state: State, unit: float, empty: Mask) -> tuple[float, bool]:
    """Move each centroid to the mean of its rows, and mark the clusters that have none.

    Return the objective's fall, and whether any cluster was marked.
    """
    k, p = state.centroids.shape
    gain, fastest, longest, runner_up, any_empty = 0.0, 0, 0.0, 0.0, False
    for cluster in range(k):
        touched = weighty = 0
        for stripe in range(len(state.gains)):
            slot = np.uint64(stripe * k + cluster)
            touched += state.counts[slot, TOUCHED]
            weighty += state.counts[slot, WEIGHTY]
            state.counts[slot, TOUCHED] = 0
        empty[cluster], state.moves[cluster] = weighty == 0, 0.0
        any_empty |= weighty == 0
        if weighty == 0 or touched == 0:
            continue
        weight, squares = _total(state.sums, cluster, p), 0.0
        for j in range(p):
            mean = _total(state.sums, cluster, j) / weight
            shift = (mean - state.centroids[cluster, j]) * points.multipliers[j]
            squares += shift * shift
            state.centroids[cluster, j] = mean
        gain += weight * squares  # The sum of squares about any point exceeds that about the mean by this.
        move = state.moves[cluster] = math.sqrt(squares) / unit
        state.drift[cluster] += move
        if move > longest:
            fastest, longest, runner_up = cluster, move, longest
        elif move > runner_up:
            runner_up = move
    for cluster in range(k):
        state.drift[cluster] += runner_up if cluster == fastest else longest
    return gain, any_empty


@inlined
def _total(sums: Floats, cluster: int, j: int) -> float:
    coarse = fine = 0.0
    for stripe in range(len(sums)):
        coarse += sums[stripe, np.uint64(cluster), 0, np.uint64(j)]
        fine += sums[stripe, np.uint64(cluster), 1, np.uint64(j)]
    return coarse + fine
