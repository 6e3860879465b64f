"""Text that a spreadsheet would run as a formula. The patterns suit both Python's `re` and pyarrow's RE2."""

import re

from stepmeans.files.read.cell_forms import dressed_number, plain_number

FORMULA = r"^\s*[=+@-]"
HARMLESS = "|".join([r"^(?:[ -]*|[+=@])$", *(form(mark) for form in (plain_number, dressed_number) for mark in ".,")])
"""Once trimmed: signed numbers, dashes, and a sign on its own."""


def guard_text(text: str) -> str:
    """For single cells, as on the clipboard."""
    if not re.match(FORMULA, text) or (len(text) <= 400 and re.match(HARMLESS, text.strip())):
        return text
    return f"'{text}"
