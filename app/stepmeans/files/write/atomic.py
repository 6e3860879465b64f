"""Writing files so that either all are wholly new or all are still wholly old, and no input is ever among them."""

import errno
import os
import platform
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from stepmeans.core.errors import Refusal

PROJECT_SUFFIX = ".stepmeans"
_PROJECT_MARK = b'"Stepmeans project"'
_TEMPORARY = f".stepmeans-{zlib.crc32(platform.node().encode()):08x}"
"""The start of a temporary file's name, which tells this machine's from others' in a shared folder."""


class CannotWrite(Refusal):
    """A file that must not be written, or that could not be."""


@dataclass
class _Batch:
    protected: list[Path]
    written: list[tuple[Path, Path]] = field(default_factory=list)
    """Each path that was asked for, with the temporary file that is to take its place."""


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


@contextmanager
def writing_together(protected: Iterable[Path | None] = ()) -> Iterator[None]:
    """Every file that `replacing` writes in this block takes its name only if the whole block ends well."""
    if outer := _batch.get():
        outer.protected += filter(None, protected)
        yield
        return
    batch = _Batch(list(filter(None, protected)))
    token = _batch.set(batch)
    try:
        yield
        _put_in_place(batch.written)
    finally:
        _batch.reset(token)
        for _, temporary in batch.written:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def replacing(path: Path, protected: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` if all ends well."""
    with writing_together(protected), refusing_failure(path):
        check_target(path)
        batch, target = _batch.get(), _real(path)
        assert batch
        if any(_real(earlier) == target for earlier, _ in batch.written):
            raise CannotWrite("Two of the outputs would be the same file. Give each its own name.")
        _remove_abandoned(target.parent)
        batch.written.append((path, temporary := _temporary_beside(target)))
        temporary.touch(exist_ok=False)
        if target.exists():
            _copy_permissions(target, temporary)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())


def check_target(path: Path, protected: Iterable[Path | None] = ()) -> None:
    """Refuse a path that is an input by any name, or that plainly cannot be written."""
    inputs = [*filter(None, protected), *(batch.protected if (batch := _batch.get()) else ())]
    with refusing_failure(path):
        target = _real(path)
        if not target.parent.is_dir():
            raise CannotWrite(f"The folder {path.parent} does not exist. Create it, or choose another place.")
        if not os.access(target.parent, os.W_OK):
            raise CannotWrite(f"The folder {path.parent} is read-only. Choose another place.")
        if not target.exists():
            return
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):  # noqa: PTH110
            raise CannotWrite(f"{path.name} is an input file, and input is never overwritten. Choose another name.")
        if not target.is_file():
            raise CannotWrite(f"{path} is a folder or a device. Give the name of a file.")
        with target.open("r+b") as file:  # This fails where the file is read-only, or held by Excel on Windows.
            if path.suffix.lower() != PROJECT_SUFFIX and _PROJECT_MARK in file.read(200):
                raise CannotWrite(f"{path.name} is a Stepmeans project, which no export replaces. Choose another name.")


def write_bytes(path: Path, content: bytes) -> None:
    """For anything but a project, whose ending is kept for projects."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        raise CannotWrite(
            f"Only a project's name ends in {PROJECT_SUFFIX}, so {path.name} cannot be used. Choose another."
        )
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@contextmanager
def refusing_failure(path: Path) -> Iterator[None]:
    """For work on the way to `path` that uses the disk."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space, or choose another place"
        elif isinstance(error, PermissionError):
            cause = "it is read-only, or open in another program such as Excel. Close it, or choose another name"
        else:
            cause = f"{error.strerror or error}. Choose another name or place"
        raise CannotWrite(f"{path.name} could not be written: {cause}. Nothing was changed.") from error


def _put_in_place(written: list[tuple[Path, Path]]) -> None:
    """Each earlier file is kept aside until the last new one has its name, so that a failure can be undone."""
    done: list[tuple[Path, Path | None]] = []
    try:
        for place, (path, temporary) in enumerate(written, 1):
            with refusing_failure(path):
                target = _real(path)
                if target.exists() and place < len(written):
                    _keep_aside(target, earlier := _temporary_beside(target))
                    done.append((target, earlier))
                elif not target.exists():
                    done.append((target, None))
                temporary.replace(target)
    except BaseException:
        for target, kept in done:
            with suppress(OSError):
                kept.replace(target) if kept else target.unlink()
        raise
    finally:
        for kept in filter(None, (kept for _, kept in done)):
            with suppress(OSError):
                kept.unlink()


def _keep_aside(target: Path, aside: Path) -> None:
    try:
        aside.hardlink_to(target)
    except OSError:  # Some file systems have no links.
        shutil.copy2(target, aside)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _temporary_beside(target: Path) -> Path:
    return target.with_name(f"{_TEMPORARY}-{os.getpid()}-{os.urandom(4).hex()}{target.suffix}")


def _copy_permissions(target: Path, temporary: Path) -> None:
    if hasattr(os, "chown"):
        status = target.stat()
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(PermissionError):  # Only an administrator can give a file away.
                os.chown(temporary, owner, group)
    shutil.copymode(target, temporary)


def _remove_abandoned(folder: Path) -> None:
    """A process that is killed outright cannot remove its temporary files, so the next one to write here does."""
    for path in folder.glob(f"{_TEMPORARY}-*-*"):
        import psutil

        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(path.name.split("-")[2])):
                path.unlink()
