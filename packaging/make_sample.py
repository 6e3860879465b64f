"""Write the synthetic samples that ship with the application. No row describes a real policy or a real market."""

from pathlib import Path

import numpy as np
import pandas as pd

# Share, then the typical driver age, vehicle age, value, distance, density and claim frequency.
SEGMENTS = np.array(
    [
        (0.20, 26, 10.0, 7_500, 11_500, 2_600, 0.19),  # young, in town, older cars
        (0.36, 43, 5.0, 19_000, 15_000, 520, 0.09),  # suburban families
        (0.17, 47, 1.8, 41_000, 28_000, 1_100, 0.13),  # new cars, long commutes
        (0.27, 68, 9.0, 11_000, 7_000, 110, 0.06),  # retired, rural
    ]
)
REGIONS = ["Capital", "Coast", "Hills", "Plains", "Valley"]
REGION_SHARES = [(6, 2, 0.3, 0.5, 1.2), (2, 2.5, 1, 2, 2.5), (4, 3, 0.5, 1, 1.5), (0.3, 2.5, 3.5, 2.7, 1)]


def portfolio(rows=5_000, seed=2027):
    random = np.random.default_rng(seed)
    segment = random.choice(len(SEGMENTS), rows, p=SEGMENTS[:, 0])
    _, age, vehicle_age, value, distance, density, frequency = SEGMENTS[segment].T

    def around(typical, spread):
        return typical * random.lognormal(0, spread, rows)

    exposure = np.where(random.random(rows) < 0.6, 1.0, random.uniform(0.05, 1, rows)).round(2)
    value, distance = around(value, 0.24).round(-2), around(distance, 0.2).round(-2)
    frequency = around(frequency, 0.2)
    claims = random.poisson(frequency * exposure)
    severity = 1_100 + 0.05 * value
    table = pd.DataFrame(
        {
            "policy_id": [f"{number:05}" for number in np.sort(random.choice(99_999, rows, replace=False) + 1)],
            "driver_age": np.clip(random.normal(age, 2.5 + age / 16), 18, 92).round().astype(int),
            "vehicle_age": np.clip(random.normal(vehicle_age, 0.8 + vehicle_age / 6), 0, None).round(1),
            "vehicle_value": pd.array(value, "Int64"),
            "annual_km": pd.array(distance, "Int64"),
            "density": around(density, 0.45).round().astype(int),
            "region": [random.choice(REGIONS, p=np.divide(REGION_SHARES[s], 10)) for s in segment],
            "exposure": exposure,
            "premium": (around(90 + 1.25 * frequency * severity, 0.1) * exposure).round(2),
            "claims": claims,
            "claim_amount": (claims * around(severity * np.exp(-0.32), 0.8)).round(2),
        }
    )
    table.loc[random.choice(rows, 9, replace=False), "annual_km"] = pd.NA
    table.loc[random.choice(rows, 3, replace=False), "vehicle_value"] = pd.NA
    return table


def term_policies(rows=2_000, seed=2027):
    """Return the input of a projection model."""
    random = np.random.default_rng(seed)
    term = random.choice([10, 15, 20], rows)
    return pd.DataFrame(
        {
            "policy_id": np.arange(1, rows + 1),
            "age_at_entry": random.integers(20, 60, rows),
            "sex": random.choice(["F", "M"], rows),
            "policy_term": term,
            "years_in_force": random.integers(0, term),
            "sum_assured": 5_000 * random.integers(4, 120, rows),
            "policy_count": 1,
        }
    )


def projected(policies, mortality=1.0, lapses=1.0):
    """Return each policy's present values at 3% and its net cash flows, under multiples of the two decrements."""
    entry, term, passed, assured = (
        policies[[name]].to_numpy() for name in ("age_at_entry", "policy_term", "years_in_force", "sum_assured")
    )
    years, base_rate = np.arange(20), np.where(policies[["sex"]] == "M", 3e-5, 2e-5)
    premium = 60 + 1.25 * assured * base_rate * np.exp(0.095 * (entry + 0.55 * term))
    dying = mortality * base_rate * np.exp(0.095 * (entry + passed + years))
    lapsing = lapses * np.maximum(0.1 - 0.015 * (passed + years), 0.02)
    staying = (1 - dying) * (1 - lapsing)
    in_force = np.cumprod(staying, axis=1) / staying * (passed + years < term)
    flows = {
        "premiums": in_force * premium,
        "claims": in_force * dying * assured,
        "expenses": in_force * (45 * 1.02**years + 0.04 * premium),
    }
    flows["net"] = flows["premiums"] - flows["claims"] - flows["expenses"]
    values = {f"pv_{name}": (flow @ 1.03 ** -years.astype(float)).round(2) for name, flow in flows.items()}
    yearly = {f"year_{year + 1}": flows["net"][:, year].round(2) + 0.0 for year in range(10)}
    return policies[["policy_id"]].assign(**values), policies[["policy_id"]].assign(**yearly)


def life_files():
    policies = term_policies()
    base, cash_flows = projected(policies)
    return {
        "policies": policies,
        "pv_base": base,
        "cash_flows": cash_flows,
        "pv_lapse": projected(policies, lapses=1.5)[0],
        "pv_mortality": projected(policies, mortality=1.15)[0],
    }


def yield_curves(days=520, seed=2027):
    """Return daily spot rates in percent: Nelson and Siegel's three factors as random walks, plus a little noise."""
    random = np.random.default_rng(seed)
    terms = {"3M": 0.25, "6M": 0.5} | {f"{years}Y": years for years in (1, 2, 3, 4, 5, 7, 10, 15, 20, 30)}
    scaled = np.array(list(terms.values())) / 2.0
    slope = (1 - np.exp(-scaled)) / scaled
    shapes = np.array([np.ones(len(terms)), slope - 0.5, slope - np.exp(-scaled) - 0.18])
    turbulence = 1 + 1.2 * np.exp(-(((np.arange(days) - 0.6 * days) / 30) ** 2))
    moves = random.normal(size=(days, 3)) * [0.035, 0.045, 0.07] * turbulence[:, None]
    rates = (np.array([3.0, -1.8, 0.5]) + moves.cumsum(axis=0)) @ shapes + random.normal(0, 0.002, (days, len(terms)))
    table = pd.DataFrame(rates.round(3), columns=list(terms))
    table.insert(0, "date", pd.bdate_range("2024-01-02", periods=days).strftime("%Y-%m-%d"))
    return table


def postcodes(random, count=520):
    """Return an invented island in the open Atlantic, with each postcode's share of the policies and its true risk."""
    spots = random.uniform(-150, 150, (40 * count, 2)) @ [1, 1j]  # Kilometers east and north, as complex numbers.
    angle = np.angle(spots)
    coast = 92 + 20 * np.cos(2 * angle - 0.7) + 11 * np.sin(3 * angle + 0.5) + 6 * np.sin(5 * angle + 2)
    spots = spots[(abs(spots) < coast) & (abs(spots - (22 - 78j)) > 30)]
    cities, sizes = np.array([28 - 28j, -62 - 22j, 66 + 52j, -18 + 42j]), np.array([1.0, 0.7, 0.6, 0.35])

    def urban(at, reach):
        return np.exp(-((abs(at[:, None] - cities) / reach) ** 2)) @ sizes

    # Each postcode goes where there is most room, and one in a city needs less.
    room, chosen, crowding = np.full(len(spots), np.inf), [], 1 + urban(spots, 18)
    for _ in range(count):
        chosen.append(room.argmax())
        room = np.minimum(room, abs(spots - spots[chosen[-1]]) * crowding)
    at = spots[chosen]
    zone = abs(at[:, None] - np.array([-70 - 30j, -30 + 45j, -10 - 25j, 55 - 15j, 55 + 50j])).argmin(axis=1)
    order = np.lexsort((at.real, -at.imag // 15, zone))
    at, zone = at[order], zone[order]
    people = random.lognormal(0, 0.6, count) * (1 + 3 * urban(at, 16))
    return pd.DataFrame(
        {
            "postcode": 1000 * (zone + 1) + 5 * (np.arange(count) - np.searchsorted(zone, zone)),
            "zone": np.array(["West", "North", "Midland", "South", "East"])[zone],
            "longitude": (-35 + at.real / 78.8).round(3),
            "latitude": (45 + at.imag / 111.1).round(3),
            "share": people / people.sum(),
            "risk": np.exp(0.85 * urban(at, 27) + 0.0022 * at.real + random.normal(0, 0.04, count)),
        }
    )


def located_policies(rows=60_000, seed=2027):
    """Return three years of motor policies. Risk is high around four cities, which today's zones ignore."""
    random = np.random.default_rng(seed)
    places = postcodes(random)
    table = places.iloc[random.choice(len(places), rows, p=places.share)]
    exposure = np.where(random.random(rows) < 0.75, 1.0, random.integers(1, 10, rows) / 10)
    claims = random.poisson(0.085 * table.risk * exposure)
    rate = table.zone.map(table.groupby("zone").risk.mean() * 290).round(-1)
    table = table.drop(columns=["share", "risk"]).assign(
        year=random.integers(2024, 2027, rows),
        exposure=exposure,
        premium=(rate * exposure).round().astype(int),
        claims=claims,
        claim_amount=(claims * random.lognormal(7.4, 0.8, rows)).round().astype(int),
    )
    return table.sort_values(["postcode", "year"], kind="stable")


def write(table, name, packed=False):
    path = Path(__file__).parent.parent / "resources" / "samples" / f"{name}.csv{'.gz' if packed else ''}"
    path.parent.mkdir(exist_ok=True)
    # Without a time in it, the packed file is the same on every run.
    table.to_csv(path, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0} if packed else None)


if __name__ == "__main__":
    write(yield_curves(), "synthetic_yield_curve")
    for name, table in life_files().items():
        write(table, f"synthetic_life/{name}")
    write(portfolio(), "synthetic_motor")
    write(located_policies(), "synthetic_postcodes", packed=True)
