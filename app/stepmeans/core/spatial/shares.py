"""The least share of the exposure that a territory must have."""

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.network import Network, centroids, is_cut
from stepmeans.core.spatial.splitting import Splitter

_USUAL = 0.01
_PATIENCE = 150  # Tries in a row that bring the shares no nearer.
_MOST_WORK = 40_000_000  # Tries times places.


def default_share(exposure: Floats, k: int) -> float:
    """Return 1%, or half of what k territories could have at most, to two digits, if that is less."""
    return min(_USUAL, float(f"{largest_share(exposure, k) / 2:.2g}"))


def largest_share(exposure: Floats, k: int) -> float:
    """Return a share that the smallest of k territories cannot exceed: 1 / k, or less as places cannot be divided."""
    if not 1 <= k <= len(exposure) or not exposure.any():
        return 0.0
    # If the j largest places are territories by themselves, the other k - j share the rest.
    rest = np.cumsum(np.sort(exposure))[::-1][:k]
    return float((rest / rest[0] / (k - np.arange(k))).min())


def require_room(exposure: Floats, island: Indices, k: int, share: float) -> None:
    """Refuse what no search could achieve. `island` numbers the piece of the graph that each place is in."""
    islands = int(island.max()) + 1
    if not 1 <= k <= len(exposure):
        raise Refusal(f"{len(exposure):,} places cannot make {k:,} territories. Choose k from 1 to {len(exposure):,}.")
    if islands > k:
        raise Refusal(
            f"The places lie in {islands:,} parts with no neighbors between them, and each part needs a territory. "
            f"Choose k of at least {islands:,}, or leave the small parts out."
        )
    if not 0 <= share <= 1:
        raise Refusal("The least share of the exposure must be from 0% to 100%.")
    if share == 0:
        return
    share *= 1 - 1e-12  # A share that fits exactly on paper is not refused for its rounding.
    if share > (largest := largest_share(exposure, k)):
        raise Refusal(
            f"{k:,} territories cannot each have {percent(share)} of the exposure: the smallest can have at most "
            f"{percent(largest)}. Lower the least share, or k."
        )
    room = np.floor(sum_by(island, exposure, islands) / exposure.sum() / share)
    if room.min() < 1 or room.sum() < k:
        raise Refusal(
            f"The places lie in {islands:,} parts with no neighbors between them, which cannot be divided into {k:,} "
            f"territories with {percent(share)} of the exposure each. Lower the least share, or leave small parts out."
        )


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def with_shares(
    network: Network, labels: Indices, least: float, random: np.random.Generator, progress: Progress
) -> Indices | None:
    """Return as many connected clusters, each with the least share, or None if a bounded search finds none.

    Either a small cluster joins its likest neighbor and a large one is split, or two neighbors are divided anew.
    """
    usable = np.minimum(network.shares, least)  # What one place has beyond a whole share helps no other territory.

    def shortfall(labels: Indices) -> Floats:
        return np.maximum(least - sum_by(labels, usable, 0), 0)

    splitter, short = Splitter(network, least, random), shortfall(labels)
    k, failures = len(short), 0
    for _ in range(min(_MOST_WORK // len(labels), 20_000) + 2 * k):
        if not short.any() or failures > _PATIENCE + 5 * k:
            break
        progress.report("Giving each territory its share")
        kept = int(random.choice(np.flatnonzero(short)) if random.random() < 0.7 else random.integers(k))
        pairs = labels[network.edges[is_cut(network, labels)]]
        beside = pairs[:, ::-1][pairs == kept]
        failures += 1
        if not len(beside):
            continue
        held = sum_by(labels, usable, k)
        if short[kept] and held.max() >= 2 * least and random.random() < 0.7:
            means = centroids(network, labels)[0]
            gone = int(beside[np.square(means[beside] - means[kept]).sum(axis=1).argmin()])
            divided = int((held * (held >= 2 * least) * random.random(k)).argmax())
        else:
            gone = divided = int(random.choice(beside))
        trial = splitter.merge_and_split(labels, kept, gone, divided)
        # With squares, a shortfall gains by spreading to neighbors, and so travels to where there is exposure to spare.
        if trial is not None and (change := np.square(shortfall(trial)).sum() - np.square(short).sum()) <= 0:
            labels, short, failures = trial, shortfall(trial), 0 if change < 0 else failures
    return None if short.any() else labels
