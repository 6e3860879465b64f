"""Build the self-contained application for this platform, and an archive of it, into dist/.

python packaging/run.py --group bundle python packaging/make_bundle.py
"""

import os
import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bundle import processors
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from stepmeans import __version__

ROOT = Path(__file__).resolve().parent.parent
PACKAGING, BUILD, DIST = ROOT / "packaging", ROOT / "build", ROOT / "dist"
FOLDER = DIST / "stepmeans"
LOGO = ROOT / "resources" / "icons" / "stepmeans.svg"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
NAME = f"stepmeans-{__version__}-{SYSTEM}-{platform.machine().lower()}"


def draw_icon() -> None:
    """PyInstaller turns this into the format that Windows or macOS wants."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(LOGO)).render(painter)
    image.save(str(BUILD / "stepmeans.png"))


def compile_kernels() -> None:
    def compile_for(processor: str) -> None:
        settings = processors.environment(processor) | {"NUMBA_CACHE_DIR": str(BUILD / "kernels")}
        subprocess.run(
            [sys.executable, PACKAGING / "bundle" / "every_kernel.py"], env=os.environ | settings, check=True
        )

    shutil.rmtree(BUILD / "kernels", ignore_errors=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_for, processors.usable()))


def freeze() -> None:
    options = ["--noconfirm", "--clean", "--log-level", "WARN", "--workpath", BUILD, "--distpath", DIST]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, PACKAGING / "bundle" / "stepmeans.spec"], check=True)


def furnish() -> None:
    if SYSTEM == "macos":
        # The application holds a copy of everything in the folder, and takes its place.
        shutil.rmtree(FOLDER)
        FOLDER.mkdir()
        shutil.move(DIST / "Stepmeans.app", FOLDER)
    elif SYSTEM == "linux":
        shutil.copytree(PACKAGING / "linux", FOLDER / "desktop")
        shutil.copy(LOGO, FOLDER / "desktop")
    shutil.copy(ROOT / "LICENSE", FOLDER / "LICENSE.txt")
    shutil.copy(BUILD / "THIRD-PARTY-NOTICES.txt", FOLDER)


def make_installer() -> None:
    usual = Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6")
    if compiler := shutil.which("iscc") or shutil.which("iscc", path=usual):
        script = PACKAGING / "windows" / "stepmeans.iss"
        subprocess.run([compiler, "/Q", f"/DVersion={__version__}", f"/F{NAME}-setup", script], check=True)
    else:
        print("No installer was made, because Inno Setup is not installed.")


if __name__ == "__main__":
    BUILD.mkdir(exist_ok=True)
    draw_icon()
    compile_kernels()
    freeze()
    furnish()
    shutil.make_archive(str(DIST / NAME), "zip" if SYSTEM == "windows" else "gztar", DIST, FOLDER.name)
    if SYSTEM == "windows":
        make_installer()
    for made in sorted(DIST.glob(f"{NAME}*")):
        print(f"{made}: {made.stat().st_size / 1e6:.0f} MB")
