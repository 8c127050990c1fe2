"""The three blind ways to answer: a workbook, a page for a browser, and Label Studio's tasks."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from labelprobe.commands.review.label_studio import CONFIG, TASKS, write_tasks
from labelprobe.commands.review.question import Question
from labelprobe.commands.review.sheet import write_review_sheet
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest, short_hash, write_text
from labelprobe.reporting.html import direction
from labelprobe.runner.writer import RunWriter
from labelprobe.store.ownership import is_edited, with_manifest
from labelprobe.store.record import RECORD, read_record
from labelprobe.terminal import show_wrapped

SHEET = "review.xlsx"
PAGE = "review.html"


def shown_columns(corpus: Corpus, drawn: pd.DataFrame, context: str | None) -> pd.DataFrame:
    """What the reviewer sees of each drawn row: its code as `id`, any context, and its text."""
    shown = pd.DataFrame({"id": drawn["code"], "text": drawn["text"]})
    if context:
        context_by_id = corpus.column(context, "context").set_axis(corpus.rows["id"])
        shown.insert(1, "context", drawn["id"].map(context_by_id))
    return shown


def _content_hash(shown: pd.DataFrame, question: Question) -> str:
    parts = [shown.to_dict("list"), question.text, list(question.choices)]
    return digest([*parts, question.policy] if question.policy else parts)


def protect_sheet(out: Path, shown: pd.DataFrame, question: Question) -> None:
    """Refuse to draw another sheet where someone has saved the one that was drawn."""
    if not (out / RECORD).exists():
        return
    info = with_manifest(out, read_record(out))
    if is_edited(out, info, SHEET) and info.get("sheet", {}).get("content") != _content_hash(shown, question):
        raise UserError(
            f"{out / SHEET} may hold someone's answers, and these settings or labels would draw another "
            "sheet. Choose another folder with out=DIR, or move that file away."
        )


def write_forms(writer: RunWriter, shown: pd.DataFrame, question: Question, sample: str) -> None:
    """Write every form. The sheet stays if this very one is there already, or if someone has edited it.

    `sample` names the draw. A browser keeps answers under it, so it must stay as the budget grows.
    """
    content = _content_hash(shown, question)
    is_drawn = writer.info.get("sheet", {}).get("content") == content and writer.holds(SHEET)
    if not is_drawn and not writer.is_edited(SHEET):
        writer.remove(SHEET)
        writer.update(sheet={"content": content})
        if len(shown):
            writer.write(lambda scratch: write_review_sheet(scratch / SHEET, shown, question))
    if len(shown):
        writer.write(lambda scratch: write_text(scratch / PAGE, _page(shown, question, sample)))
        writer.write(lambda scratch: write_tasks(scratch, shown, question))
    else:
        writer.remove(PAGE, TASKS, CONFIG)


def say_what_to_hand_over(out: Path) -> None:
    show_wrapped(
        f"Sheet: {out / SHEET}\nPage: {out / PAGE}\nLabel Studio: {out / TASKS}, with {CONFIG}\n"
        f"Hand over one of these alone. Then: review out={out} answers=FILE"
    )


def _page(shown: pd.DataFrame, question: Question, sample: str) -> str:
    """One file that needs no network. Its own script is the only one that may run in it."""
    folder = Path(__file__).parent / "data"
    script = (folder / "review.js").read_text(encoding="utf-8")
    environment = Environment(
        loader=PackageLoader(__package__, "data"), autoescape=True, undefined=StrictUndefined
    )
    data = {
        "sample": short_hash(f"{sample}:{question.code}"),
        "asked": question.code,
        "choices": list(question.choices),
        "rows": shown.assign(direction=shown["text"].map(direction)).to_dict("records"),
    }
    return environment.get_template("review.html").render(
        question=question,
        policy_direction=direction(question.policy or ""),
        data=data,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
