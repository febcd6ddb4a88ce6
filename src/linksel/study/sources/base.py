"""What every source of rows has in common."""

from typing import Any, ClassVar

from pydantic import Field

from linksel._core import PathLike
from linksel.links import Equipment, load_equipment
from linksel.study.data.dataset import Dataset
from linksel.study.settings.base import StudySettings


class DataSource(StudySettings):
    quick_rows: ClassVar[int] = 1200
    """What `max_rows` is lowered to in a quick run."""

    kind: str
    max_rows: int = Field(50_000, ge=100)
    """A larger record or table is sampled, and the report says so."""

    def load(self, seed: int) -> Dataset:
        raise NotImplementedError

    def files(self) -> list[PathLike]:
        """The files that `load` reads."""
        return []


class EquippedSource(DataSource):
    """Rows that are labelled by applying a rule to a link budget."""

    equipment: PathLike | Equipment = "itu"
    changes: dict[str, Any] = {}
    """Other values for the equipment, at keys such as `links.THz.frequency_ghz`."""
    rule: str = "least-energy"

    def changed_equipment(self) -> Equipment:
        return load_equipment(self.equipment).changed(self.changes)

    def files(self) -> list[PathLike]:
        return [] if isinstance(self.equipment, Equipment) else [self.equipment]
