# PyInstaller's recipe for the bundle. packaging/make_bundle.py runs it, once it has the icon and the kernels.

import sys
from pathlib import Path

from stepmeans import __version__

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
ICON = str(ROOT / "build" / "stepmeans.png")

sys.path.insert(0, str(HERE))
from notices import write_notices

# Commands and tabs are imported by name.
OURS = {".".join(file.relative_to(ROOT / "app").with_suffix("").parts): file for file in ROOT.glob("app/**/[!_]*.py")}
del OURS["stepmeans.sklearn"]  # It is for scripts, and a bundle runs none.

# The kernel cache takes checksums of sources, and a function knows its file only if it was loaded from it.
SOURCES = {name: "py" if b"stepmeans.core.runtime.jit" in file.read_bytes() else "pyz+py" for name, file in OURS.items()}

# What our libraries import only for features that we do not use.
UNUSED = (HERE / "unused.txt").read_text().split()

# A Linux desktop's own fonts, graphics and C++ libraries suit it better than ours. These it may lack.
CARRIED = """
    libxcb-cursor* libxcb-icccm* libxcb-image* libxcb-keysyms* libxcb-render-util* libxcb-util* libxcb-xkb*
    libxkbcommon* libbz2* libcrypto* libffi* liblzma* libmpdec* libssl*
""".split()

found = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT / "app"), str(HERE), str(HERE.parent)],
    datas=[
        (str(ROOT / "resources"), "stepmeans/resources"),
        (str(ROOT / "docs" / "method.md"), "stepmeans/docs"),
        (str(ROOT / "build" / "kernels"), "kernels"),
    ],
    hiddenimports=[*OURS, "kernel_cache"],
    hookspath=[str(HERE / "hooks")],
    excludes=UNUSED,
    module_collection_mode=SOURCES,
)
if sys.platform == "linux":
    found.exclude_system_libraries(CARRIED)
found.datas = [entry for entry in found.datas if "translations" not in Path(entry[0]).parts]
write_notices(
    ROOT / "build" / "THIRD-PARTY-NOTICES.txt", [file for _, file, _ in [*found.pure, *found.binaries, *found.datas]]
)

modules = PYZ(found.pure)
executables = [
    EXE(
        modules,
        found.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        icon=None if sys.platform == "linux" else ICON,
    )
    for name, console in [("stepmeans-window", False), ("stepmeans", True)]
]
folder = COLLECT(*executables, found.binaries, found.datas, name="stepmeans", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Stepmeans.app",
        icon=ICON,
        version=__version__,
        info_plist={
            "CFBundleExecutable": "stepmeans-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
        },
    )
