"""The one template: a Report as a web page that needs nothing else, as the source of a PDF, or in a notebook."""

import base64
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.bundled import resource
from stepmeans.plots.palette import LIGHT, cluster_color
from stepmeans.report.blocks import Block, Bullets, Paragraph, Report


def html_report(report: Report) -> bytes:
    return _templates().get_template("report.html").render(report=report, ink=LIGHT).encode(errors="replace")


def html_block(block: Block, on_paper: bool = False) -> str:
    return str(_templates().get_template("blocks.html").module.show(block, on_paper))  # type: ignore[attr-defined]


def html_fragment(headline: str, tables: Sequence[ResultTable], notes: Sequence[str]) -> str:
    blocks: list[Block] = [*map(Paragraph, headline.splitlines()), *tables, Bullets(notes)]
    return f"<div>{''.join(map(html_block, blocks))}</div>"


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(resource("report"))
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["color"] = cluster_color
    return templates
