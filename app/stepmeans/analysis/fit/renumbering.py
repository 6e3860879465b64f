"""Numbering the same clusters by another measure."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.naming import Naming
from stepmeans.analysis.recipe.recipe import Measure
from stepmeans.core.runtime.progress import QUIET, Progress


def renumbered(fit: Fit, order_by: Measure | None, progress: Progress = QUIET) -> Fit:
    """The Fit of the Recipe with that `order_by`, in which each name has followed its cluster."""
    new = make_fit(fit.table, fit.recipe.but(order_by=order_by), progress, fit.prepared)
    naming = Naming.of(fit, fit.recipe.notes.cluster_names)
    return naming.onto(new) if naming else new
