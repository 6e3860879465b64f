"""Random functions of a row, of the kinds that a projection model's results are made of.

Points that reproduce the totals of many such probes tend to reproduce those of results that they never saw. Half are
kinks |a·x - b|, as from caps, floors and guarantees. The others are a column times a smooth step in the logs of all
the columns, as when a stress scales an amount by a factor that depends on ratios between amounts.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Singles
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.runtime.progress import Progress

_SAMPLE = 5_000
_RIDGE = 1e-3  # Keeps a direction of mere rounding, as in net = premiums - claims, from being blown up.
_STEEPNESS = 2.0
_EVENING = 0.15  # From 0, where the few broadest shapes outweigh all others, to 0.5, where all count alike.


def whitening(values: Floats) -> Floats:
    """(p, p) stretches every direction to the same variance, with 1 in all.

    A small difference between two large columns, such as a margin, then counts as much as their common size.
    """
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(values.T, bias=True)))
    variances = np.maximum(variances, 0)
    if variances[-1] < 1e-20:
        return np.zeros_like(directions)
    padded = variances + _RIDGE * variances.mean()
    # Turning back makes the result independent of the signs and order of the eigenvectors.
    return (directions / np.sqrt(padded * (variances / padded).sum())) @ directions.T


def probe_gaps(
    values: Floats,
    zeros: Floats,
    stretch: Floats,
    rows: Indices,
    count: int,
    random: np.random.Generator,
    progress: Progress,
) -> Singles:
    """(rows, count) each probe less its mean over all the values and its linear part, with a variance of 1 in all."""
    probes = _Probes(values, zeros, stretch, count // 2, random)

    def total(start: int, stop: int) -> Floats:
        return probes.of(values[start:stop]).sum(axis=0, dtype=np.float64)

    means = np.sum(threads.each_range(total, len(values), count * (1 + len(stretch) // 16), progress), axis=0)
    means = (means / len(values)).astype(np.float32)
    middle = values.mean(axis=0)

    def centered(chosen: Indices) -> tuple[Singles, Singles]:
        block = values[chosen]
        return probes.of(block) - means, ((block - middle) @ stretch).astype(np.float32)

    # Whatever part of a probe is linear holds once the columns do, so only its curvature is kept.
    curved, linear = centered(rows[:: len(rows) // _SAMPLE + 1])
    products = (linear.T @ linear).astype(np.float64) + 1e-6 * len(linear) * np.eye(len(stretch))
    slopes = np.linalg.solve(products, linear.T @ curved).astype(np.float32)
    curved -= linear @ slopes
    mixing = _mixing((curved.T @ curved).astype(np.float64) / len(curved))
    gaps = np.empty((len(rows), count), np.float32)

    def fill(start: int, stop: int) -> None:
        curved, linear = centered(rows[start:stop])
        gaps[start:stop] = (curved - linear @ slopes) @ mixing

    threads.each_range(fill, len(rows), count, progress)
    return gaps


def _mixing(products: Floats) -> Singles:
    """Give the two kinds of probe equal say, and the finer shapes more."""
    half = len(products) // 2
    scales = np.repeat(np.maximum(np.diag(products).reshape(2, half).sum(axis=1), 1e-6) ** -0.5, half)
    variances, shapes = np.linalg.eigh(products * np.outer(scales, scales))
    factors = np.maximum(variances, 1e-5 * max(variances[-1], 1e-3)) ** -_EVENING
    factors /= np.sqrt(max(float(variances @ factors**2), 1.0))
    return (scales[:, None] * (shapes * factors) @ shapes.T).astype(np.float32)


class _Probes:
    def __init__(self, values: Floats, zeros: Floats, stretch: Floats, each: int, random: np.random.Generator) -> None:
        sample = values[:: len(values) // _SAMPLE + 1]
        # A column of one sign is measured from the end that it crowds against, so that its origin does not matter.
        low, middle, high = values.min(axis=0), np.median(sample, axis=0), values.max(axis=0)
        ends = np.where(middle - low <= (high - middle) * (1 + 1e-6), low, high)
        self._zeros = np.where((low + 1e-9 < zeros) & (zeros < high - 1e-9), zeros, ends)
        sizes = np.abs(sample - self._zeros)
        self._units = np.array([np.median(column[column > 0]) / 4 if column.any() else 1.0 for column in sizes.T])
        logs = self._logs(sample)
        spreads = np.where(np.ptp(logs, axis=0) > 0, logs.std(axis=0), np.inf)
        log_stretch = _STEEPNESS * whitening(logs / spreads) / spreads[:, None]

        self._planes = []
        for coordinates, matrix in (sample, stretch), (logs, log_stretch):
            directions = matrix @ random.normal(size=(len(matrix), each))
            through = np.einsum("ij,ji->i", coordinates[random.integers(len(sample), size=each)], directions)
            self._planes.append(np.vstack([directions, -through]).astype(np.float32))
        self._columns = random.integers(len(stretch), size=each)
        self._sizes = np.sqrt(np.square(sizes).mean(axis=0))
        self._sizes[self._sizes == 0] = np.inf

    def of(self, block: Floats) -> Singles:
        out = np.empty((len(block), 2 * len(self._columns)), np.float32)
        amounts = ((block - self._zeros) / self._sizes).astype(np.float32)
        _probe(np.ascontiguousarray(block), self._logs(block), amounts, self._columns, *self._planes, out)
        return out

    def _logs(self, block: Floats) -> Floats:
        return np.ascontiguousarray(np.arcsinh((block - self._zeros) / self._units))


@kernel
def _probe(
    values: Floats, logs: Floats, amounts: Singles, columns: Indices, kinks: Singles, steps: Singles, out: Singles
) -> None:
    p, each = values.shape[1], len(columns)
    plain, logged = np.empty(each, np.float32), np.empty(each, np.float32)
    for row in range(len(values)):
        for probe in range(each):
            plain[probe], logged[probe] = kinks[p, probe], steps[p, probe]
        for j in range(p):
            value, log = np.float32(values[row, j]), np.float32(logs[row, j])
            for probe in range(each):
                plain[probe] += value * kinks[j, probe]
                logged[probe] += log * steps[j, probe]
        for probe in range(each):
            out[row, probe] = abs(plain[probe])
            logged[probe] /= np.sqrt(np.float32(1) + logged[probe] * logged[probe])
        for probe in range(each):
            out[row, each + probe] = amounts[row, columns[probe]] * logged[probe]
