"""What calamine does not tell of a sheet: whether it will fit, how cells are shown or hidden, and unsaved results."""

import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from stepmeans.core.runtime.progress import Progress
from stepmeans.files import limits

_CALAMINE_BYTES_PER_CELL = 32
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HIDDEN = rb' hidden="(?:1|true)"'


@dataclass
class Survey:
    """Rows and columns count from 0."""

    padded: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, the digits of cells in a format such as 00000, which shows 731 as 00731."""
    percent_formats: dict[int, str] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    lacks_results: bool = False
    open_document: bool = False


def check_archive(path: Path, progress: Progress) -> None:
    """Refuse if what calamine loads on opening will not fit: the shared texts of an xlsx, or all of an ods."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_memory(2 * sum(part.file_size for part in archive.infolist() if "Strings" in part.filename))
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                # The cells go into a list that doubles as it grows, and their formulas into another.
                limits.check_memory(3 * _CALAMINE_BYTES_PER_CELL * _ods_cells(content, progress))


def _ods_cells(content: IO[bytes], progress: Progress) -> int:
    """The cells of the rectangles that hold each sheet's values."""
    total = row = height = width = 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            progress.check()
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            ends = accumulate(int(cell.get(f"{_TABLE}number-columns-repeated", 1)) for cell in element)
            for cell, end in zip(element, ends, strict=True):
                if any(key.endswith(("value-type", "value", "formula")) for key in cell.attrib):
                    height, width = row, max(width, end)
            element.clear()
        elif element.tag == f"{_TABLE}table":
            total += height * width
            row = height = width = 0
    return total


def survey_sheet(path: Path, name: str, progress: Progress) -> Survey:
    survey = Survey()
    if not zipfile.is_zipfile(path):
        return survey
    with zipfile.ZipFile(path) as archive:
        survey.open_document = "content.xml" in archive.namelist()
        try:
            part = archive.getinfo(_sheet_part(archive, name))
        except (KeyError, ElementTree.ParseError):  # Another kind of workbook, or a fault that calamine will name.
            return survey
        limits.check_memory(3 * part.file_size)
        start, codes, long = archive.open(part).read(2**18), _format_codes(archive), _long_strings(archive)
        # Excel saves the empty text of ="" in the same way as a result that a script left out, but as t="str".
        survey.lacks_results = bool(re.search(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>', start))
        for column in re.findall(rb"col\b[^>]*" + _HIDDEN + rb"[^>]*", start):
            ends = dict(re.findall(rb'(min|max)="([0-9]+)"', column))
            survey.hidden_columns.append(range(int(ends[b"min"]) - 1, int(ends[b"max"])))
        styled = re.findall(rb'c r="([A-Z]+)[0-9]+" s="([0-9]+)"(?: t="n")?>', start)
        for (letters, style), _ in Counter(styled).most_common()[::-1]:
            survey.percent_formats[_column(letters)] = code if "%" in (code := codes.get(style, "")) else ""
        padding = {style: len(code) for style, code in codes.items() if re.fullmatch("00+", code)}
        corner = re.search(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"', start)
        # calamine fills the whole rectangle that the values span, however few they are, and aborts if it cannot.
        sparse = not corner or (_column(corner[1]) + 1) * int(corner[2]) > part.file_size or part.file_size < 10**5
        rows = columns = copied = 0
        with archive.open(part) as file:
            rest = b""
            while data := file.read(2**18):
                progress.check()
                text, _, rest = (rest + data).rpartition(b"row>")
                if b"hidden=" in text:
                    survey.hidden_rows += [
                        int(row) - 1 for row in re.findall(rb'row r="([0-9]+)"[^>]*' + _HIDDEN, text)
                    ]
                if long:  # Each cell gets its own copy of a shared string, in calamine and then here.
                    copied += sum(long.get(index, 0) for index in re.findall(rb't="s"[^>]*><(?:\w+:)?v>([0-9]+)', text))
                    limits.check_memory(3 * copied)
                cells = re.findall(rb'c r="([A-Z]+)([0-9]+)"([^>]*[^>/]|)>', text) if padding or sparse else []
                for letters, number, attributes in cells:
                    row, column = int(number) - 1, _column(letters)
                    rows, columns = max(rows, row + 1), max(columns, column + 1)
                    if (style := re.search(rb' s="([0-9]+)"', attributes)) and style[1] in padding:
                        survey.padded[row][column] = padding[style[1]]
        limits.check_memory(rows * columns * (_CALAMINE_BYTES_PER_CELL + limits.BYTES_PER_CELL))
        limits.check_shape(columns=columns)
        return survey


def _long_strings(archive: zipfile.ZipFile) -> dict[bytes, int]:
    """The sizes of the longer shared strings, by their number."""
    parts = b"".join(archive.read(name) for name in archive.namelist() if name.endswith("haredStrings.xml"))
    ends = [0, *(found.end() for found in re.finditer(rb"</(?:\w+:)?si>|<si/>", parts))]
    return {b"%d" % at: stop - start for at, (start, stop) in enumerate(pairwise(ends)) if stop - start > 100}


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _read_xml(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    limits.check_memory(10 * archive.getinfo(name).file_size)
    return ElementTree.fromstring(archive.read(name))


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    targets = {link.get("Id"): link.get("Target", "") for link in _read_xml(archive, "xl/_rels/workbook.xml.rels")}
    for sheet in _read_xml(archive, "xl/workbook.xml").iterfind(".//{*}sheet"):
        for key, link in sheet.items():
            if sheet.get("name") == name and key.endswith("}id"):
                return str(PurePosixPath("/xl", targets[link])).lstrip("/")
    raise KeyError(name)


def _format_codes(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The number format of each style that has one of its own, or a percentage."""
    try:
        styles = _read_xml(archive, "xl/styles.xml")
    except (KeyError, ElementTree.ParseError):
        return {}
    codes = {form.get("numFmtId"): form.get("formatCode", "") for form in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes |= {"9": "0%", "10": "0.00%"}
    return {
        b"%d" % at: codes.get(style.get("numFmtId"), "") for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }
