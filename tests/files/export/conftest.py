import os
from typing import NamedTuple

import pytest

from tests.files.export import engines

_OPT_IN = {"postgres": "STEPMEANS_POSTGRES", "spark": "STEPMEANS_SPARK_PYTHON"}


class Engine(NamedTuple):
    dialect: str
    run: object


@pytest.fixture(scope="module", params=["standard", "duckdb", "sqlite", "postgres", "spark"])
def engine(request):
    """Standard SQL runs on DuckDB."""
    dialect = request.param
    if dialect in _OPT_IN and _OPT_IN[dialect] not in os.environ:
        pytest.skip(f"set {_OPT_IN[dialect]} to run this")
    if dialect == "postgres":
        with engines.postgres() as run:
            yield Engine(dialect, run)
    else:
        yield Engine(dialect, {"sqlite": engines.on_sqlite, "spark": engines.on_spark}.get(dialect, engines.on_duckdb))
