import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_application_imports_nothing_that_the_bundle_leaves_out():
    """Imports inside functions count too: in a bundle they would fail only when a user got there."""
    unused = (ROOT / "packaging" / "bundle" / "unused.txt").read_text().split()
    imports = {
        ast.unparse(node)
        for file in ROOT.glob("app/**/*.py")
        if file.name != "sklearn.py"
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    script = "\n".join([f"import sys; sys.modules.update(dict.fromkeys({unused}))", *sorted(imports)])
    done = subprocess.run([sys.executable, "-"], input=script, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_jobs_that_fill_the_bundle_call_every_kernel():
    script = """
import importlib, pkgutil, runpy, stepmeans.core
runpy.run_path("packaging/bundle/every_kernel.py")
for found in pkgutil.walk_packages(stepmeans.core.__path__, "stepmeans.core."):
    for name, value in vars(importlib.import_module(found.name)).items():
        if getattr(value, "targetoptions", {}).get("nogil"):
            print(found.name, name, len(value.signatures))
"""
    done = subprocess.run([sys.executable, "-"], input=script, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr
    assert [line for line in done.stdout.splitlines() if line.endswith(" 0")] == []
