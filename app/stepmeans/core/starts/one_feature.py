"""The best clustering of one feature, found exactly.

Its clusters are runs of the sorted distinct values. Charging a price for each run removes k from the dynamic program,
and the price is adjusted until k runs are best. That reaches every k, as the objective is convex in k (Aggarwal,
Schieber and Tokuyama 1994). A pass takes O(n log n) time and O(n) memory, whatever k is.
"""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import sum_by
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime.jit import inlined, kernel
from stepmeans.core.runtime.memory import require_memory
from stepmeans.core.runtime.progress import QUIET, Progress

_BATCH = 40_000  # Values between two checks for a cancel.


class _Division(NamedTuple):
    bounds: Indices
    """Where each run begins, and then n."""
    objective: float

    @property
    def runs(self) -> int:
        return len(self.bounds) - 1


class _Table(NamedTuple):
    """Entry i of the first four is about the first i values."""

    sums: Floats
    """(n + 1, 6) of w, wx and wx², each as a float and what its rounding lost."""
    objective: Floats
    runs: Indices
    last_start: Indices
    starts: Indices
    """A queue of the starts that may yet be best for a last run."""
    best_from: Indices
    """The end from which each of them is the best."""
    queue: Indices
    """The positions of the queue's head and tail."""


def optimal_centroids(points: Points, k: int, progress: Progress = QUIET) -> Floats:
    """Return the (k, 1) rising centroids of the clustering with the least objective. `points` has one feature."""
    progress.report("Finding the optimum")
    require_memory(200 * len(points.values), "The proven optimum", "Use fewer rows, or the ordinary search.")
    values, weights = _distinct(points)
    n = len(values)
    if not 1 <= k <= n:
        raise Refusal(f"The feature has {n:,} different values, which cannot make {k:,} clusters. Lower k.")
    # Powers of two round nothing, and keep every product far inside the range of a float.
    weights = np.ldexp(weights, -np.frexp(weights.max())[1])
    offsets = values - values[n // 2]
    offsets = np.ldexp(offsets, -np.frexp(np.abs(offsets).max())[1])
    bounds = _best_bounds(offsets, weights, k, progress)
    return _means(values, weights, bounds)[:, None]


def _distinct(points: Points) -> tuple[Floats, Floats]:
    """Return the sorted distinct values that have weight, and their weights."""
    column = points.values.reshape(len(points.values))
    if not len(points.row_weights):
        values, counts = np.unique(column, return_counts=True)
        return values, counts.astype(np.float64)
    counted = points.row_weights > 0
    values, same = np.unique(column[counted], return_inverse=True)
    return values, sum_by(same, points.row_weights[counted], len(values))


def _means(values: Floats, weights: Floats, bounds: Indices) -> Floats:
    starts = bounds[:-1]
    offsets = values - np.repeat(values[starts], np.diff(bounds))
    return values[starts] + np.add.reduceat(weights * offsets, starts) / np.add.reduceat(weights, starts)


def _best_bounds(values: Floats, weights: Floats, k: int, progress: Progress) -> Indices:
    n = len(values)
    few = _Division(np.array([0, n]), float((weights * (values - np.average(values, weights=weights)) ** 2).sum()))
    many = _Division(np.arange(n + 1), 0.0)
    runs, last_start, starts, best_from = np.zeros((4, n + 1), np.int64)
    table = _Table(np.zeros((n + 1, 6)), np.zeros(n + 1), runs, last_start, starts, best_from, np.zeros(2, np.int64))
    for begin in range(0, n, _BATCH):
        progress.check()
        _accumulate(values, weights, table.sums, begin, min(begin + _BATCH, n))

    # The objective tends to fall as 1 / k², and the price as 1 / k³. Guesses from that are used while they help.
    price, guessing = 2 * few.objective / k**3, True
    while few.runs < k < many.runs:
        if not guessing:  # At this price the two tie, so whatever is better has a number of runs between theirs.
            price = (few.objective - many.objective) / (many.runs - few.runs)
        found = _divide(table, price, progress)
        if few.runs < found.runs < many.runs:
            few, many = (found, many) if found.runs <= k else (few, found)
            price *= (found.runs / k) ** 3
        elif guessing:
            guessing = False
        else:
            return _spliced(few.bounds, many.bounds, k)
    return few.bounds if few.runs == k else many.bounds


def _divide(table: _Table, price: float, progress: Progress) -> _Division:
    """Return the division with the least objective plus price for each run."""
    n = len(table.runs) - 1
    table.queue[:] = 0
    for begin in range(0, n, _BATCH):
        progress.report("Finding the optimum")
        _extend(table, price, begin, min(begin + _BATCH, n))
    bounds = np.full(table.runs[n] + 1, n)
    for run in range(len(bounds) - 1, 0, -1):
        bounds[run - 1] = table.last_start[bounds[run]]
        if not run % _BATCH:
            progress.check()
    return _Division(bounds, float(table.objective[n]))


def _spliced(few: Indices, many: Indices, k: int) -> Indices:
    """Return k runs from two divisions that are both best at one price, and so are tied with it.

    Where a run of `many` lies within one of `few`, they can trade endings at no loss.
    """
    extra = k + 1 - len(few)
    run = int(np.argmax(many[extra + 1 : k + 1] <= few[1:]))
    return np.concatenate([many[: run + extra + 1], few[run + 1 :]])


@kernel
def _extend(table: _Table, price: float, begin: int, stop: int) -> None:
    """Fill in the table for the ends after `begin` up to `stop`. A later start that once is better stays better."""
    sums, objective, runs, last_start, starts, best_from, queue = table
    n, head, tail = len(objective) - 1, queue[0], queue[1]
    for end in range(begin + 1, stop + 1):
        while head < tail and best_from[head + 1] <= end:
            head += 1
        start = last_start[end] = starts[head]
        objective[end], runs[end] = objective[start] + _error(sums, start, end), runs[start] + 1
        if end == n:
            break

        # As a start, `end` loses to the queue's last at `low` and wins at `high`. The steps double, and then halve.
        while True:
            rival = starts[tail]
            lead = objective[rival] - objective[end] + price * (runs[rival] - runs[end])
            earliest = max(best_from[tail], end + 1)
            low, high, step = earliest - 1, n + 1, 1
            while high - low > 1:
                probe = min(low + step, (low + high) >> 1)
                if lead + _error(sums, rival, probe) > _error(sums, end, probe):
                    high = probe
                else:
                    low, step = probe, 2 * step
            if high > earliest or tail == head:
                break
            tail -= 1
        if high <= n:
            tail += 1
            starts[tail], best_from[tail] = end, high
    queue[0], queue[1] = head, tail


@kernel
def _accumulate(values: Floats, weights: Floats, sums: Floats, begin: int, stop: int) -> None:
    for i in range(begin, stop):
        term, lost = weights[i], 0.0
        for column in range(0, 6, 2):
            total, rest = _sum(sums[i, column], term)
            sums[i + 1, column], sums[i + 1, column + 1] = _sum(total, rest + lost + sums[i, column + 1])
            term, rest = _product(term, values[i])
            lost = lost * values[i] + rest


@inlined
def _error(sums: Floats, start: int, end: int) -> float:
    """Return a run's objective, Σwx² - (Σwx)² / Σw.

    The two terms nearly cancel for a narrow run far from the middle, so they are carried to about 32 digits.
    """
    w, w_lost = _difference(sums, start, end, 0)
    s, s_lost = _difference(sums, start, end, 2)
    q, q_lost = _difference(sums, start, end, 4)
    qw, qw_lost = _product(q, w)
    ss, ss_lost = _product(s, s)
    rest = (qw_lost - ss_lost) + (q * w_lost + q_lost * w - 2 * s * s_lost)
    return (qw - ss + rest) / w if w > 0 else 0.0


@inlined
def _difference(sums: Floats, start: int, end: int, column: int) -> tuple[float, float]:
    rough, lost = _sum(sums[end, column], -sums[start, column])
    return _sum(rough, lost + (sums[end, column + 1] - sums[start, column + 1]))


@inlined
def _sum(a: float, b: float) -> tuple[float, float]:
    """Return a + b and exactly what its rounding lost, by Knuth's method."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


@inlined
def _product(a: float, b: float) -> tuple[float, float]:
    """Return a × b and exactly what its rounding lost, by Dekker's method of splitting each into two halves."""
    wide_a, wide_b = a * (2.0**27 + 1), b * (2.0**27 + 1)
    a_high, b_high = wide_a - (wide_a - a), wide_b - (wide_b - b)
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
