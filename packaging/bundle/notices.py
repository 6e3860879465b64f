"""The licenses of whatever went into the bundle, gathered from the packages that it came from."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

LICENSE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
TEXTS = Path(__file__).with_name("licenses")
QT_PACKAGES = {"pyside6_essentials", "shiboken6"}
QT_TEXTS = "LGPL-3.0.txt", "GPL-3.0.txt", "Qt-third-party.txt"
QT_NOTICE = """\
Copyright The Qt Company Ltd. and other contributors. Used unchanged, under the GNU Lesser General Public License,
version 3, which follows with the General Public License that it builds on. The libraries are separate files, in the
PySide6 and shiboken6 folders, and you may replace them with your own build.

Source: https://download.qt.io/official_releases/
Other parties' code within Qt is listed after those two licenses, and at https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def write_notices(path: Path, collected: Iterable[str]) -> None:
    files = {Path(file) for file in collected if file}
    sections = [python_notice(), qt_notice(), *package_notices(files), *system_notices(files)]
    shared = [text for text in sorted(TEXTS.iterdir()) if text.name not in QT_TEXTS]
    sections += [(f"The license {text.stem}, which is named above", joined([text])) for text in shared]
    contents = "\n".join(f"  {title}" for title, _ in sections)
    bodies = "".join(f"\n\n{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}" for title, text in sections)
    path.write_text(f"Stepmeans includes the following software.\n\n{contents}{bodies}", "utf-8")


def python_notice() -> tuple[str, str]:
    places = Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    return f"Python {platform.python_version()}", joined([next(filter(Path.exists, places))])


def qt_notice() -> tuple[str, str]:
    """Qt's packages carry no license text of their own."""
    texts = [TEXTS / name for name in QT_TEXTS]
    return f"Qt, PySide6 and Shiboken {metadata.version('shiboken6')}", f"{QT_NOTICE}\n{joined(texts)}"


def package_notices(collected: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = {Path(package.locate_file(file)): file for file in package.files or ()}
        if collected.isdisjoint(files) or package.name.lower() in {"stepmeans", *QT_PACKAGES}:
            continue
        texts = [path for path, name in files.items() if LICENSE_FILE.search(str(name)) and ".py" not in path.suffix]
        if not texts:
            sys.exit(f"{package.name} is in the bundle, but has no license file to go with it.")
        yield f"{package.name} {package.version}", "\n\n".join([joined(texts), *components(files)])


def components(files: Iterable[Path]) -> Iterator[str]:
    """A package that is written in Rust holds other parties' code, which only its bill of materials names."""
    for bill in (file for file in files if file.name.endswith(".cyclonedx.json")):
        for part in json.loads(bill.read_bytes())["components"]:
            if part.get("scope") == "excluded":  # It only took part in the build.
                continue
            terms = " AND ".join(each["expression"] for each in part["licenses"])
            for choices in terms.split(" AND "):
                if not any((TEXTS / f"{name}.txt").exists() for name in re.findall(r"[\w.-]+", choices)):
                    sys.exit(f"{part['name']} is in the bundle, but {TEXTS} has no text for {choices}.")
            authors = part.get("author") or f"the authors of {part['name']}"
            yield f"It includes {part['name']} {part['version']}, copyright {authors}, under {terms}."


def system_notices(collected: set[Path]) -> Iterator[tuple[str, str]]:
    """Linux libraries that were copied from the machine that builds."""
    for library in sorted(file for file in collected if re.match(r"(/usr)?/lib(64)?/(?!python)", file.as_posix())):
        if not shutil.which("dpkg-query"):
            sys.exit(f"The license of {library} is looked up with dpkg. Build on Debian or Ubuntu.")
        owner = subprocess.check_output(["dpkg-query", "--search", f"*/{library.name}"], text=True).split(":")[0]
        yield library.name, joined([Path("/usr/share/doc", owner, "copyright")])


def joined(files: Iterable[Path]) -> str:
    return "\n\n".join(dict.fromkeys(file.read_text("utf-8", errors="replace") for file in files))
