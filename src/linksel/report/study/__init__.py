"""How a study is shown."""

from linksel.report.study.view import ExperimentView, StudyView
