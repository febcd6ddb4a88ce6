"""The options that give hysteresis the user's own settings."""

from dataclasses import dataclass

from cyclopts import Parameter


@Parameter(name="*", group="Your own thresholds, taken as given")
@dataclass(frozen=True, kw_only=True)
class Thresholds:
    leave_db: float | None = None
    """Leave a link when its margin is under this; 3 dB unless given."""
    band_db: float | None = None
    """How much more a link needs to be moved to; 2 dB unless given."""
    hold_s: float | None = None
    """How long it must have had that; 120 s unless given. Also how long a saved model's choice must stand; 30 s."""
    lead_s: float | None = None
    """Judge each margin as it will be this much later, at its last slope; 0 s unless given."""
    lost_polls: int | None = None
    """A link's last reading stands through this many lost polls in a row; 3 unless given."""
    max_age_s: float | None = None
    """And for at most this long; 3,000 s unless given."""

    @property
    def model_hold_s(self) -> float:
        return 30 if self.hold_s is None else self.hold_s

    def given(self, beside_a_model: bool = False) -> dict[str, float]:
        """The keywords for `Hysteresis`. Beside a saved model, a hold alone is the model's."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {} if beside_a_model and list(given) == ["hold_s"] else given
