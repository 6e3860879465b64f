"""What file dialogs offer: kinds of file, and names for what is made from a table."""

from pathlib import Path

from stepmeans.files.read.tables import TABLE_SUFFIXES

KINDS = {
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".pdf": "PDF",
    ".html": "Web page",
    ".sql": "SQL",
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".stepmeans": "Stepmeans project",
}
WRITTEN_TABLES = ".csv", ".xlsx", ".parquet"
TABLE_FILTERS = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)});;All files (*)"


def filters(*suffixes: str) -> str:
    return ";;".join(f"{KINDS[suffix]} (*{suffix})" for suffix in suffixes)


def named_after(table: str, ending: str) -> str:
    """From "motor.csv.gz" and " labels.csv", "motor labels.csv"."""
    return Path(table.removesuffix(".gz")).stem + ending
