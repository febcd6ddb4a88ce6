"""How a plan is shown."""

from linksel.report.planning.view import PlanView
