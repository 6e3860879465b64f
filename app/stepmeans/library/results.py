"""A fit as the library returns it, fresh or from a project. Each answer is a DataFrame, and clusters count from 1."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import make_frame
from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.results import fit_tables
from stepmeans.analysis.results.cross_tab import cross_tab
from stepmeans.analysis.results.explanation import contribution_table, explain
from stepmeans.analysis.results.profile import Profile, with_kinds
from stepmeans.analysis.results.relativities import has_outcomes, relativity_table
from stepmeans.analysis.validation import judging
from stepmeans.analysis.validation.holdout import compare_holdout
from stepmeans.analysis.validation.unseen_claims import unseen_table
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.runtime.threads import single_blas_thread
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.data.settings.forms import Whole, read_path
from stepmeans.data.settings.setting import read_settings
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import source_of
from stepmeans.files.export.lookup import lookup_columns
from stepmeans.files.project.file_format import Project
from stepmeans.files.project.project import DataChanged, DataMissing, Work, open_project, project_rule
from stepmeans.files.project.reusing import Relocation, apply_to
from stepmeans.files.project.sources import Sources
from stepmeans.files.write.atomic import writing_together
from stepmeans.library.answers import Labeled, NewRows
from stepmeans.library.keywords import EXPORT_SETTINGS, Questions, by_option, documented
from stepmeans.library.outputs import Documents, LabelOutput, Output, PointOutput, check_outputs, write_outputs
from stepmeans.library.study import Data, Given, is_path, read_data, with_frames_held
from stepmeans.library.summaries import Summary, fit_summary, points_summary

if TYPE_CHECKING:
    import pandas as pd

    from stepmeans.analysis.model_points.assessment import Assessment


class Result(Labeled):
    """A fit, with any model points."""

    def __init__(self, work: Work, index: "pd.Index | None" = None) -> None:
        self.work, self._index = work, index

    def __getstate__(self) -> dict[str, Any]:
        """The printed tables hold functions, which cannot be pickled. They are made again when asked for."""
        return {name: value for name, value in vars(self).items() if name != "printed"}

    @property
    def fit(self) -> Fit:
        if self.work.fit is None:
            raise Refusal("The project holds settings but no fit. Open it in the window to see why.")
        return self.work.fit

    @property
    def recipe(self) -> Recipe:
        return self.work.recipe

    @cached_property
    def printed(self) -> Summary:  # type: ignore[override]
        with single_blas_thread:
            return (
                points_summary(self.assessment)
                if self.recipe.model_points
                else fit_summary(self.fit, Questions(), QUIET)
            )

    @property
    def objective(self) -> float:
        """The sum of the squared distances to the centroids, each times its row weight."""
        return self.fit.run.objective

    @property
    def centroids(self) -> "pd.DataFrame":
        """In the data's units, with a column for each feature. A feature with a log has its geometric mean."""
        return fit_tables.centroid_table(self.fit).frame()

    @property
    def clusters(self) -> "pd.DataFrame":
        """Each cluster's rows, share and sum of squares."""
        return fit_tables.cluster_table(make_frame(self.fit)).frame()

    @property
    def features(self) -> "pd.DataFrame":
        """Each feature's multiplier, and its share of the distance."""
        return fit_tables.feature_table(self.fit).frame()

    @property
    def steps(self) -> "pd.DataFrame":
        """Each assign and update step, with the objective after it."""
        return fit_tables.step_table(self.fit).frame()

    @property
    def variances(self) -> "pd.DataFrame":
        """What each principal component holds."""
        return fit_tables.variance_table(self.fit.components).frame()

    @property
    def loadings(self) -> "pd.DataFrame":
        """Each feature's part in each principal component."""
        return fit_tables.loading_table(self.fit, self.fit.components).frame()

    @property
    def relativities(self) -> "pd.DataFrame":
        """Each cluster's exposure, claims and losses, their ratios, and its relativity."""
        if not has_outcomes(self.fit):
            raise Refusal("No outcomes are known. Name them, as in exposure='years', claims='count'.")
        return relativity_table(self.fit).frame()

    @property
    def lookup(self) -> "pd.DataFrame":
        """Each key's cluster, relativity and sums, where groups were clustered."""
        import pandas as pd

        figures = {name: pd.Series(values) for name, values in lookup_columns(self.fit).items()}
        keys = pd.Index(self.fit.table.columns[0].cells.to_pylist(), name=self.recipe.by)
        return pd.DataFrame(figures).astype({"cluster": "Int64"}).set_axis(keys)

    @single_blas_thread
    def test(self) -> "pd.DataFrame":
        """Return the deviance that the relativities save on the held-out claims."""
        if (found := unseen_table(self.fit)) is None:
            raise Refusal("The test needs exposure, claims and held-out rows. Fit with holdout=0.3, for example.")
        return found.frame()

    def profile(self) -> "pd.DataFrame":
        """Return the sizes, measures, means and totals of each cluster."""
        profile = Profile(self.fit)
        figures = [*profile.sizes(), *profile.measures(), *profile.means(), *profile.totals()]
        return profile.table_of("Profile", with_kinds(figures)).frame()

    def cross_tab(self, column: str) -> "pd.DataFrame":
        """Return each cluster's rows by the values of a column."""
        return cross_tab(Profile(self.fit), column).table(self.fit.k).frame()

    @single_blas_thread
    def silhouette(self) -> "pd.DataFrame":
        """Return each cluster's mean silhouette."""
        if (found := judging.silhouette_of(self.fit)) is None:
            raise Refusal("One cluster has no silhouette.")
        return judging.silhouette_table(self.fit, found).frame()

    @single_blas_thread
    def stability(self) -> "pd.DataFrame":
        """Return how well each cluster comes back when the rows are resampled."""
        return judging.stability_table(self.fit, judging.stability_of(self.fit)).frame()

    @single_blas_thread
    def holdout(self) -> "pd.DataFrame":
        """Return, for each figure, whether the held-out rows show the same differences between the clusters."""
        if (found := compare_holdout(self.fit)) is None:
            raise Refusal("No rows were held out. Fit with holdout=0.3, for example.")
        return found.verdict_table().frame()

    def explain(self, row: int) -> "pd.DataFrame":
        """Return each feature's part of a row's squared distances. Rows count from 1, as in the window."""
        place = self.fit.clustered_row(Whole(1, offset=1).read(row, None))
        return contribution_table(self.fit, explain(self.fit, place)).frame()

    @cached_property
    def assessment(self) -> "Assessment":
        from stepmeans.files.export.model_points import assess

        if self.recipe.model_points is None:
            raise Refusal("This fit has no model points. Use stepmeans.compress.")
        with single_blas_thread:
            return assess(self.fit, self.work.sources.read)

    @property
    def points(self) -> "pd.DataFrame":
        """Each model point's cluster and scale factor, on the index of its row."""
        from stepmeans.analysis.model_points.point_tables import point_table

        rows = self.assessment.points.rows
        points = point_table(self.assessment).frame().reset_index()
        return points.set_axis(rows if self._index is None else self._index[rows])

    @property
    def totals(self) -> "pd.DataFrame":
        """Actual against the model points' estimate, by table and total."""
        import pandas as pd

        summary = self.summary()
        tables = {self.assessment.tables[0].name: summary["totals"]} | {
            c["file"]: c["totals"] for c in summary["checks"]
        }
        return pd.concat(
            {name: pd.DataFrame(lines).set_index("column") for name, lines in tables.items()}, names=["table"]
        )

    @property
    def holds(self) -> bool:
        """Whether every total of the model points is within the tolerance, with nothing amiss."""
        return self.assessment.holds

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the project. It points to its data and does not hold it."""
        self.export(save=path)

    @single_blas_thread
    def export(self, **files: Any) -> list[str]:
        """Write files as the options of the command do, such as out="labels.csv" or report="a.pdf". Return notes."""
        work, points = self.work, self.recipe.model_points is not None
        given = with_frames_held(by_option("export", files, EXPORT_SETTINGS[points]), work.sources, QUIET)
        recipe = work.recipe.but(**read_settings(Recipe, given, source_of(self.fit.table)))
        return write_outputs(work.under(recipe), outputs_of(given, points), QUIET)

    @documented
    @single_blas_thread
    def apply(self, data: Data, *, progress: Progress = QUIET, **settings: Any) -> NewRows:
        """Return the clusters of new rows. Nothing is refitted."""
        given = by_option("apply", settings)
        output, (fitted, others, protected) = LabelOutput(**read_settings(LabelOutput, given)), self._origin()
        check_outputs([output], protected := [*protected, *([read_path(data)] if is_path(data) else [])])
        rule = self._rule(data, progress)
        sources = Sources(
            read_data(data, ImportChoices(**read_settings(ImportChoices, given)), fitted, rule.sources, progress)
        )
        chosen = read_settings(Recipe, with_frames_held(given, sources, progress), sources.table)
        applied = apply_to(rule, sources, Relocation(fitted, others, sources, progress), progress, chosen.get("joins"))
        with writing_together([*protected, *sources.paths(Recipe())]):
            notes = output.write_labels(applied.labeling, chosen.get("key") or self.recipe.key, progress)
        return NewRows(applied, getattr(data, "index", None) if not is_path(data) else None, notes)

    @cached_property
    def _labeling(self) -> Labeling:  # type: ignore[override]
        return self.fit.labeling()

    def _rule(self, data: Data, progress: Progress) -> Rule:
        return rule_of(self.fit)

    def _origin(self) -> tuple[Input, tuple[Input, ...], list[Path]]:
        """Return the fitted table, the other files as they were read, and every path that must not be overwritten."""
        sources = self.work.sources
        return Input.of(sources.table), sources.as_read(self.recipe), sources.paths(self.recipe)


class SavedResult(Result):
    """A project. Its data is read only once something needs it, which `apply`, `centroids` and `objective` do not."""

    def __init__(self, project: Project, data: "Data | None") -> None:
        self._project, self._data = project, data
        self._index = None if data is None or is_path(data) else data.index  # type: ignore[union-attr]

    @cached_property
    def work(self) -> Work:  # type: ignore[override]
        with single_blas_thread:
            return open_project(self._project, data=self._table(self._data))

    @property
    def recipe(self) -> Recipe:
        return self._project.analysis.recipe

    @property
    def objective(self) -> float:
        analysis = self._project.analysis
        is_whole = analysis.fit and not (analysis.model_points and analysis.model_points.centroids)
        return analysis.fit.objective if analysis.fit and is_whole else super().objective

    @property
    def centroids(self) -> "pd.DataFrame":
        try:
            return super().centroids
        except (DataMissing, DataChanged):
            rule = project_rule(self._project)
            return fit_tables.centroids_of(
                rule.space, rule.space.to_data_units(rule.centroids), rule.cluster_names
            ).frame()

    @cached_property
    def printed(self) -> Summary:  # type: ignore[override]
        try:
            return super().printed
        except (DataMissing, DataChanged) as refusal:
            return Summary(f"A saved fit of {self._project.data.name}. {refusal}", {"objective": self.objective})

    def _rule(self, data: Data, progress: Progress) -> Rule:
        return project_rule(self._project, progress, read_path(data) if is_path(data) else None)

    def _origin(self) -> tuple[Input, tuple[Input, ...], list[Path]]:
        project = self._project
        return (
            project.data,
            project.inputs,
            [Path(file.path) for file in (project.data, *self.recipe.files) if file.path],
        )

    def _table(self, data: Any) -> Path | Table | None:
        if data is None or is_path(data):
            return data and read_path(data)
        return read_data(data, self._project.data.choices, None, {}, QUIET)


def outputs_of(given: Given, points: bool) -> list[Output]:
    return [kind(**read_settings(kind, given)) for kind in (Documents, PointOutput if points else LabelOutput)]
