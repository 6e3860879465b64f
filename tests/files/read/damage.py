"""Seeded tables and projects, odd or damaged. Each function takes a `random.Random`."""

import datetime
import gzip
import io
import lzma
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from stepmeans.data.import_choices import ImportChoices

WORKBOOKS = Path(__file__).parent / "workbooks"
STATISTICS = Path(__file__).parent / "statistics"

NAMES = ["age", "Age", "premium", "id", "cluster", "distance", "", " ", "2024", "Total", "a/b", "=A1", "Column 1", "é"]
ODD_CELLS = [
    *("", " ", "NA", "-", ".", "#N/A", "inf", "-inf", "nan", "1e308", "-1e308", "1e999", "5e-324", "1e-200", "-0"),
    *("1,250", "1.250", "1 200,50", "(300)", "300-", "27.5%", "$ -", "€5", "00731", "9" * 30, "9" * 400, "+5", "²"),
    *("١٢٣", "１２", "1_000", "0x1F", "1e", "--1", "2024-02-30", "2024-01-31", "31.01.2024", "Total", "Source: x"),
    *('"', '""', '"a\nb"', '"1,5"', "=1+1", "<r>x</r>", "\0", "\ufeff", "\u2028", "\x1f", "\x85", "\xa0", "😀", "İ"),
    *("110+", "877 p", ": c", "nil", "5 CR", "7 km", "-999", "9999", "12E3", "1939-", "1939+", "-- --", "EU27"),
]
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2,
    3,
    10**6,
    2**63,
    10**400,
    0.5,
    1e-320,
    1e308,
    -1e308,
    "",
    "x",
    "\0",
    "\ud800",
    [],
]
_COLUMNS = [
    lambda random, row: str(random.randint(0, 90)),
    lambda random, row: f"{random.gauss(0, 9):.2f}",
    lambda random, row: f"{random.lognormvariate(8, 2):,.2f}",
    lambda random, row: f"{random.random():.3f}".replace(".", ","),
    lambda random, row: f"{random.random():.1%}",
    lambda random, row: f"{random.random():.2f}e{random.choice([-300, -160, 150, 307])}",
    lambda random, row: str(row + 1),
    lambda random, row: random.choice(["North", "Süd", "a b", ""]),
    lambda random, row: f"2024-01-{random.randint(1, 31):02}",
    lambda random, row: "0.1",
    lambda random, row: random.choice(ODD_CELLS),
]


def cells(random):
    columns, oddity = random.choices(_COLUMNS, k=random.randint(1, 5)), random.choice([0, 0.02, 0.2])
    rows = [[random.choice(NAMES) if random.random() < 0.3 else f"c{at}" for at in range(len(columns))]]
    for row in range(random.choice([0, 1, 2, 3, 8, 8, 30, 30, 250])):
        rows.append([random.choice(ODD_CELLS) if random.random() < oddity else make(random, row) for make in columns])
    for _ in range(random.choice([0, 0, 1, 3])):
        stray = random.choice([[], rows[0], random.choices(ODD_CELLS, k=random.randint(1, len(columns) + 1))])
        rows.insert(random.choice([0, 1, len(rows), random.randint(0, len(rows))]), stray)
    return rows


def text(random):
    separator, ending = random.choice(",,;;\t| "), random.choice(["\n", "\n", "\r\n", "\r"])
    lines = [separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in cells(random)]
    return (
        random.choice([""] * 12 + [f"sep={random.choice(',;é^]')}\n"])
        + ending.join(lines)
        + random.choice([ending, ""])
    )


def choices(random):
    options = {
        "sheet": ["1", "2", "", "Data"],
        "encoding": ["utf-8", "utf-16", "utf-16-le", "cp1250", "utf-7", "hex", "idna", "unicode_escape", "", "\0"],
        "separator": [",", " ", "", "\\", "]", "1", ".", "\0", "ab"],
        "decimal": [".", ",", ""],
        "header_row": [0, 1, 2, 500, -1, 10**20],
        "first_row": [0, 1, 2, 3, 500, -1, 10**20],
        "footer_rows": [0, 1, 500, -1, 10**20],
        "keep_totals": [True],
        "plain_quotes": [True],
        "missing": [("0",), ("",), ("(", "1e999")],
        "as_numbers": [("c0",), ("c1",)],
        "as_text": [("c0",), ("c1",)],
        "as_written": [("c0",), ("c1",)],
        "gaps": [("c0=1",), ("c1=",), ("=",), ("c0",)],
        "data_rows": [(1,), (2, 500), (0,)],
        "not_data_rows": [(1,), (1, 2, 3), (10**20,)],
        "total_rows": [(2,), (500,)],
        "total_labels": [("c0=North",), ("c1=",)],
        "skip_hidden_rows": [True],
        "guesses": ["none", "0.1", "x"],
    }
    chosen = random.sample(list(options), random.choice([0, 0, 0, 1, 2]))
    return ImportChoices(**{name: random.choice(options[name]) for name in chosen})


def scrambled(random, data):
    data = bytearray(data)
    for _ in range(random.choice([0, 0, 1, 1, 2, 8])):
        at, size = random.randint(0, len(data)), random.choice([1, 1, 1, 2, 4, 40])
        span = slice(at, at + size)
        data[span] = random.choice([random.randbytes(size)] * 3 + [b"\xff" * size, bytes(size), b"", data[span] * 2])
    return bytes(data[: random.randint(0, len(data))] if random.random() < 0.05 else data)


def csv(random):
    encoding = random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return scrambled(random, text(random).encode(encoding, "replace"))


def gz(random):
    return scrambled(random, gzip.compress(csv(random), mtime=0))


def zipped(random):
    file = io.BytesIO()
    with zipfile.ZipFile(
        file, "w", random.choice([zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
    ) as archive:
        for name in random.sample(["a.csv", "../b.txt", "..", "c/", "readme", "é" * 200], random.choice([1, 1, 2])):
            archive.writestr(zipfile.ZipInfo(name), random.choice([csv, csv, gz, xlsx])(random), archive.compression)
    return scrambled(random, file.getvalue())


def r(random):
    unpack, name = random.choice([(gzip.decompress, "towns.rds"), (lzma.decompress, "towns.rda")])
    return random.choice([bytes, lzma.compress])(_overwritten(random, unpack((STATISTICS / name).read_bytes())))


def labeled(random):
    return _overwritten(random, (STATISTICS / f"towns.{random.choice(['sas7bdat', 'xpt', 'dta', 'sav'])}").read_bytes())


def _overwritten(random, data):
    """Mostly in place, and not in the padding, since a shift would be turned away at once."""
    data = bytearray(data)
    spots = [at for at in range(len(data) - 3) if data[at : at + 4].strip(b"\0 ")]
    for at in random.choices(spots, k=random.choice([0, 1, 2, 8])):
        data[at] = random.choice([0, 1, 127, 255, random.randrange(256)])
    return scrambled(random, data) if random.random() < 0.2 else bytes(data)


def xlsx(random):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_numbers": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"created": datetime.datetime(2024, 1, 1)})
        codes = ["General"] * 6 + ["00000", "yyyy-mm-dd", "[h]:mm", "0.0%"]
        sheet, top = book.add_worksheet("Data"), random.choice([0, 0, 3])
        styles = [book.add_format({"num_format": random.choice(codes)}) for _ in range(6)]
        for row, values in enumerate(cells(random)[:40], top):
            for at, value in enumerate(values):
                sheet.write(row, top + at, value.replace("<", ""), styles[at])
    return _damaged_archive(random, file.getvalue())


def ods(random):
    return _damaged_archive(random, (WORKBOOKS / "synthetic.ods").read_bytes())


def xls(random):
    data = bytearray((WORKBOOKS / "synthetic.xls").read_bytes())
    for _ in range(random.choice([1, 2, 8])):
        data[random.randrange(len(data))] = random.choice([0, 1, 127, 255, random.randrange(256)])
    return scrambled(random, data) if random.random() < 0.2 else bytes(data)


def _damaged_archive(random, data):
    """Mostly inside a part, since the archive's checksums would turn away anything else."""
    if random.random() < 0.3:
        return scrambled(random, data)
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as archive:
        likely = [name for name in source.namelist() if re.search("sheet1|workbook|styles|Strings|content", name)]
        target = random.choice(likely + [name for name in likely if re.search("sheet1|content", name)] * 4)
        for name in source.namelist():
            content = source.read(name)
            if name == target and random.random() < 0.3:
                content = scrambled(random, content)
            elif name == target:
                spots = list(re.finditer(rb'(?<=[">])[A-Z]{0,2}[-0-9][-0-9.:A-Z]*(?=["<])|(?<= t=")\w+', content))
                odd = [b"", b"0", b"-1", b"9" * 9, b"9" * 30, b"1e999", b"NaN", b"XFD1048576", b"A1:ZZZZ9", b"d", b"e"]
                for spot in sorted(random.sample(spots, min(2, len(spots))), key=re.Match.start, reverse=True):
                    content = content[: spot.start()] + random.choice(odd) + content[spot.end() :]
            if name != target or random.random() < 0.95:
                archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


_TYPED = [
    (pa.float64(), [0.5, 1.25, -3.0, 8.0, 1e308, float("nan"), float("inf")]),
    (pa.float32(), [0.1, 2.5, 7.0, float("-inf")]),
    (pa.float16(), [0.1, 2.5, 7.0]),
    (pa.int8(), [1, -5, 90]),
    (pa.uint64(), [0, 7, 2**64 - 1]),
    (pa.decimal128(12, 2), [Decimal("1.50"), Decimal("-20.25")]),
    (pa.bool_(), [True, False]),
    (pa.string(), ODD_CELLS),
    (pa.large_string(), ["1", "2.5", "7"]),
    (pa.string_view(), ["a", "1"]),
    (pa.dictionary(pa.int8(), pa.string()), ["a", "b", "1"]),
    (pa.binary(), [b"\xff", b"1"]),
    (pa.date32(), [0, 19_000, 2**31 - 1]),
    (pa.timestamp("ns", "Europe/Paris"), [0, 2**62]),
    (pa.timestamp("ms", "No/Where"), [0, 2**62]),
    (pa.duration("s"), [5, 2**62]),
    (pa.time64("us"), [0, 10**9]),
    (pa.list_(pa.date32()), [[], [1, 2**31 - 1]]),
    (pa.struct({"a": pa.string()}), [{"a": "x"}]),
    (pa.null(), []),
]


def parquet(random):
    kinds, count = random.choices(_TYPED[:4] * 3 + _TYPED, k=random.randint(1, 4)), random.choice([0, 1, 8, 30, 30])
    arrays = [pa.array(random.choices([*values, None], k=count), kind) for kind, values in kinds]
    table = pa.Table.from_arrays(arrays, random.choices([*NAMES, "__index_level_0__"], k=len(arrays)))
    file = io.BytesIO()
    pq.write_table(table, file, random.choice([5, 100]), compression=random.choice(["none", "none", "snappy"]))
    return scrambled(random, file.getvalue())


def change_values(random, body):
    """Change, repeat or remove a few of the values anywhere in a project's JSON."""

    def places(holder):
        for key in holder if isinstance(holder, dict) else range(min(2, len(holder))):
            yield holder, key
            if isinstance(holder[key], dict | list):
                yield from places(holder[key])

    for _ in range(random.choice([1, 1, 2])):
        every = list(places(body))
        holder, key = random.choice(every)
        known = [other[at] for other, at in every if isinstance(other[at], str)]
        alike = [value for value in ODD_VALUES + known if type(value) is type(holder[key])]
        if random.random() < 0.1:
            del holder[key]
        elif isinstance(holder[key], list) and holder[key] and random.random() < 0.5:
            holder[key] = holder[key] * 2
        else:
            holder[key] = random.choice(alike if alike and random.random() < 0.8 else ODD_VALUES + known[:8])
