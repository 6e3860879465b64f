"""How much better relativities predict unseen claims than one rate for all."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats
from stepmeans.core.credibility import LEAST_RELATIVITY


class Saving(NamedTuple):
    deviance: float
    standard_error: float


def deviance_saved(relativity: Floats, claims: Floats, expected: Floats) -> Saving:
    """Return 2 Σ (N log r - E (r - 1)) over held-out rows, with its standard error. Each array has one entry a row.

    The error comes from the spread of the rows' terms. Few rows or few claims can hide that spread, so it is never
    less than Poisson claims would give.
    """
    relativity = np.maximum(relativity, LEAST_RELATIVITY)
    logs = np.log(relativity)
    terms = 2 * (claims * logs - expected * (relativity - 1))
    spread = len(terms) * terms.var(ddof=1) if len(terms) > 1 else 0.0
    poisson = 4 * (expected * relativity * logs**2).sum()
    return Saving(float(terms.sum()), float(np.sqrt(max(spread, poisson))))
