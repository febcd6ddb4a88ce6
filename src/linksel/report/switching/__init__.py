"""How a replay is shown."""

from linksel.report.switching.view import ReplayView
