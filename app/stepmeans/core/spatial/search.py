"""Improving connected territories: first in large blocks of places, where big changes are cheap, then in finer ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.annealing import anneal
from stepmeans.core.spatial.network import Network, cost, errors, is_cut, merge_rises, merged, pieces
from stepmeans.core.spatial.splitting import Splitter

# The wide passes, each with its number of blocks and its heat. Heat is a temperature in costs of a typical cut edge.
_WIDE = (600, 10.0), (600, 5.0), (800, 10.0), (800, 5.0), (1200, 8.0), (1200, 4.0), (2000, 6.0), (2000, 3.0)
_FINER = 3  # Each later pass has this many times the blocks, until every place is one.
_WARM, _COLD = 2.5, 0.2
_SWEEPS, _SWEEPS_IN_A_TRY = 500, 40
_GAIN = 1e-9
_TRIES = 60
_BLOCKS_IN_ALL_SWEEPS, _BLOCKS_IN_ALL_TRIES = 3_000_000, 100_000  # They bound the time that a pass takes.


@dataclass(frozen=True)
class Search:
    places: Network
    merges: Indices
    """Ward's, from which the blocks are made."""
    beta: float
    least: float
    random: np.random.Generator
    progress: Progress

    def passes(self, labels: Indices) -> Iterator[Indices]:
        """Yield the labels after each pass that lowers the cost."""
        n, k = len(labels), int(labels.max()) + 1
        plan = [(min(n, count * max(1, k // 30)), heat) for count, heat in _WIDE]
        while plan[-1][0] < n:
            plan.append((min(n, _FINER * plan[-1][0]), _WARM))
        plan.append((n, _COLD))
        for done, (count, heat) in enumerate(plan):
            self._report(done / len(plan))
            block = self._blocks(labels, count)
            blocks = merged(self.places, block)
            coarse = np.empty(len(blocks.weights), np.int64)
            coarse[block] = labels
            coarse = self._annealed(blocks, coarse, heat)
            if done < len(_WIDE):
                tries = max(1, min(max(_TRIES, 2 * k), count, _BLOCKS_IN_ALL_TRIES // count))
                coarse = self._merged_and_split(blocks, coarse, tries, done / len(plan), (done + 1) / len(plan))
            # The same clusters under other numbers are no gain, whatever the rounding says.
            if cost(self.places, coarse[block], self.beta) < cost(self.places, labels, self.beta) * (1 - _GAIN):
                labels = _numbered_like(labels, coarse[block])
                yield labels

    def _report(self, fraction: float) -> None:
        self.progress.report("Moving borders", fraction)

    def _blocks(self, labels: Indices, count: int) -> Indices:
        """Return each place's block: Ward's clusters at this count, cut along the present borders."""
        n = len(labels)
        ward = pieces(n, self.merges[: n - count])
        return pieces(n, self.places.edges[~is_cut(self.places, ward) & ~is_cut(self.places, labels)])

    def _temperatures(self, blocks: Network, labels: Indices, heat: float, sweeps: int) -> Floats:
        unit = self.beta * blocks.lengths[is_cut(blocks, labels)].mean()
        return np.append(unit * np.geomspace(heat, _COLD, sweeps), np.zeros(6))

    def _annealed(self, blocks: Network, labels: Indices, heat: float) -> Indices:
        """Return the better of annealing and of taking only the moves that gain, since heat can undo good borders."""
        trials = [labels]
        most = min(_SWEEPS, _BLOCKS_IN_ALL_SWEEPS // len(labels)) if heat > _COLD else 0
        for sweeps in 0, max(most, _SWEEPS_IN_A_TRY):
            temperatures = self._temperatures(blocks, labels, heat, sweeps)
            trials.append(anneal(blocks, labels, self.beta, self.least, temperatures, self.random, self.progress))
        return min(trials, key=lambda trial: cost(blocks, trial, self.beta))

    def _merged_and_split(self, blocks: Network, labels: Indices, tries: int, begin: float, end: float) -> Indices:
        """Return the labels after some tries at merging two clusters, splitting one and letting the borders settle."""
        splitter = Splitter(blocks, self.least, self.random)
        temperatures = self._temperatures(blocks, labels, _WARM, _SWEEPS_IN_A_TRY)
        lowest, spread, pairs = self._survey(blocks, labels)
        for done in range(tries):
            self._report(begin + (end - begin) * done / tries)
            # Cheap merges and wide clusters are drawn most often. Some tries only draw one pair's border anew.
            kept, gone = pairs[int(len(pairs) * self.random.random() ** 3)].tolist()
            divided = int((spread / self.random.exponential(size=len(spread))).argmax())
            divided = kept if self.random.random() < 0.2 else divided
            trial = splitter.merge_and_split(labels, kept, gone, divided)
            if trial is None or sum_by(trial, blocks.shares, 0).min() < self.least:
                continue
            loose = np.zeros(len(spread), np.bool_)
            loose[[kept, gone, divided]] = True
            trial = anneal(blocks, trial, self.beta, self.least, temperatures, self.random, self.progress, loose)
            if cost(blocks, trial, self.beta) < lowest * (1 - _GAIN):
                labels = trial
                lowest, spread, pairs = self._survey(blocks, labels)
        return labels

    def _survey(self, blocks: Network, labels: Indices) -> tuple[float, Floats, Indices]:
        """Return the cost, each cluster's objective, and the pairs of neighboring clusters from cheapest to merge."""
        clusters = merged(blocks, labels)
        order = np.argsort(merge_rises(clusters) - self.beta * clusters.lengths, kind="stable")
        return cost(blocks, labels, self.beta), errors(blocks, labels), clusters.edges[order]


def _numbered_like(before: Indices, labels: Indices) -> Indices:
    """Return the labels renumbered so that territories keep their colors from one pass to the next."""
    from scipy.sparse import coo_array, eye_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The table is sparse, as k may be in the thousands. A trace on its diagonal makes sure that all can be paired.
    k = int(labels.max()) + 1
    shared = coo_array((np.ones(len(labels)), (labels, before)), (k, k)).tocsr() + eye_array(k) / 2**20
    return min_weight_full_bipartite_matching(shared, maximize=True)[1].astype(np.int64)[labels]
