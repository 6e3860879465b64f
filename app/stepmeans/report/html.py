"""A Report as one HTML file that needs nothing else."""

import base64

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stepmeans.bundled import resource
from stepmeans.plots.palette import LIGHT
from stepmeans.report.blocks import Report


def html_report(report: Report) -> bytes:
    loader = FileSystemLoader(resource("report"))
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates.get_template("report.html").render(report=report, ink=LIGHT).encode(errors="replace")
