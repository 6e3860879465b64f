"""The Clusters tab, one page at a time."""

from functools import partial

from stepmeans.model.document import Document
from stepmeans.views.panels.clusters.picture_pages import CentroidsPage, DistributionsPage, SilhouettePage
from stepmeans.views.panels.clusters.profile_page import ProfilePage
from stepmeans.views.panels.clusters.table_pages import CrossTabPage, RowsPage, StabilityPage
from stepmeans.views.widgets.panel import LazyPage, Pages

_PAGES = {
    "Profile": ProfilePage,
    "Centroids": CentroidsPage,
    "Distributions": DistributionsPage,
    "Rows": RowsPage,
    "Cross-tab": CrossTabPage,
    "Silhouette": SilhouettePage,
    "Stability": StabilityPage,
}


class ClustersTab(Pages):
    def __init__(self, document: Document) -> None:
        super().__init__({title: LazyPage(partial(page, document)) for title, page in _PAGES.items()})
