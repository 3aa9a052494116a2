"""One look for every figure, and one colour for each concept (from Okabe and Ito's palette)."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, StringIO
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

BLUE, GREEN, PINK, VERMILLION = "#0072b2", "#009e73", "#cc79a7", "#d55e00"
ORANGE, SKY, GREY, INK = "#e69f00", "#56b4e9", "#9a9fa5", "#24292f"

_CONCEPTS = {
    "confirmed": VERMILLION,
    "ticket-versus-unlabeled": VERMILLION,
    "hidden positive": BLUE,
    "hidden positives": BLUE,
    "review volume": ORANGE,
    "unlabeled": GREY,
    "negative": GREY,
    "random order": GREY,
    "PU": BLUE,
    "PU, wrong design": GREY,
    "nonnegative": BLUE,
    "unbiased": PINK,
    "mature-label supervised": GREEN,
    "truth": INK,
}
_OTHERS = [BLUE, PINK, GREEN, SKY, INK]
MARKERS = "osD^v"

_RC: Any = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.facecolor": "white",
    "figure.facecolor": "white",
    "grid.color": "#e8eaed",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "text.parse_math": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
}
_PIXELS_PER_INCH = 100
_LETTERS_ABREAST = 60  # a legend with more would be wider than its figure


def colour(name: Any, position: int = 0) -> str:
    return _CONCEPTS.get(name, _OTHERS[position % len(_OTHERS)])


class Chart(Figure):
    """A figure that a notebook shows once, sharply, whether or not ``plt.show()`` follows."""

    has_other_scripts = False

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        plt.close(self)
        png, size = BytesIO(), {"width": round(self.get_figwidth() * _PIXELS_PER_INCH)}
        self.savefig(png, format="png", dpi=1.6 * _PIXELS_PER_INCH, metadata={"Software": None})
        return {"image/png": png.getvalue(), "text/plain": "<Figure>"}, {"image/png": size}

    def _ipython_display_(self) -> None:
        """Show an SVG with its text left as text, which a browser can draw in any script."""
        if not self.has_other_scripts:
            raise NotImplementedError  # IPython then shows the PNG
        from IPython.display import display

        plt.close(self)
        svg = StringIO()
        with plt.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph |Matplotlib currently does not support")
            self.savefig(svg, format="svg", metadata={"Date": None})
        display({"image/svg+xml": svg.getvalue(), "text/plain": "<Figure>"}, raw=True)


@contextmanager
def chart(
    n_rows: int = 1, n_columns: int = 1, *, height: float = 3.3, abreast: int = 3, **options: Any
) -> Iterator[tuple[Chart, Any]]:
    """A new figure and a flat array of its axes, with the style in force inside the block.

    Whatever is drawn with a label goes into one legend, with so many entries `abreast`.
    """
    with plt.rc_context(_RC):
        figure: Any = plt.figure(figsize=(6.8, height), layout="constrained", FigureClass=Chart)
        yield figure, np.ravel(figure.subplots(n_rows, n_columns, **options))
        _add_legend(figure, abreast)
        _add_fonts(figure)


def _add_fonts(figure: Chart) -> None:
    """Give the texts installed fonts for the letters that matplotlib's own font lacks."""
    texts = figure.findobj(Text)
    letters = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    letters -= _letters_in(findfont(FontProperties()), letters)
    figure.has_other_scripts = bool(letters)
    families = []
    # The Last Resort font has a box for every letter.
    fonts = (f for f in fontManager.ttflist if f.weight == 400 and "Last Resort" not in f.name)
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        if letters and (found := _letters_in(font.fname, letters)):
            families.append(font.name)
            letters -= found
    for text in texts if families else ():
        text.set_fontfamily([*text.get_fontfamily(), *families])


def _letters_in(font_file: str, letters: set[str]) -> set[str]:
    font = get_font(font_file)
    return {letter for letter in letters if font.get_char_index(ord(letter))}


def _add_legend(figure: Chart, abreast: int) -> None:
    """Above the panels, where it covers no data."""
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in figure.axes)
    if entries := {label: handle for panel in pairs for handle, label in panel}:
        abreast = 2 if sum(map(len, entries)) > _LETTERS_ABREAST else abreast
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=abreast)


def label_rows(ax: Any, names: Any) -> None:
    """Name the rows of a panel, first at the top."""
    ax.set_yticks(range(len(names)), [str(name) for name in names], parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", visible=False)


def draw_lines(ax: Any, table: Any, first_colour: int = 0) -> None:
    """A line per column. Markers or dashes tell them apart without colour."""
    for i, (name, values) in enumerate(table.items(), first_colour):
        few = len(table) <= 25
        ax.plot(
            table.index,
            values,
            label=str(name),
            color=colour(name, i),
            marker=MARKERS[i % len(MARKERS)] if few else None,
            linestyle="-" if few else ["-", "--", "-.", ":"][i % 4],
        )
