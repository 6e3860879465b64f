"""Do the main job with Stepmeans as it is shipped, in a folder outside the checkout.

python packaging/run.py python packaging/check_install.py                   build the wheel and install it afresh
python packaging/run.py python packaging/check_install.py dist/stepmeans    use a bundle
"""

import contextlib
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "resources" / "samples" / "synthetic_motor.csv"
FEATURES = "--features driver_age,vehicle_age,density"
# Between them, these load every library that is imported late.
COMMANDS = [
    f"fit motor.csv {FEATURES} -k 4 --multiplier driver_age=2 --out fitted.csv --save motor.stepmeans --sql rule.sql"
    " --report report.html --report report.pdf --report audit.xlsx",
    "apply motor.stepmeans motor.csv --out labels.xlsx",
    "apply motor.stepmeans labels.xlsx --out labels.parquet",
    "apply motor.stepmeans labels.parquet --out applied.csv",
    f"choose-k motor.csv {FEATURES}",
    f"compress motor.csv {FEATURES} -k 50 --out points.csv",
    "fit western.csv -k 2 --formula rate=paid/age --sql western.sql --sql-dialect spark",
    *(f"fit towns.{kind} -k 2 --features people" for kind in ("sav", "sas7bdat", "rds")),
    "--help",
]
BEGINNINGS = {"report.html": b"<!doctype", "report.pdf": b"%pdf", "audit.xlsx": b"pk"}
PATIENCE = 300


def run(*command: str | Path, **options) -> None:
    print(*command, flush=True)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE, **options)


def install_wheel(folder: Path) -> Path:
    """The wheel is built from the source archive, and its dependencies are the locked ones. Returns the programs."""
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    locked = folder / "locked.txt"
    run("uv", "build", "--quiet", "--out-dir", folder, ROOT)
    run("uv", "export", "--quiet", "--frozen", "--no-hashes", "--no-emit-project", "--output-file", locked, cwd=ROOT)
    run("uv", "venv", "--quiet", "--python", sys.executable, programs.parent)
    run("uv", "pip", "install", "--quiet", "--python", programs.parent, "--constraints", locked, *folder.glob("*.whl"))
    return programs


def check_commands(programs: Path) -> None:
    shutil.copy(SAMPLE, "motor.csv")
    shutil.copytree(ROOT / "tests" / "files" / "read" / "statistics", ".", dirs_exist_ok=True)
    Path("western.csv").write_text("région,paid,age\nOrléans,1,30\nNîmes,5,41\nBesançon,9,58\n", "cp1252")
    for command in COMMANDS:
        run(programs / "stepmeans", *command.split())
    assert any(Path("kernels").rglob("*.nbc")), "No kernel was cached, so every start would be as slow as the first."
    fitted = column("fitted.csv", "cluster")
    assert set(fitted) == {"1", "2", "3", "4"} and len(fitted) == len(column("motor.csv", "policy_id"))
    assert column("applied.csv", "cluster") == fitted
    assert len(column("points.csv", "policy_id")) == 50
    for name, beginning in BEGINNINGS.items():
        assert Path(name).read_bytes().lower().startswith(beginning), name


def column(file: str, title: str) -> list[str]:
    """The last of that title, since labels are added on the right."""
    header, *rows = csv.reader(Path(file).read_text("utf-8-sig").splitlines())
    place = max(place for place, name in enumerate(header) if name.startswith(title))
    return [row[place] for row in rows]


def check(bundle: Path | None, folder: Path) -> None:
    if bundle:
        programs = bundle / "Stepmeans.app" / "Contents" / "MacOS" if sys.platform == "darwin" else bundle
        check_commands(programs)
        for program in "stepmeans", "stepmeans-window":
            # Each in an empty folder, or the second would be asked whether to replace the first one's export.
            run(programs / program, "--check-window", cwd=tempfile.mkdtemp(dir=folder))
        [kept] = Path("kernels").iterdir()
        shipped = {file.name for file in bundle.rglob(f"kernels/{kept.name}/*/*.nbc")}
        compiled = {file.name for file in kept.rglob("*.nbc")} - shipped
        assert not compiled, f"The bundle had to compile {sorted(compiled)}. See packaging/bundle/every_kernel.py."
    else:
        programs = install_wheel(folder)
        check_commands(programs)
        run(programs / "python", "-I", shutil.copy(Path(__file__).with_name("check_window.py"), folder))


if __name__ == "__main__":
    bundle = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, contextlib.chdir(scratch):
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "kernels"))
        check(bundle, Path(scratch))
    print("The main job works as shipped.")
