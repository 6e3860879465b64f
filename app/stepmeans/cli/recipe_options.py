"""The options that make up a Recipe. None stands for an option that was not given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from stepmeans.core.scaling import Scale

Names = list[str] | None


def _feature(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Features")


def _run(name: str, metavar: str | None, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Clustering")


@dataclass(frozen=True)
class RecipeOptions:
    features: Annotated[
        Names,
        _feature("--features", "A,B", "The features, in order. Default: numeric columns that are not identifiers."),
    ] = None
    multipliers: Annotated[Names, _feature("--multiplier", "NAME=W", "Default 1. Repeatable, as are those below.")] = (
        None
    )
    reasons: Annotated[Names, _feature("--reason", "NAME=TEXT", "Why that multiplier was chosen.")] = None
    ratios: Annotated[Names, _feature("--ratio", "NAME=A/B", "A derived column.")] = None
    fills: Annotated[Names, _feature("--fill", "NAME=HOW", "Fill gaps: mean, median, or own-level for text.")] = None
    floors: Annotated[Names, _feature("--floor", "NAME=V", "A least value, or a percentile such as 1%.")] = None
    caps: Annotated[Names, _feature("--cap", "NAME=V", "A greatest value, or a percentile such as 99%.")] = None
    logs: Annotated[Names, _feature("--log", "NAME", "Take the natural log.")] = None
    categories: Annotated[Names, _feature("--category", "NAME", "Treat a numeric code as a category.")] = None
    k: Annotated[int | None, _run("-k", "K", "The number of clusters.")] = None
    scale: Annotated[
        Scale | None, _run("--scale", "NAME", "zscore (default), zscore-population, range, robust or none.")
    ] = None
    weight: Annotated[str | None, _run("--weight", "COLUMN", "Row weights, such as exposure.")] = None
    start: Annotated[
        Literal["k-means++", "random-rows", "random-grouping"] | None,
        _run("--start", "KIND", "k-means++ (default), random-rows or random-grouping."),
    ] = None
    centroids: Annotated[Path | None, _run("--centroids", "FILE", "Start from these, in the data's units.")] = None
    assignment: Annotated[str | None, _run("--assignment", "COLUMN", "Start from this grouping.")] = None
    restarts: Annotated[int | None, _run("--restarts", "N", "Starts to try. Default 10.")] = None
    restart: Annotated[int | None, _run("--restart", "N", "Keep this restart rather than the best.")] = None
    seed: Annotated[int | None, _run("--seed", "N", "Default 0.")] = None
    thorough: Annotated[bool, _run("--thorough", None, "Search further for a better optimum.")] = False
    holdout: Annotated[float | None, _run("--holdout", "SHARE", "Label but do not fit this share, such as 0.3.")] = None
    order_by: Annotated[
        str | None, _run("--order-by", "A[/B]", "Number the clusters by a column's mean, or by a ratio of sums.")
    ] = None
    names: Annotated[Names, _run("--name", "N=TEXT", "A name for cluster N. Repeatable.")] = None
    measures: Annotated[Names, _run("--measure", "A/B", "A ratio of sums for the profile. Repeatable.")] = None
    key: Annotated[str | None, _run("--key", "COLUMN", "The column that names a row.")] = None
    project: Annotated[Path | None, _run("--recipe", "PROJECT", "Take the settings from a saved project.")] = None
