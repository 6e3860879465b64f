"""Small jobs that between them call every kernel, so that the bundle can hold them all compiled."""

import numpy as np
import pandas as pd

import stepmeans
from stepmeans.core.runtime.progress import QUIET
from stepmeans.model.warm_up import warm_up

random = np.random.default_rng(0)
rows = pd.DataFrame({"age": random.uniform(18, 80, 200), "value": random.lognormal(9, 1, 200)})
places = pd.DataFrame(
    {
        "area": [f"Area {number}" for number in range(200)],
        "long": random.uniform(3, 6, 200),
        "lat": random.uniform(50, 51, 200),
        "exposure": random.uniform(50, 150, 200),
        "claims": random.poisson(np.linspace(3, 30, 200)),
    }
)

warm_up(QUIET)
stepmeans.fit(rows, 3, start="random-grouping", thorough=True, silhouette=True, stability=True)
stepmeans.fit(rows[["age"]], 3, thorough=True)
stepmeans.fit(places, 4, by="area", location="long,lat", connected=True)
stepmeans.compress(rows, 150)
stepmeans.fit(pd.DataFrame(random.normal(size=(200, 12))).add_prefix("x"), 150)
