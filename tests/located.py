"""A small seeded portfolio with postcodes and places, and plain versions of what pricing does with it."""

import numpy as np
import pandas as pd

from tests.core.spatial.layouts import country


def located_policies(seed=0, places=40, rows=3_000, risk="smooth"):
    """Claims are frequent, so that so few rows show real differences."""
    xy, exposure, mean, _ = country("even", risk, places, 1_000, seed)
    random = np.random.default_rng([seed, 1])
    place, years = np.arange(rows) % places, random.integers(1, 9, rows) / 8
    claims = random.poisson(0.4 * years * (10 * mean / exposure)[place] ** 2)
    columns = {
        "postcode": [f"{7 * number:04}" for number in place],
        "zone": np.where(xy[place, 0] < 150, "West", "East"),
        "longitude": (4 + xy[place, 0] / 70).round(4),
        "latitude": (50 + xy[place, 1] / 111).round(4),
        "model": random.choice(list("ABCDEFGH"), rows),
        "age": random.integers(18, 80, rows),
        "year": random.integers(2024, 2027, rows),
        "exposure": years,
        "premium": 900 * years,
        "claims": claims,
        "claim_amount": (claims * random.lognormal(7, 0.5, rows)).round(),
    }
    return pd.DataFrame(columns)


def changed(policies, rows, **values):
    return policies.assign(**{name: policies[name].mask(rows, value) for name, value in values.items()})


def sums_by(policies, key):
    sums = policies.groupby(key)[["exposure", "claims", "claim_amount", "premium"]].sum()
    return sums.assign(expected=sums.exposure * sums.claims.sum() / sums.exposure.sum())


def deviance(claims, means):
    """Return the Poisson deviance as the textbooks write it."""
    return 2 * (claims * np.log(np.where(claims > 0, claims / means, 1)) - (claims - means)).sum()


def says(result, words):
    return any(words in note for note in result.notes)
