"""Writing a file so that it is either wholly the new one or still wholly the old one."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stepmeans.core.errors import Refusal


def check_target(path: Path, protected: Iterable[Path | None] = ()) -> None:
    """Refuse a path that is one of the `protected` inputs, by any name, or that plainly cannot be written."""
    with refusing_failure(path):
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise Refusal(f"The folder {path.parent} does not exist. Create it, or choose another place.")
        if not os.access(target.parent, os.W_OK):
            raise Refusal(f"The folder {path.parent} is read-only. Choose another place.")
        if not target.exists():
            return
        if any(source and source.exists() and target.samefile(source) for source in protected):
            raise Refusal(f"{path.name} is an input file, and input is never overwritten. Choose another name.")
        if not target.is_file():
            raise Refusal(f"{path} is a folder or a device. Give the name of a file.")
        # Opening fails where the file is read-only, or held by Excel on Windows.
        target.open("r+b").close()


@contextmanager
def replacing(path: Path, protected: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` if the block ends well."""
    check_target(path, protected)
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".stepmeans-{os.urandom(6).hex()}{path.suffix}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def refusing_failure(path: Path) -> Iterator[None]:
    """For work on the way to `path` that uses the disk."""
    try:
        yield
    except OSError as error:
        raise _refusal(path, error) from error


def _refusal(path: Path, error: OSError) -> Refusal:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause = "the disk is full. Free some space, or choose another place"
    elif isinstance(error, PermissionError):
        cause = "it is read-only, or open in another program such as Excel. Close it, or choose another name"
    else:
        cause = f"{error.strerror or error}. Choose another name or place"
    return Refusal(f"{path.name} could not be written: {cause}. Nothing was changed.")
