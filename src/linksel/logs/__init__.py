"""A working hop's log of levels: reading it, and turning it into a trace."""

from linksel.logs.columns import heading_of
from linksel.logs.reading import LogLike, as_log, read_log
from linksel.logs.signal_log import LinkLevels, SignalLog

__all__ = ["LinkLevels", "LogLike", "SignalLog", "as_log", "read_log"]
