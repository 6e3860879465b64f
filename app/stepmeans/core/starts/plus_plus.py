"""Greedy k-means++: draw a few rows by their cost, keep the one that lowers the objective most, and repeat.

This only picks a start, so it measures in float32. Its sums have one order, and no fused operations, on any processor.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Singles
from stepmeans.core.lloyd.nearest import TILE, load_tile, make_screen, tile_size
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime import lanes, threads
from stepmeans.core.runtime.jit import inlined, kernel
from stepmeans.core.runtime.progress import Progress

_MOST_TRIALS = 8
_BLOCK = 512  # Rows that share one partial sum, so that a draw need not walk the whole table.
_SUMS = 64  # Running sums to a block: a whole number of tiles of either size.
_LEVEL = 1e-6  # Candidates this close are tied, and the first wins.


class _Search(NamedTuple):
    chosen: Indices
    """(k,) rows."""
    candidates: Indices
    """(trials,) rows."""
    factors: Singles
    """(p,) as in a Screen."""
    weights: Singles
    """(n,) relative to the heaviest, or empty."""
    closest: Singles
    """(blocks × _BLOCK,) squared distances to the nearest chosen row, the latest perhaps apart."""
    costs: Floats
    """(blocks, trials) the objective of a block with each candidate added."""


def spread_rows(points: Points, k: int, first: int, random: np.random.Generator, progress: Progress) -> Indices:
    """(k,) rows. They repeat once float32 can tell no more rows apart."""
    (n, p), trials = points.values.shape, min(_MOST_TRIALS, 2 + int(np.log(k)))
    blocks = -(-n // _BLOCK)
    search = _Search(
        np.full(k, first),
        np.full(trials, first),
        make_screen(points, 0).factors,
        (points.row_weights / points.row_weights.max(initial=0)).astype(np.float32),
        np.full(blocks * _BLOCK, np.inf, np.float32),
        np.empty((blocks, trials)),
    )
    search.closest[n:] = 0
    shares = min(blocks, max(threads.count if n * (p + 4) > 600_000 else 1, n * p // 50_000_000))
    parts = [(blocks * share // shares, blocks * (share + 1) // shares) for share in range(shares)]
    draws, batch = random.random((k, trials)), 1 if shares > 1 else 64
    for found in range(0, k, batch):
        progress.check()
        threads.each(partial(_try, points, search, found - 1, trials), parts)
        _advance(points, search, found, draws[found : found + batch])
    return search.chosen


@kernel
def _try(points: Points, search: _Search, latest: int, trials: int, blocks: tuple[int, int]) -> None:
    """Bring `closest` up to the `latest` chosen row in these blocks, and cost the first `trials` candidates."""
    n, p = points.values.shape
    scratch, starts = np.empty(tile_size(p), np.float32), np.empty(TILE, np.int64)
    tile = scratch[lanes.to_cache_line(scratch) :]
    places, sums = np.empty((trials + 1, p), np.float32), np.empty(trials * _SUMS, np.float32)
    for trial in range(trials + 1):
        row = search.candidates[trial] if trial < trials else search.chosen[max(latest, 0)]
        for j in range(p):
            places[trial, j] = points.rough[row * p + j] * search.factors[j]
    zero, one = lanes.repeat(np.float32(0), TILE), lanes.repeat(np.float32(1), TILE)

    for block in range(blocks[0], blocks[1]):
        for at in range(0, len(sums), TILE):
            lanes.store(sums, at, zero)
        for first in range(block * _BLOCK, min((block + 1) * _BLOCK, n), TILE):
            for i in range(TILE):
                starts[i] = min(first + i, n - 1) * p
            for ahead in range((first + TILE) * p, (first + 2 * TILE) * p, 16):
                lanes.prefetch(points.rough, ahead)
            load_tile(points, search.factors, starts, 0, tile)
            closest = _nearer(tile, places, trials, lanes.load(search.closest, first, TILE))
            lanes.store(search.closest, first, closest)
            weights = lanes.load_first(search.weights, first, len(search.weights) - first, one)
            for trial in range(trials):
                at = trial * _SUMS + first % _SUMS
                lanes.store(sums, at, lanes.load(sums, at, TILE) + _nearer(tile, places, trial, closest) * weights)
        for trial in range(trials):
            folded = lanes.load(sums, trial * _SUMS, 8)
            for at in range(8, _SUMS, 8):
                folded = folded + lanes.load(sums, trial * _SUMS + at, 8)
            search.costs[block, trial] = lanes.total(folded)


@inlined
def _nearer(tile: Singles, places: Singles, which: int, so_far: Singles) -> Singles:
    total = lanes.repeat(np.float32(0), TILE)
    for j in range(places.shape[1]):
        difference = lanes.load(tile, j * TILE, TILE) - lanes.repeat(places[which, j], TILE)
        total = total + difference * difference
    return lanes.where_less(total, so_far, total, so_far)


@kernel
def _advance(points: Points, search: _Search, found: int, draws: Floats) -> None:
    """Keep the best candidate and draw the next ones. For each further line of `draws`, go on, on this thread alone."""
    blocks, trials = search.costs.shape
    for step in range(len(draws)):
        if step:
            _try(points, search, found + step - 1, trials, (np.int64(0), blocks))
        best, least = 0, np.inf
        for trial in range(trials):
            total = 0.0
            for block in range(blocks):
                total += search.costs[block, trial]
            if total < least * (1 - _LEVEL):
                best, least = trial, total
        search.chosen[found + step] = search.candidates[best]

        for trial in range(trials):
            left, block = draws[step, trial] * least, 0
            while block < blocks - 1 and left >= search.costs[block, best]:
                left -= search.costs[block, best]
                block += 1
            _try(points, search, found + step, np.int64(0), (np.int64(block), np.int64(block + 1)))
            for row in range(block * _BLOCK, min((block + 1) * _BLOCK, len(points.values))):
                cost = search.closest[row] * (search.weights[row] if len(search.weights) else np.float32(1))
                if cost > 0:
                    search.candidates[trial] = row
                    left -= cost
                    if left < 0:
                        break
