"""How a file is read. A Table keeps the choices as they were settled, so that it can be read the same way again."""

from typing import Annotated

from stepmeans.data.settings.forms import Switch, Text, Texts, Whole, Word
from stepmeans.data.settings.setting import Setting, check_settings
from stepmeans.data.value import Value

_LAST_LINE = 10**9


class _Encoding(Text):
    def problem(self, value: str) -> str:
        try:
            "".encode(value)
        except (LookupError, ValueError):
            return f"“{value}” is not an encoding. Try utf-8, utf-16 or cp1252"
        return ""


class _Separator(Word):
    def problem(self, value: str) -> str:
        usable = len(value) <= 1 and value not in ('"', "\r", "\n", "\0") and value.isascii()
        return "" if usable else f"cannot be “{value}”. Give one character, such as a comma or a semicolon"


class _DecimalMark(Word):
    def problem(self, value: str) -> str:
        return "" if value in (".", ",") else f"cannot be “{value}”. Choose the point or the comma"


_SEPARATOR = _Separator(
    {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "none": ""},
    open_ended=True,
    metavar="MARK",
)
_DECIMAL = _DecimalMark({"point": ".", "dot": ".", "comma": ","}, open_ended=True, metavar="MARK")


class ImportChoices(Value, frozen=True, kw_only=True, omit_defaults=True):
    """None leaves a choice to the reader. Lines of a file and rows of a sheet count from 1."""

    sheet: Annotated[str | None, Setting("Sheet", "The sheet of a workbook, by name or number.", Text("NAME"))] = None
    encoding: Annotated[str | None, Setting("Encoding", "Such as utf-8, cp1250 or shift_jis.", _Encoding("NAME"))] = (
        None
    )
    separator: Annotated[
        str | None, Setting("Separator", "A character, or comma, semicolon, tab, pipe, space or none.", _SEPARATOR)
    ] = None
    """A space stands for any run of spaces, and "" for a file of one column."""
    decimal: Annotated[str | None, Setting("Decimal mark", "point or comma: decides what 1.250 means.", _DECIMAL)] = (
        None
    )
    header_row: Annotated[
        int | None, Setting("Header row", "The line with the column names; 0 if there is none.", Whole(0, _LAST_LINE))
    ] = None
    first_row: Annotated[
        int | None, Setting("First data row", "The line on which the data start.", Whole(1, _LAST_LINE))
    ] = None
    footer_rows: Annotated[
        int | None, Setting("Skip at the end", "How many rows at the end to skip.", Whole(0, _LAST_LINE))
    ] = None
    keep_totals: Annotated[bool, Setting("Keep totals", "Treat rows that look like totals as data.", Switch())] = False
    plain_quotes: Annotated[bool, Setting("Plain quotes", "Treat quotation marks as ordinary text.", Switch())] = False
    missing: Annotated[tuple[str, ...], Setting("Also missing", "A further marker of a missing number.", Texts())] = ()
    as_numbers: Annotated[tuple[str, ...], Setting("As numbers", "Read this column as numbers.", Texts("COLUMN"))] = ()
    as_text: Annotated[tuple[str, ...], Setting("As text", "Read this column as text.", Texts("COLUMN"))] = ()

    def check(self) -> None:
        """Refuse what is wrong whatever the file."""
        check_settings(self)


UNCHOSEN = ImportChoices()
