"""Numbers and counts as the window, the commands and the report all write them."""

import math
from collections.abc import Iterable, Sequence


def count(total: int, noun: str) -> str:
    return f"{total:,} {noun}{'' if total == 1 else 's'}"


def cluster_title(cluster: int, names: Sequence[str]) -> str:
    """Its number as users see it, and its name if it has one."""
    return f"{cluster + 1} {names[cluster] if cluster < len(names) else ''}".strip()


def number(value: float, digits: int = 4) -> str:
    """At least `digits` significant digits and every whole digit, with no trailing zeros. NaN is blank."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0 or not 1e-5 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    text = f"{value:,.{decimals([value], digits)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def decimals(values: Iterable[float], digits: int = 4) -> int:
    """The decimal places that give the largest of a column `digits` significant digits."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
    return max(0, digits - 1 - math.floor(math.log10(largest))) if largest else 0


def percent(share: float, places: int = 1) -> str:
    """Never rounds some to none, or most to all."""
    if math.isnan(share):
        return ""
    step = 10.0 ** -(places + 2)
    if 0 < share < step / 2:
        return f"<{step:.{places}%}"
    return f">{1 - step:.{places}%}" if 1 - step / 2 <= share < 1 else f"{share:.{places}%}"


def listed(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def quoted(names: Sequence[str], most: int = 6) -> str:
    return listed([f"“{name}”" for name in names], most)
