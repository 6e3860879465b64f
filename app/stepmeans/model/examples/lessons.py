"""Small tables to step through, and generated ones on which the methods mislead. The empty window lists them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    table: str
    start: dict[str, tuple[float, ...]]
    """The features, with their starting centroids if those are given."""
    multipliers: dict[str, float] = field(default_factory=dict)
    selected: int | None = None
    k: int = 2
    tab: str = "Map"


def _generated(header: str, *groups: tuple[int, Callable[[Random], tuple[object, ...]]]) -> str:
    """Return a table with so many rows from each of these draws. The seed is fixed, so the lesson's text holds."""
    random = Random(7)
    rows = [draw(random) for size, draw in groups for _ in range(size)]
    random.shuffle(rows)
    cells = ((f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) for row in rows)
    return "\n".join([f"row,{header}", *(f"{number},{','.join(row)}" for number, row in enumerate(cells, 1))])


def _blob(name: str, x: float, y: float, across: float, up: float) -> Callable[[Random], tuple[object, ...]]:
    return lambda random: (random.gauss(x, across), random.gauss(y, up), name)


def _room(random: Random, area: float, name: str) -> tuple[object, ...]:
    height = round(random.gauss(3, 0.4), 2)
    return random.gauss(area, 4), height, round(1000 * height), name


def _driver(random: Random) -> tuple[object, ...]:
    along, across = random.gauss(0, 3), random.gauss(0, 0.6)
    return 10 + along + across, 10 + along - across, "yes" if across > 0.3 else "no"


_THREE_GROUPS = ("left", 0, 0), ("upper", 10, 2.5), ("lower", 10, -2.5)
LESSONS = (
    Lesson(
        "A multiplier counts squared",
        "Row P is at a squared distance of 2.74 from centroid 1 and 1.94 from centroid 2, so it joins cluster 2. "
        "Set the multiplier of z1 to 0.5 and that of z2 to 2. The z2 terms now count four times and the z1 terms a "
        "quarter, which gives 2.5225 against 6.8225, and P changes sides.",
        "name,z1,z2\nP,1.5,0.7\nA,0,0\nB,2,2\n",
        {"z1": (0, 2), "z2": (0, 2)},
        selected=0,
    ),
    Lesson(
        "Assign, update, assign",
        "Four rows have just joined their nearest centroids, and the objective is 2. Update the centroids: the second "
        "moves to (3.5, 2), the plain mean of its rows, and the objective falls to 1.5. The next assign step moves "
        "no row, which is what converged means.",
        "name,z1,z2\nA,0,0\nB,0,2\nC,3,1\nD,4,3\n",
        {"z1": (0, 4), "z2": (1, 2)},
        {"z2": 0.5},
    ),
    Lesson(
        "Four points on a line",
        "With one feature, the boundary lies halfway between the centroids. Step on, and they go from 0 and 8 to "
        "1 and 9, which halves the objective from 8 to 4. Then drag a centroid elsewhere. Does the run end the same?",
        "name,x\nA,0\nB,2\nC,8\nD,10\n",
        {"x": (0, 8)},
    ),
    Lesson(
        "One direction holds everything",
        "These rows lie on the line y = x. The Components tab shows that the first direction, (0.707, 0.707), carries "
        "all the variance, so one number per row loses nothing. Change a multiplier and the direction leans toward "
        "the feature that counts for more.",
        "name,x,y\nA,-3,-3\nB,-1,-1\nC,1,1\nD,3,3\n",
        {"x": (-1, 1), "y": (-1, 1)},
    ),
    Lesson(
        "Elongated groups",
        "There are two long groups, but k-means looks for round ones and cuts across both. Raise the multiplier of y "
        "to 4, which makes the groups rounder, and they are found.",
        _generated("x,y,group", (150, _blob("lower", 0, 0, 4, 0.3)), (150, _blob("upper", 0, 3, 4, 0.3))),
        {"x": (), "y": ()},
    ),
    Lesson(
        "Unequal densities",
        "One group is tight and the other wide. The boundary lies halfway between the centroids whatever their "
        "spread, so the tight cluster takes rows of the wide group. Color the map by group to see which.",
        _generated("x,y,group", (200, _blob("tight", 0, 0, 0.35, 0.35)), (150, _blob("wide", 5, 0, 2, 2))),
        {"x": (), "y": ()},
    ),
    Lesson(
        "An identifier as a feature",
        "These made-up customers are either young or old, but the clusters follow their customer numbers, which mean "
        "nothing and are far larger than the ages. Switch customer off, and the age groups appear.",
        _generated(
            "customer,age,group",
            (60, lambda random: (random.randrange(100_000, 999_999), random.randint(20, 32), "young")),
            (60, lambda random: (random.randrange(100_000, 999_999), random.randint(58, 75), "old")),
        ),
        {"customer": (), "age": ()},
    ),
    Lesson(
        "Meters or millimeters",
        "Unscaled, these rooms fall into small and large by their area. Switch height_m off and height_mm on: the "
        "same heights in another unit now decide the clusters. With the z-score scale, the unit makes no difference.",
        _generated(
            "area_m2,height_m,height_mm,group",
            (60, lambda random: _room(random, 20, "small")),
            (60, lambda random: _room(random, 50, "large")),
        ),
        {"area_m2": (), "height_m": ()},
    ),
    Lesson(
        "A local optimum",
        "Go to the last step: the run has converged with two centroids in one group and one between the other two. "
        "No step can mend that. Drag a centroid from the left to the right, step on, and the objective ends far lower.",
        _generated("x,y,group", *((60, _blob(name, x, y, 0.7, 0.7)) for name, x, y in _THREE_GROUPS)),
        {"x": (0, 0, 10), "y": (-0.5, 0.5, 0)},
    ),
    Lesson(
        "A falling objective does not choose k",
        "These points are spread evenly, with no groups at all. The objective still falls with every further cluster, "
        "and even bends. Read the verdict, then look at the gap score, which compares with just such points.",
        _generated("x,y", (400, lambda random: (random.uniform(0, 10), random.uniform(0, 10)))),
        {"x": (), "y": ()},
        k=4,
        tab="Validate",
    ),
    Lesson(
        "A first component that misses the outcome",
        "The first component holds over 90% of the variance, but variance is not risk. Color the map by claimed: "
        "the claims lie to one side of the long direction, and only the small second component tells them apart.",
        _generated("x,y,claimed", (300, _driver)),
        {"x": (), "y": ()},
    ),
)
