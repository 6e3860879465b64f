"""Runs SQL expressions on real engines, and recalculates workbooks.

Each engine takes pairs of a table and an expression, and returns the expression's values in the order of `place`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

_TYPES = {"double": "DOUBLE PRECISION", "string": "TEXT", "bool": "BOOLEAN", "date32[day]": "DATE"}


def on_duckdb(cases):
    with duckdb.connect() as connection:
        return [
            [
                row[0]
                for row in connection.register("t", table).execute(f"SELECT {sql} FROM t ORDER BY place").fetchall()
            ]
            for table, sql in cases
        ]


def on_sqlite(cases):
    found = []
    for table, sql in cases:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(_creation(table))
            rows = [[_plain(value) for value in row.values()] for row in table.to_pylist()]
            connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.num_columns)})", rows)
            found.append([row[0] for row in connection.execute(f"SELECT {sql} FROM t ORDER BY place")])
    return found


@contextmanager
def postgres():
    """Yield the engine of a server of our own, which listens only on a socket in its temporary folder."""
    programs = Path(os.environ["STEPMEANS_POSTGRES"])
    with tempfile.TemporaryDirectory() as folder:
        user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments, **options):
            done = subprocess.run(
                [programs / program, *arguments], user=user, cwd=folder, capture_output=True, text=True, **options
            )
            assert not done.returncode, done.stderr
            return done.stdout

        def engine(cases):
            script = []
            for table, sql in cases:
                rows = ", ".join(f"({', '.join(map(_literal, row.values()))})" for row in table.to_pylist())
                script += [_creation(table), f"INSERT INTO t VALUES {rows}"]
                script += [
                    f"SELECT jsonb_agg(v ORDER BY place) FROM (SELECT place, {sql} AS v FROM t) u",
                    "DROP TABLE t",
                ]
            shown = run("psql", "-h", folder, "-XqAt", "-v", "ON_ERROR_STOP=1", "postgres", input=";\n".join(script))
            return [json.loads(line) for line in shown.split("\n") if line]

        run("initdb", "-D", "data", "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-c listen_addresses= -c fsync=off -k {folder}", "start")
        try:
            yield engine
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def on_spark(cases):
    with tempfile.TemporaryDirectory() as folder:
        for number, (table, sql) in enumerate(cases):
            pq.write_table(table, Path(folder, f"{number}.parquet"))
            Path(folder, f"{number}.sql").write_text(sql, "utf-8")
        command = [os.environ["STEPMEANS_SPARK_PYTHON"], Path(__file__).with_name("run_on_spark.py"), str(len(cases))]
        subprocess.run(command, cwd=folder, check=True, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
        return json.loads(Path(folder, "labels.json").read_text())


def recalculated(books, folder):
    """Return the workbooks with the values that LibreOffice works out. Saving them first drops every stored result."""
    for number, book in enumerate(books):
        book.save(folder / f"{number}.xlsx")
    profile, names = f"-env:UserInstallation={(folder / 'profile').as_uri()}", [f"{n}.xlsx" for n in range(len(books))]
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [openpyxl.load_workbook(folder / "done" / name, data_only=True) for name in names]


def _creation(table):
    def kind(field):
        if pa.types.is_decimal(field.type):
            return f"DECIMAL({field.type.precision}, {field.type.scale})"
        return "BIGINT" if pa.types.is_integer(field.type) else _TYPES[str(field.type)]

    columns = ('"{}" {}'.format(field.name.replace('"', '""'), kind(field)) for field in table.schema)
    return f"CREATE TABLE t ({', '.join(columns)})"


def _plain(value):
    return value if value is None or isinstance(value, int | float | str) else str(value)


def _literal(value):
    return "NULL" if value is None else "'{}'".format(str(value).replace("'", "''"))
