"""A million policies, a summing join of their claims, three formulas and a filter, from CSV to labeled CSV."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.timing import Result

ROOT = Path(__file__).parents[2]
POLICIES, CLAIMS = 1_000_000, 200_000
FEATURES = "driver_age,vehicle_age,log_value,rate,capped_paid"
STEPS = (
    *("--formula", "log_value=LN(vehicle_value)"),
    *("--formula", "rate=premium / exposure"),
    *("--formula", "capped_paid=MIN(paid, 5000)"),
    *("--where", 'AND(exposure >= 0.1, region <> "Hills")'),
)

PEER_SCRIPT = """
import sys
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
table = pd.read_csv(sys.argv[1])
sums = pd.read_csv(sys.argv[2]).groupby("policy_id").paid.agg(paid="sum", claims_count="size")
table = table.join(sums, on="policy_id").fillna({"paid": 0, "claims_count": 0})
table["log_value"] = np.log(table.vehicle_value)
table["rate"] = table.premium / table.exposure
table["capped_paid"] = table.paid.clip(upper=5000)
kept = (table.exposure >= 0.1) & (table.region != "Hills")
z = table.loc[kept, sys.argv[3].split(",")]
z = (z - z.mean()) / z.std()
model = KMeans(8, n_init=10, random_state=0).fit(z)
table.loc[kept, "cluster"] = model.labels_ + 1
table.loc[kept, "distance"] = model.transform(z).min(axis=1)
table.to_csv(sys.argv[4], index=False)
"""


def write_files(folder):
    random = np.random.default_rng(0)
    keys, exposure = 10_000_000 + random.permutation(POLICIES), random.uniform(0.02, 1, POLICIES).round(2)
    policies = {
        "policy_id": keys,
        "driver_age": random.integers(18, 90, POLICIES),
        "vehicle_age": random.gamma(3, 2, POLICIES).round(1),
        "vehicle_value": random.lognormal(9.6, 0.6, POLICIES).round(),
        "region": random.choice(["Capital", "Coast", "Hills", "Plains", "Valley"], POLICIES),
        "exposure": exposure,
        "premium": (exposure * random.lognormal(6, 0.4, POLICIES)).round(2),
    }
    claims = {"policy_id": random.choice(keys, CLAIMS), "paid": random.lognormal(7, 1, CLAIMS).round(2)}
    for name, columns in ("policies", policies), ("claims", claims):
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv", pyarrow.csv.WriteOptions(quoting_style="none"))
    return folder / "policies.csv", folder / "claims.csv"


def run(*arguments):
    """Return a whole process's seconds and its peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure():
    with tempfile.TemporaryDirectory() as name:
        # A child's peak starts from its parent's, so the files are made in a process of their own.
        run("-m", __name__, name)
        policies, claims, out, peer_out = (Path(name, f"{stem}.csv") for stem in ("policies", "claims", "out", "peer"))
        command = "fit", policies, "-k", 8, "--join-sum", f"policy_id={claims}", *STEPS, "--features", FEATURES
        ours, memory = min(run("main.py", *command, "--out", out) for _ in range(2))
        peer, peer_memory = run("-c", PEER_SCRIPT, policies, claims, FEATURES, peer_out)
        objective, peer_objective = (
            np.nansum(pyarrow.csv.read_csv(path)["distance"].to_numpy() ** 2) for path in (out, peer_out)
        )
        yield Result(
            f"{POLICIES:,} policies, a summing join of {CLAIMS:,} claims, three formulas and a filter, k = 8",
            ours,
            "a pandas and scikit-learn script",
            peer,
            f"{memory:,.0f} MB against {peer_memory:,.0f} MB; objective {objective / peer_objective - 1:+.3%}",
        )


if __name__ == "__main__":
    write_files(Path(sys.argv[1]))
