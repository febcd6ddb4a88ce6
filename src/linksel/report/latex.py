"""Tables as LaTeX with booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, takewhile

from pandas.api.types import is_numeric_dtype

from linksel._display import Table

# pdfLaTeX has these only as mathematics. It has no macro for a Greek letter that looks like a Latin one.
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SYMBOLS = {"≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "∞": "infty"} | {
    unicodedata.lookup(f"greek {case} letter {name.lower().replace('lambda', 'lamda')}"): name
    for case, names in [("small", _GREEK), ("capital", _CAPITALS)]
    for name in names.split()
}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {symbol: rf"\ensuremath{{\{macro}}}" for symbol, macro in _SYMBOLS.items()}
    | dict.fromkeys(map(chr, range(32)), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "−": r"\ensuremath{-}",
        "–": "--",
    }
)

# The page of LaTeX's article class, and the widths of Computer Modern's letters, rounded up.
PAGE_PT = 345
PAGE_LINES = 43
PADDING_PT = 4
EM_PT = {"small": 9.25, "footnotesize": 8.5, "scriptsize": 8.0}
_LETTER_EM = {
    letter: em
    for letters, em in [
        ("il.,:;'![]", 0.28),
        ("fj -", 0.34),
        ("rst()I", 0.4),
        ("cez", 0.45),
        ("0123456789ago/_–", 0.5),
        ("bdhknpquvxyµJS", 0.56),
        ("m%#", 0.84),
        ("MW", 1.03),
    ]
    for letter in letters
}
HEADING_LETTERS = 10
CELL_LETTERS = 24
FLOATS_AT_ONCE = 10
_POWER_OF_TEN = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)$")


@dataclass(frozen=True)
class _Column:
    """Its heading and then each cell, as lines of text."""

    cells: list[list[str]]
    is_number: bool

    @classmethod
    def wrapped(cls, name: str, texts: Sequence[str], is_number: bool) -> "_Column":
        cells = [[text] if is_number else _lines(text, CELL_LETTERS) for text in texts]
        longest = max((len(line) for cell in cells for line in cell), default=0)
        return cls([_lines(name, max(longest, HEADING_LETTERS)), *cells], is_number)

    @property
    def side(self) -> str:
        return "r" if self.is_number else "l"

    @cached_property
    def width_em(self) -> float:
        lines = {line for cell in self.cells for line in cell}
        return max(sum(_LETTER_EM.get(letter, 0.79) for letter in _POWER_OF_TEN.sub(r"×10−\2", x)) for x in lines)

    def latex(self, row: int) -> str:
        text = r" \\ ".join(line.translate(_ESCAPES) for line in self.cells[row])
        if len(self.cells[row]) > 1:
            return rf"\begin{{tabular}}[{'t' if row else 'b'}]{{@{{}}{self.side}@{{}}}}{text}\end{{tabular}}"
        return _POWER_OF_TEN.sub(r"${\\times}10^{\1\2}$", text) if self.is_number and row else text


def _lines(text: str, letters: int) -> list[str]:
    if len(text) <= letters:
        return [text]
    if " " not in text and "/" in text:  # a pipeline's name
        return [line for part in re.findall("[^/]*/|[^/]+", text) for line in textwrap.wrap(part, CELL_LETTERS)]
    lines = textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=False)
    return [part for line in lines for part in textwrap.wrap(line, CELL_LETTERS)] or [""]


def latex_table(table: Table) -> str:
    """A float in the largest type that fits the page. A table that fits in none is continued in further floats."""
    rows = table.text_rows()
    columns = [
        _Column.wrapped(str(name), [row[index] for row in rows], is_numeric_dtype(dtype))
        for index, (name, dtype) in enumerate(table.frame.dtypes.items())
    ]
    size = next((size for size in EM_PT if _width_pt(columns, size) <= PAGE_PT), "footnotesize")
    floats = []
    for place, (shown, page) in enumerate(product(_across(columns, size), _down(columns))):
        caption = table.caption.translate(_ESCAPES)
        heading, *body = (" & ".join(column.latex(row) for column in shown) + r" \\" for row in [0, *page])
        lines = [
            r"\begin{table}[htbp]",
            r"\centering",
            r"\addtocounter{table}{-1}\caption[]{Continued.}" if place else rf"\caption{{{caption}}}",
            rf"\{size}\setlength{{\tabcolsep}}{{{PADDING_PT}pt}}",
            rf"\begin{{tabular}}{{{''.join(column.side for column in shown)}}}",
            *[r"\toprule", heading, r"\midrule", *body, r"\bottomrule"],
            r"\end{tabular}",
            r"\end{table}",
            *[r"\clearpage"] * ((place + 1) % FLOATS_AT_ONCE == 0),  # LaTeX can hold back only so many
        ]
        floats.append("\n".join(lines) + "\n")
    return "".join(floats)


def _width_pt(columns: Sequence[_Column], size: str) -> float:
    return sum(EM_PT[size] * column.width_em + 2 * PADDING_PT for column in columns)


def _across(columns: list[_Column], size: str) -> list[list[_Column]]:
    """The columns of each part. Those that name the row are in every part."""
    keys = list(takewhile(lambda column: not column.is_number, columns[:-1])) or columns[:1]
    while len(keys) > 1 and _width_pt(keys, size) > 2 / 3 * PAGE_PT:
        keys.pop()
    parts = [columns[: len(keys) + 1]]
    for column in columns[len(keys) + 1 :]:
        if _width_pt([*parts[-1], column], size) > PAGE_PT:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _down(columns: list[_Column]) -> list[list[int]]:
    """The rows of each part."""
    heading, *heights = [max(map(len, cells)) for cells in zip(*(c.cells for c in columns), strict=True)] or [0]
    pages: list[list[int]] = [[]]
    used = heading
    for row, height in enumerate(heights, start=1):
        if used + height > PAGE_LINES and pages[-1]:
            pages.append([])
            used = heading
        pages[-1].append(row)
        used += height
    return pages
