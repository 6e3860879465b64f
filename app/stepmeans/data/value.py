"""The base of everything that is saved in a project or kept for undo."""

from typing import Any, Self

from msgspec import Struct, structs


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    def but(self, **changes: Any) -> Self:
        """Return a copy with these fields changed."""
        return structs.replace(self, **changes)
