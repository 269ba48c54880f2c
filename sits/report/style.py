"""The matplotlib style shared by all figures, and saving them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import pypdfium2
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from sits.io.atomic import write_atomically
from sits.report.formats import format_cell

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
PNG_DPI = 200
GREY = "#8a9099"
FIGURE_WIDTH = 6.5  # Inches; the text width of a letter or A4 page

_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
)
_STYLE = {
    "text.parse_math": False,  # Dollar signs in names are literal
    "pdf.fonttype": 42,  # TrueType; journals reject Type 3 fonts
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "savefig.dpi": PNG_DPI,
}


@cache
def _get_rc_params() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return defaults | _STYLE | {"font.family": fonts}


@contextmanager
def apply_style() -> Iterator[None]:
    """Apply the shared rcParams, overriding any matplotlibrc. Also usable as a decorator."""
    with matplotlib.rc_context(_get_rc_params()), warnings.catch_warnings():
        # Letters that no installed font has are drawn as boxes; the page and tables have them.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")
        yield


def truncate_label(text: object, max_length: int = 32) -> str:
    """Return `text` on one line of at most `max_length` characters, without control characters."""
    line = format_cell(str(text))
    return line if len(line) <= max_length else line[: max_length - 1] + "…"


class StyledFigure(Figure):
    """A figure that is saved in the shared style, and displays in Jupyter without pyplot."""

    @apply_style()
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        # Ligatures go into a second font subset, which doubles the time to embed a PDF's fonts.
        for text in self.findobj(Text):
            text.set_fontfeatures(["-liga"])
        super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=110)
        return buffer.getvalue()


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `figure` to `stem`.pdf and `stem`.png, without dates, so the bytes are reproducible."""
    pdf_path = stem.with_name(f"{stem.name}.pdf")
    with write_atomically(pdf_path) as path:
        figure.savefig(path, metadata={"CreationDate": None})
    # Rasterising the PDF takes a fifth of the time of drawing the figure again.
    with (
        pypdfium2.PdfDocument(pdf_path) as pdf,
        write_atomically(pdf_path.with_suffix(".png")) as path,
    ):
        pdf[0].render(scale=PNG_DPI / 72).to_pil().save(path, dpi=(PNG_DPI, PNG_DPI))
