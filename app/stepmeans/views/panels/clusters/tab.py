"""The Clusters tab: the answer first, then the figures behind it."""

from functools import partial

from stepmeans.model.document import Document
from stepmeans.model.selection import Selection
from stepmeans.views.panels.clusters.picture_pages import CentroidsPage, DistributionsPage
from stepmeans.views.panels.clusters.profile_page import ProfilePage
from stepmeans.views.panels.clusters.table_pages import CrossTabPage, OutcomesPage
from stepmeans.views.widgets.sections import Builders, Sections


class ClustersTab(Sections):
    def __init__(self, document: Document, selection: Selection) -> None:
        self.outcomes = OutcomesPage(document, selection)
        sections: Builders = {
            "centroids": ("What sets them apart", partial(CentroidsPage, document)),
            "profile": ("Means, totals and ratios", partial(ProfilePage, document)),
            "distributions": ("How a column spreads in each", partial(DistributionsPage, document)),
            "cross-tab": ("The mix of a text column, or of today's groups", partial(CrossTabPage, document)),
        }
        super().__init__(document.jobs, sections, ["centroids", "profile"], self.outcomes)
