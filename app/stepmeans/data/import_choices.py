"""How a file was read, kept with the Table so that it can be read the same way again."""

from msgspec import Struct

from stepmeans.core.errors import Refusal

_LAST_LINE = 10**9


class ImportChoices(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """None leaves a choice to the reader. A Table holds the choices as they were settled."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    """One character. A space stands for any run of spaces, and "" for a file of one column."""
    decimal: str | None = None
    """Decides wherever a column can be read both ways, as 1.250 can."""
    header_row: int | None = None
    """The line or sheet row that holds the names, counted from 1; 0 where there is none."""
    first_row: int | None = None
    """The line or sheet row on which the data start."""
    footer_rows: int | None = None
    """How many rows at the end, empty ones aside, are not part of the table."""
    keep_totals: bool = False
    """Treat rows that look like totals as ordinary rows."""
    plain_quotes: bool = False
    """Treat quotation marks as ordinary characters."""
    missing: tuple[str, ...] = ()
    """Further markers of a missing number, such as -999."""
    as_numbers: tuple[str, ...] = ()
    as_text: tuple[str, ...] = ()

    def check(self) -> None:
        """Refuse what is wrong whatever the file."""
        mark = self.separator or ""
        if len(mark) > 1 or mark in ('"', "\r", "\n", "\0") or not mark.isascii():
            raise Refusal(f"“{mark}” cannot be the separator. Give one character, such as a comma or a semicolon.")
        if self.decimal not in (None, ".", ","):
            raise Refusal(f"“{self.decimal}” is not a decimal mark. Choose the point or the comma.")
        for rows in filter(None, (self.header_row, self.first_row, self.footer_rows)):
            if not 0 < rows <= _LAST_LINE:
                raise Refusal(f"{rows} is no line of a table, or count of rows. Use 0 to {_LAST_LINE:,}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise Refusal(f"“{self.encoding}” is not an encoding. Try utf-8, utf-16 or cp1252.") from None
