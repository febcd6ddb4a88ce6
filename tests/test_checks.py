import pytest

from linksel import InputError
from linksel._core.checks import require_within


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (2_000_001, "rows is 2000001; it must be from 1 to 2000000"),
        ([5, float("nan")], "rows is nan at index 1"),
        (10**400, "rows must be a number"),
        ("many", "rows must be a number"),
    ],
    ids=["close", "missing", "huge", "text"],
)
def test_the_message_shows_what_is_wrong(value, message):
    with pytest.raises(InputError, match=message):
        require_within(value, 1, 2_000_000, "rows")
