"""The assign and update steps of Lloyd's algorithm, as kernels over one mutable State.

Bounds (after Hamerly, 2010). When a row is looked at, it keeps the gap between its two nearest centroids. An update
can close that gap by no more than its own centroid's move plus the largest other move; `drift` adds these up per
cluster, and the row is skipped until the drift has used up its gap.

Sums. A cluster's sum changes only by the rows that come and go. Each term is split in two on a fixed grid: the coarse
parts add up without any rounding, and the fine parts are so small that theirs is far below one float64 step.

Stripes. Rows are cut into stripes with their own sums, by the size of the job alone. Threads share out the stripes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels, Mask, Singles
from stepmeans.core.lloyd.nearest import (
    EPSILON,
    TILE,
    Screen,
    aim_screen,
    exact_nearest,
    make_screen,
    screen_tile,
    tile_size,
)
from stepmeans.core.lloyd.points import Points, weight_of
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import inlined, kernel

_BLOCK = 4096  # Rows scanned at a time, so that the lists of those to look at stay in the cache.
_WIDE = 8  # float64 lanes.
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


def make_state(points: Points, centroids: Floats) -> tuple[State, Screen]:
    (n, p), k = points.values.shape, len(centroids)
    stripes = max(1, min(n // max(_BLOCK, 4 * k), 32 + n // 250_000))
    stripes -= stripes % 2 if stripes > 1 else 0
    heaviest = points.row_weights.max() if len(points.row_weights) else 1.0
    bound = np.ones((p // _WIDE + 1) * _WIDE)
    bound[:p] = np.abs(points.origin) + points.extent
    state = State(
        centroids.copy(),
        np.full(n, -1, np.int32),
        np.zeros(n, np.uint16),
        np.zeros(1, np.int64),
        np.full(n, -np.inf, np.float32),
        np.zeros(k),
        np.ldexp(1.5, np.frexp(bound * (4.0 * n * heaviest))[1]),
        np.zeros((stripes, k, 2, len(bound))),
        np.zeros((stripes * k, 3), np.int64),
        np.zeros((stripes, 3), np.int64),
        np.zeros(stripes),
    )
    return state, make_screen(points, k)


def make_log(iterations: int, k: int, p: int) -> Log:
    sizes, tallies = np.zeros((iterations, k), np.int64), np.zeros((iterations, 3), np.int64)
    return Log(np.empty((iterations, k, p)), sizes, tallies, np.zeros((iterations, 2)))


@inlined
def _stripe_bounds(state: State, stripe: int) -> tuple[int, int]:
    n, stripes = len(state.labels), len(state.gains)
    return n * stripe // stripes, n * (stripe + 1) // stripes


@inlined
def _add_row(points: Points, state: State, stripe: int, row: int, cluster: Any, sign: Any) -> None:
    p, width = points.values.shape[1], len(state.grid)
    slot, weight = np.uint64(stripe * len(state.centroids) + cluster), sign * weight_of(points, np.uint64(row))
    one = lanes.repeat(1.0, _WIDE)  # Past the row's end, so that lane p sums the row weights.
    for j in range(0, width, _WIDE):
        term = lanes.load_first(points.values, row * p + j, p - j, one) * lanes.repeat(weight, _WIDE)
        grid, at = lanes.load(state.grid, j, _WIDE), np.int64(slot) * 2 * width + j
        coarse = (term + grid) - grid
        lanes.store(state.sums, at, lanes.load(state.sums, at, _WIDE) + coarse)
        lanes.store(state.sums, at + width, lanes.load(state.sums, at + width, _WIDE) + (term - coarse))
    state.counts[slot, ROWS] += sign
    state.counts[slot, WEIGHTY] += sign * (weight != 0)
    state.counts[slot, TOUCHED] = 1


@kernel
def adopt(points: Points, state: State, grouping: Labels) -> None:
    """Start from given labels."""
    for stripe in range(len(state.gains)):
        start, stop = _stripe_bounds(state, stripe)
        for row in range(start, stop):
            state.labels[row] = grouping[row]
            _add_row(points, state, stripe, row, np.int64(grouping[row]), np.int64(1))


@kernel
def aim(points: Points, state: State, screen: Screen) -> None:
    aim_screen(screen, points, state.centroids)


@kernel
def assign(points: Points, state: State, screen: Screen, first_stripe: int, step: int) -> None:
    """The assign step, for every `step`-th stripe."""
    p, k = points.values.shape[1], len(state.centroids)
    scratch = np.empty(tile_size(p), np.float32)
    tile = scratch[lanes.to_cache_line(scratch) :]
    rows, starts = np.empty(_BLOCK + TILE, np.uint32), np.empty(_BLOCK + TILE, np.int64)
    movers, targets = np.empty(_BLOCK + 1, np.uint32), np.empty(_BLOCK + 1, np.uint32)
    limits, credits = np.empty(max(k, _FEW), np.float32), np.empty(k, np.float32)
    for c in range(k):  # Each is rounded to the safe side.
        limits[c] = state.drift[c] * (1 + 4 * EPSILON)
        credits[c] = state.drift[c] * (1 - 4 * EPSILON)
    for c in range(k, len(limits)):
        limits[c] = 0

    for stripe in range(first_stripe, len(state.gains), step):
        start, stop = _stripe_bounds(state, stripe)
        moved = ties = looked_at = 0
        gain = 0.0
        for block in range(start, stop, _BLOCK):
            count = _find_due(state, limits, block, min(block + _BLOCK, stop), rows)
            if count == 0:
                continue
            for i in range(count):
                starts[i] = np.int64(rows[i]) * p
            for i in range(count, count + TILE):
                starts[np.uint64(i)] = block * p
            moving = 0
            for first in range(0, count, TILE):
                for i in range(np.uint64(first + TILE), np.uint64(min(first + 2 * TILE, count))):
                    lanes.prefetch(points.rough, starts[i])
                    lanes.prefetch(points.rough, starts[i] + p - 1)
                screen_tile(points, screen, starts, first, tile)
                for i in range(min(TILE, count - first)):
                    row, cluster, gap = rows[np.uint64(first + i)], np.uint32(tile[i]), tile[TILE + i]
                    if gap > 0:
                        state.keys[row] = gap + credits[cluster]
                    else:
                        winner, tie = exact_nearest(points, np.int64(row), state.centroids)
                        cluster, state.keys[row] = np.uint32(winner), -np.inf
                        ties += tie
                    movers[np.uint64(moving)], targets[np.uint64(moving)] = row, cluster
                    moving += cluster != state.labels[row]
            gain += _move(points, state, stripe, movers[:moving], targets)
            moved += moving
            looked_at += count
        state.tallies[stripe, MOVED], state.tallies[stripe, TIES] = moved, ties
        state.tallies[stripe, LOOKED_AT], state.gains[stripe] = looked_at, gain


@inlined
def _find_due(state: State, limits: Singles, start: int, stop: int, rows: NDArray[np.uint32]) -> int:
    """List the rows whose gap may have closed. Every row passes through here in every iteration."""
    count = np.uint64(0)
    table = lanes.load(limits, 0, _FEW)
    while start + 64 <= stop and state.clock[0]:  # Before the first assign step, no label is a place in the table.
        safe = np.uint64(0)
        for part in range(0, 64, _FEW):
            if len(limits) == _FEW:
                own = lanes.look_up(table, lanes.load(state.labels, start + part, _FEW))
            else:
                own = lanes.gather(limits, state.labels, start + part, _FEW)
            safe |= np.uint64(lanes.less_bits(own, lanes.load(state.keys, start + part, _FEW))) << np.uint64(part)
        due = ~safe
        while due:
            rows[count] = np.uint64(start) + lanes.lowest_bit(due)
            due &= due - np.uint64(1)
            count += np.uint64(1)
        start += 64
    for row in range(np.uint64(start), np.uint64(stop)):
        rows[count] = row
        count += np.uint64(not state.keys[row] > limits[np.uint32(max(state.labels[row], 0))])
    return int(np.int64(count))


@inlined
def _move(points: Points, state: State, stripe: int, movers: NDArray[np.uint32], targets: NDArray[np.uint32]) -> float:
    """Return the fall of the objective."""
    p = points.values.shape[1]
    gain = zero = lanes.repeat(0.0, _WIDE)
    for i in range(len(movers)):
        ahead = np.int64(movers[min(i + 12, len(movers) - 1)]) * p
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
    return max(0.0, lanes.total(gain))


@kernel
def update(points: Points, state: State, screen: Screen, empty: Mask) -> float:
    """Move each centroid to the mean of its rows, mark the clusters that have none, and return the objective's fall."""
    k, p = state.centroids.shape
    moves, total = np.empty(k), np.empty((2, p + 1))
    gain = 0.0
    for cluster in range(k):
        touched, weighty = False, 0
        for slot in range(cluster, len(state.counts), k):
            touched |= state.counts[slot, TOUCHED] > 0
            weighty += state.counts[slot, WEIGHTY]
            state.counts[slot, TOUCHED] = 0
        empty[cluster], moves[cluster] = weighty == 0, 0.0
        if weighty == 0 or not touched:
            continue
        for j in range(p + 1):
            total[0, j] = total[1, j] = 0.0
        for stripe in range(len(state.gains)):
            for j in range(p + 1):
                total[0, j] += state.sums[stripe, cluster, 0, j]
                total[1, j] += state.sums[stripe, cluster, 1, j]
        weight, move = total[0, p] + total[1, p], 0.0
        for j in range(p):
            mean = (total[0, j] + total[1, j]) / weight
            move += ((mean - state.centroids[cluster, j]) * points.multipliers[j]) ** 2
            state.centroids[cluster, j] = mean
        moves[cluster] = np.sqrt(move) / screen.unit
        gain += weight * move  # The sum of squares about any point exceeds that about the mean by this.

    fastest, runner_up = 0, 0.0
    for cluster in range(1, k):
        if moves[cluster] > moves[fastest]:
            fastest, runner_up = cluster, moves[fastest]
        else:
            runner_up = max(runner_up, moves[cluster])
    for cluster in range(k):
        state.drift[cluster] += moves[cluster] + (runner_up if cluster == fastest else moves[fastest])
    aim_screen(screen, points, state.centroids)
    return gain


@kernel
def advance(points: Points, state: State, screen: Screen, log: Log, done: int, stop: int, empty: Mask) -> int:
    """Record the assign step just made, then update, assign and record on this thread alone.

    Return how many iterations the log holds when the run converges, a cluster is empty, or `stop` is reached.
    Unless the run converged, the last update has been made too.
    """
    k, p = state.centroids.shape
    while True:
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
        log.gains[done, 1] = update(points, state, screen, empty)
        done += 1
        state.clock[0] = done
        for cluster in range(k):
            if empty[cluster]:
                return done
        if done == stop:
            return done
        assign(points, state, screen, np.int64(0), np.int64(1))
