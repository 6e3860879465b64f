"""The part of a Rule that gives a cluster by a row's key, where groups were clustered."""

from stepmeans.data.value import Value


class Lookup(Value, frozen=True):
    key: str
    values: tuple[str, ...]
    """The groups' keys, as levels. Those that were left out are not among them."""
    clusters: tuple[int, ...]
