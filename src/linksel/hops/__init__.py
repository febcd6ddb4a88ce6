"""A table of hops, as operators keep it."""

from linksel.hops.table import HOP_COLUMNS, HopTable, is_hop_column, read_hops

__all__ = ["HOP_COLUMNS", "HopTable", "is_hop_column", "read_hops"]
