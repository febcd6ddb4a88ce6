"""Units of time."""

HOUR_S, DAY_S = 3600, 86_400
YEAR_MIN = 365.25 * 24 * 60
