"""Numbers written as text, with a decimal point or comma and perhaps thousands separators."""

from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
MISSING = ["", "-", "–", "—", "?", "#N/A", "#NA", "<NA>", "N/A", "n/a", "NA", "na", "NaN", "nan", "NAN"]
MISSING += ["NULL", "Null", "null", "None", "none", "NONE"]
OTHER_MARK = {".": ",", ",": "."}
GROUPING = "'’ \u00a0\u202f"  # noqa: RUF001


@dataclass(frozen=True)
class Spelling:
    """What the cells of a column have allowed so far."""

    marks: frozenset[str] = frozenset(".,")
    """The decimal marks under which every cell is a number or missing. None is, if a code such as 007 would change."""
    whole: bool = True
    """No cell has a decimal mark, a thousands separator or an exponent."""
    filled: bool = False
    """Some cell is a number."""
    missing: bool = False
    worded: bool = False
    """Some cell is a word for missing, which is a label in a column without numbers."""
    example: str = ""
    """A cell with a point or a comma in it."""

    @property
    def is_number(self) -> bool:
        return bool(self.marks) and (self.filled or not self.worded)

    @property
    def is_ambiguous(self) -> bool:
        return len(self.marks) == 2 and bool(self.example)


TEXT_ONLY = Spelling(frozenset())
DECIMAL_POINTS = Spelling(frozenset("."), whole=False, filled=True)


def spell(text: pa.Array, so_far: Spelling) -> tuple[Spelling, pa.Array | None]:
    """The spelling with these cells added, and their values if they are written as a program writes numbers."""
    if not so_far.marks:
        return so_far, None
    plain = _plain(text, so_far.whole)
    if plain is None:
        cells = without_missing(text)
        if cells.null_count == len(cells):
            return replace(so_far, missing=True, worded=so_far.worded or _any(pc.not_equal(text, ""))), None
        text, plain = cells, _plain(cells, so_far.whole)
    is_plain = plain is not None
    whole = so_far.whole and ((plain is not None and plain.type == pa.int64()) or _all_match(text, r"^-?\d+$"))
    if whole and _has_code(text):
        return TEXT_ONLY, None
    unmarked = whole or (is_plain and b"." not in text.buffers()[2].to_pybytes())
    marks = {mark for mark in so_far.marks if unmarked or (is_plain and mark == ".") or _all_match(text, pattern(mark))}
    example = so_far.example
    if len(marks) == 2 and not (unmarked or example):
        example = "".join(text.filter(pc.match_substring_regex(text, "[.,]"))[:1].to_pylist())
    return Spelling(frozenset(marks), whole, True, so_far.missing or text.null_count > 0, False, example), plain


def without_missing(text: pa.Array, codes: list[str] = MISSING) -> pa.Array:
    absent = pc.is_in(text, pa.array(codes, text.type))
    return pc.if_else(absent, pa.scalar(None, text.type), text) if _any(absent) else text


def to_floats(text: pa.Array, mark: str) -> pa.Array:
    """Cells that are all numbers under this decimal mark, or missing."""
    cells = without_missing(text)
    if mark == "." and (plain := cast(cells, pa.float64())) is not None:
        return plain
    cells = pc.replace_substring_regex(cells, f"[{OTHER_MARK[mark]}{GROUPING}]", "")
    return pc.replace_substring(pc.replace_substring(cells, mark, "."), "−", "-").cast(pa.float64())


def cast(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """The cells as that type, if all are written as a program writes it."""
    try:
        cells[:16].cast(kind)  # a failing cast is slow, so fail on a few cells first
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def pattern(mark: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{GROUPING}]\d{{3}})+)"
    return rf"(?i)^[-+−]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity)$"


def _plain(text: pa.Array, whole: bool) -> pa.Array | None:
    integers = cast(text, pa.int64()) if whole else None
    return cast(text, pa.float64()) if integers is None else integers


def _has_code(digits: pa.Array) -> bool:
    """Whether a cell would change as a number, as 007 or a very long serial number would."""
    length = pc.binary_length(digits)
    longest = pc.max(length).as_py()
    return longest > 18 or (longest > 1 and _any(pc.and_(pc.starts_with(digits, "0"), pc.greater(length, 1))))


def _all_match(cells: pa.Array, regex: str) -> bool:
    return all(pc.all(pc.match_substring_regex(part, regex), min_count=0).as_py() for part in (cells[:64], cells))


def _any(flags: pa.Array) -> bool:
    return bool(pc.any(flags).as_py())
