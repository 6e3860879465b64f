import numpy as np
import pandas as pd

import stepmeans
from stepmeans.analysis.fit.naming import Naming


def test_a_name_comes_off_with_a_feature_that_only_helped_to_set_its_cluster_apart():
    """Most rows stay together without the age, but they are then hardly older than the rest."""
    value, noise, other = np.random.default_rng(0).normal(size=(3, 4000))
    frame = pd.DataFrame({"value": value, "age": 0.2 * value + noise, "other": other})

    def fit(age, other):
        return stepmeans.fit(frame, 2, multipliers={"age": age, "other": other}).fit

    naming = Naming().renamed(fit(0.85, 0.1), names := ("Cheap and young", "Dear and old"))
    assert naming.onto(fit(0.7, 0.1)).cluster_names == naming.onto(fit(0.85, 0)).cluster_names == names
    assert naming.onto(fit(0, 0.1)).cluster_names == ("", "")
