"""Its dialects are imported by name."""

from PyInstaller.utils.hooks import collect_submodules

hiddenimports = collect_submodules("sqlglot")
