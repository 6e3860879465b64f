"""Ward's merging along edges, with row weights."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.network import Network, squared_steps
from stepmeans.core.spatial.tournament import empty_queue, set_key

_BATCH = 100_000  # Edges looked at between two checks for a cancel.
_TIE = 1e-12  # Among equal values the lightest pair merges first, or one cluster would swallow a flat region.


class _State(NamedTuple):
    means: Floats
    weights: Floats
    ends: Indices
    """(2m,) the cluster at either end of each edge."""
    first: Indices
    """(n,) each cluster's first end, or -1."""
    following: Indices
    """(2m,) the same cluster's next end, or -1."""
    met: Indices
    """(n,) the last merge that found this cluster as a neighbor."""
    keys: Floats
    winners: Indices
    merges: Indices


def ward_merges(network: Network, k: int, progress: Progress) -> Indices:
    """Return (n - k, 2) a node of each of the two clusters that merge, in order. The graph has at most k pieces."""
    n, (a, b) = len(network.weights), network.edges.T
    ends = network.edges.flatten()
    order = np.argsort(ends, kind="stable")
    first, following = np.full(n, -1), np.full(len(ends), -1)
    linked = network.starts[:-1] < network.starts[1:]
    first[linked] = order[network.starts[:-1][linked]]
    following[order[:-1]] = np.where(ends[order[:-1]] == ends[order[1:]], order[1:], -1)

    weights = network.weights.copy()
    rises = (squared_steps(network) + _TIE) * weights[a] * weights[b] / (weights[a] + weights[b])
    merges = np.empty((n - k, 2), np.int64)
    state = _State(network.values.copy(), weights, ends, first, following, np.full(n, -1), *empty_queue(len(a)), merges)
    done = 0
    while done < len(merges):
        progress.report("Merging neighbors", done / len(merges))
        done, rises = _merge(state, done, rises), rises[:0]
    return merges


@kernel
def _merge(state: _State, done: int, rises: Floats) -> int:
    """Return how many merges are done after one more batch. `rises` fills the queue for the first batch."""
    means, weights, ends, first, following, met, keys, winners, merges = state
    for edge in range(len(rises)):
        set_key(keys, winners, edge, rises[edge])
    work = 0
    while done < len(merges) and work < _BATCH:
        kept, gone = ends[2 * winners[1]], ends[2 * winners[1] + 1]
        merges[done, 0], merges[done, 1] = kept, gone
        weights[kept] += weights[gone]
        for j in range(means.shape[1]):
            means[kept, j] += (means[gone, j] - means[kept, j]) * weights[gone] / weights[kept]

        # The two lists of edges become one, with a single edge to each neighbor.
        met[kept] = met[gone] = done
        head = -1
        for end in first[kept], first[gone]:
            while end >= 0:
                edge, other, after = end >> 1, ends[end ^ 1], following[end]
                if keys[edge] < np.inf:
                    rise = np.inf
                    if met[other] != done:
                        met[other], ends[end], following[end], head = done, kept, head, end
                        square = _TIE
                        for j in range(means.shape[1]):
                            difference = means[kept, j] - means[other, j]
                            square += difference * difference
                        rise = square * weights[kept] * weights[other] / (weights[kept] + weights[other])
                    set_key(keys, winners, edge, rise)
                end = after
                work += 1
        first[kept] = head
        done += 1
    return done
