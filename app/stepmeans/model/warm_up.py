"""Loading the kernels, or on the very first start compiling them, while the user is still choosing a file."""

import numpy as np

from stepmeans.core import raster
from stepmeans.core.lloyd.distinct import require_distinct
from stepmeans.core.lloyd.nearest import nearest_labels
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts.search import run_restart
from stepmeans.plots.palette import cluster_rgb


def warm_up(progress: Progress) -> None:
    """In the order in which a first picture needs them."""
    points = prepare(np.eye(2))
    require_distinct(points, 2)
    run = run_restart(points, 2, "k-means++", 0, 0, progress)
    progress.check()
    xy, _ = raster.project(points.values, np.eye(2), np.zeros(2))
    raster.render(xy, run.labels, cluster_rgb(2), (0.0, 1.0, 0.0, 1.0), (16, 16))
    nearest_labels(points, run.centroids, progress)
    raster.nearest_dot(xy, 0.0, 0.0, 1.0, 1.0)
