"""A synthetic sample for each job. Light to import, since the empty window lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stepmeans.bundled import resource


@dataclass(frozen=True, eq=False)
class Sample:
    job: str
    about: str
    path: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As the library takes them."""
    tab: str = "Map"
    """Where the job begins."""
    points: bool = False
    """Whether it opens with model points picked."""


def sample_path(name: str) -> str:
    return str(resource(f"samples/{name}"))


SAMPLES = (
    Sample(
        "Segments",
        "A motor portfolio, judged by its claims",
        sample_path("synthetic_motor.csv"),
        {"log": "density", "key": "policy_id", "measure": ["claims/exposure", "claim_amount/premium"]},
    ),
    Sample(
        "Territories",
        "Motor policies by postcode, in an invented country",
        sample_path("synthetic_postcodes.csv.gz"),
        {"by": "postcode", "k": 6},
    ),
    Sample(
        "Model points",
        "Term policies, checked against two stresses",
        sample_path("synthetic_life/pv_base.csv"),
        {
            "k": 200,
            "join": {"policy_id": sample_path("synthetic_life/cash_flows.csv")},
            "check": [sample_path(f"synthetic_life/pv_{stress}.csv") for stress in ("lapse", "mortality")],
        },
        "Model points",
        points=True,
    ),
    Sample(
        "Yield curve",
        "Level, slope and curvature of daily changes",
        sample_path("synthetic_yield_curve.csv"),
        {"changes": True, "scale": "none"},
        "Components",
    ),
)
