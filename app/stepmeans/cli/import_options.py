"""The options that overrule how a table is read, shared by every command that reads one."""

from typing import Annotated, Any

import typer

from stepmeans.cli.option_groups import option_group
from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "none": ""}
_DECIMALS = {"point": ".", "dot": ".", ".": ".", "comma": ",", ",": ","}


def _option(name: str, metavar: str | None, description: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Reading the table", **limits)


def import_choices(
    sheet: Annotated[str | None, _option("--sheet", "NAME", "The sheet of a workbook, by name or number.")] = None,
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Such as utf-8, cp1250 or shift_jis.")] = None,
    separator: Annotated[
        str | None, _option("--separator", "MARK", "A character, or comma, semicolon, tab, pipe, space or none.")
    ] = None,
    decimal: Annotated[str | None, _option("--decimal", "MARK", "point or comma: decides what 1.250 means.")] = None,
    header_row: Annotated[
        int | None, _option("--header-row", "N", "The line with the column names; 0 if there is none.", min=0)
    ] = None,
    first_row: Annotated[int | None, _option("--first-row", "N", "The line on which the data start.", min=1)] = None,
    footer_rows: Annotated[
        int | None, _option("--footer-rows", "N", "How many rows at the end to skip.", min=0)
    ] = None,
    keep_totals: Annotated[bool, _option("--keep-totals", None, "Treat rows that look like totals as data.")] = False,
    plain_quotes: Annotated[bool, _option("--plain-quotes", None, "Treat quotation marks as ordinary text.")] = False,
    missing: Annotated[
        list[str] | None, _option("--missing", "TEXT", "A further marker of a missing number. Repeatable.")
    ] = None,
    as_numbers: Annotated[
        list[str] | None, _option("--as-numbers", "COLUMN", "Read this column as numbers. Repeatable.")
    ] = None,
    as_text: Annotated[
        list[str] | None, _option("--as-text", "COLUMN", "Read this column as text. Repeatable.")
    ] = None,
) -> ImportChoices:
    if decimal is not None and decimal.lower() not in _DECIMALS:
        raise Refusal(f"“{decimal}” is not a decimal mark. Use --decimal point or --decimal comma.")
    return ImportChoices(
        sheet=sheet,
        encoding=encoding,
        separator=separator and _SEPARATORS.get(separator.lower(), separator),
        decimal=decimal and _DECIMALS[decimal.lower()],
        header_row=header_row,
        first_row=first_row,
        footer_rows=footer_rows,
        keep_totals=keep_totals,
        plain_quotes=plain_quotes,
        missing=tuple(missing or ()),
        as_numbers=tuple(as_numbers or ()),
        as_text=tuple(as_text or ()),
    )


with_import_options = option_group("choices", import_choices)
