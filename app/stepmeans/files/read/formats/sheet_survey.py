"""What calamine does not tell of a sheet: whether it will fit, which cells show leading zeros, and unsaved results."""

import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree import ElementTree

from stepmeans.core.runtime.progress import Progress
from stepmeans.files import limits

_CALAMINE_BYTES_PER_CELL = 32
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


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


def survey_sheet(path: Path, name: str, progress: Progress) -> dict[int, dict[int, int]]:
    """Return, by row and column from 0, the digits of cells in a format such as 00000, which shows 731 as 00731."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        try:
            part = archive.getinfo(_sheet_part(archive, name))
        except (KeyError, ElementTree.ParseError):  # Another kind of workbook, or a fault that calamine will name.
            return {}
        limits.check_memory(3 * part.file_size)
        with archive.open(part) as file:
            if corner := re.search(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]+)([0-9]+)"', file.read(4096)):
                claimed = (_column(corner[1]) + 1) * int(corner[2])
            else:
                claimed = None
        styles = _padding_styles(archive)
        # calamine fills the whole rectangle that the values span, however few they are, and aborts if it cannot.
        sparse = claimed is None or claimed > part.file_size or part.file_size < 10**5
        if not styles and not sparse:
            return {}
        padded: dict[int, dict[int, int]] = defaultdict(dict)
        rows = columns = 0
        with archive.open(part) as file:
            rest = b""
            while data := file.read(2**18):
                progress.check()
                text, _, rest = (rest + data).rpartition(b"row>")
                for letters, number, attributes in re.findall(rb'c r="([A-Z]+)([0-9]+)"([^>]*[^>/]|)>', text):
                    row, column = int(number) - 1, _column(letters)
                    rows, columns = max(rows, row + 1), max(columns, column + 1)
                    if (style := re.search(rb' s="([0-9]+)"', attributes)) and int(style[1]) in styles:
                        padded[row][column] = styles[int(style[1])]
        limits.check_memory(rows * columns * (_CALAMINE_BYTES_PER_CELL + limits.BYTES_PER_CELL))
        limits.check_shape(columns=columns)
        return padded


def lacks_results(path: Path, name: str) -> bool:
    """Whether the sheet's first formulas have no saved values, as when a script wrote them."""
    with suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError), zipfile.ZipFile(path) as archive:
        start = archive.open(_sheet_part(archive, name)).read(2**18)
        # Excel saves the empty text of ="" in the same way, but as t="str".
        return bool(re.search(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>', start))
    return False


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


def _padding_styles(archive: zipfile.ZipFile) -> dict[int, int]:
    try:
        styles = _read_xml(archive, "xl/styles.xml")
    except (KeyError, ElementTree.ParseError):
        return {}
    codes = {form.get("numFmtId"): form.get("formatCode", "") for form in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {index: len(code) for index, code in enumerate(used) if re.fullmatch("00+", code)}
