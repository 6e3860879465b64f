"""Small tables to step through by hand. Light to import, since the empty window lists them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    table: str
    start: dict[str, tuple[float, ...]]
    """The features, with their starting centroids."""
    multipliers: dict[str, float] = field(default_factory=dict)
    selected: int | None = None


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
        "An unscaled income takes over",
        "These made-up customers are either young or old, but nothing is scaled, so income holds nearly all of the "
        "distance and the clusters ignore age. Choose the z-score scale and the age groups appear. Then go back to no "
        "scale and switch on customer_id: a meaningless number takes over in the same way.",
        "customer_id,age,income\n910442,23,41000\n120077,25,52000\n745310,27,47000\n188203,24,58000\n"
        "866019,29,44000\n230554,26,55000\n151876,63,43000\n803925,66,54000\n274148,68,46000\n"
        "957731,64,57000\n109362,70,49000\n788690,67,51500\n",
        {"age": (23, 64), "income": (47000, 52000)},
    ),
)
