"""The report as one self-contained HTML page, which runs no script but its own."""

import re
import unicodedata
from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from markupsafe import Markup

from labelprobe.corpus.cleaning_steps import HANDLE, INVISIBLE, URL
from labelprobe.reporting.page import Page
from labelprobe.reporting.row_table import MAX_SHOWN_CHARACTERS
from labelprobe.reporting.terms import Glossary
from labelprobe.terminal import printable

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(rf"""({_LETTER}(?:[ '"_-]?(?:{_LETTER}|\d++(?![.,%]\d*)))*)""")
_SCRIPT = Path(__file__).parent / "templates" / "rows.js"


def direction(text: str) -> str:
    """A text's writing direction, `rtl` or `ltr`, going by most of its letters.

    A browser goes by the first letter, which in a Hebrew tweet is often a handle's.
    """
    if text.isascii():
        return "ltr"
    prose = HANDLE.sub("", URL.sub("", text[:1000]))
    kinds = [unicodedata.bidirectional(character) for character in prose]
    right_to_left = kinds.count("R") + kinds.count("AL")
    return "rtl" if right_to_left > kinds.count("L") / 2 else "ltr"


def _shown(text: str) -> str:
    text = printable(INVISIBLE.sub("", text))
    return text if len(text) <= MAX_SHOWN_CHARACTERS else f"{text[:MAX_SHOWN_CHARACTERS]} […]"


def _prose(text: str) -> Markup:
    """An English sentence in which each right-to-left name keeps to itself, and moves nothing around it."""
    if text.isascii():
        return Markup.escape(_shown(text))
    pieces = _RIGHT_TO_LEFT.split(_shown(text))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(piece) if place % 2 else piece for place, piece in enumerate(pieces)
    )


def render_html(page: Page, figures: dict[int, Path], table_names: dict[int, str], methods: str) -> str:
    """The page as HTML, with its images embedded. Figures' files and tables' names are given by `id`."""
    script = _SCRIPT.read_text(encoding="utf-8")
    template = _environment().get_template("report.html")
    return template.render(
        page=page,
        images={key: b64encode(path.read_bytes()).decode() for key, path in figures.items()},
        files={key: f"figures/{path.stem}.pdf" for key, path in figures.items()}
        | {key: f"tables/{name}.csv, .tex" for key, name in table_names.items()},
        methods=methods,
        glossary=Glossary(),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("labelprobe.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "direction": direction,
        "shown": _shown,
        "prose": _prose,
        "kind": lambda block: type(block).__name__,
        "png": pass_context(lambda context, figure: context["images"][id(figure)]),
        "file": pass_context(lambda context, block: context["files"][id(block)]),
    }
    return environment
