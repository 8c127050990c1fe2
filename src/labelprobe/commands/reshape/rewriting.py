"""Getting the rewrites: from the corpus's columns, or from LLMs."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from labelprobe.commands.reshape.config import Config
from labelprobe.commands.reshape.metrics.rewrites import NOT_TRIED, WITH_TEXT, Rewrite
from labelprobe.commands.reshape.prompt import load_rewrite_prompt
from labelprobe.commands.reshape.replies import outcome_of
from labelprobe.commands.reshape.rewriter import Example, Rewriter, cluster
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.runner.assignments import print_plan
from labelprobe.runner.writer import RunWriter
from labelprobe.terminal import say, show

Rewrites = dict[str, list[Rewrite]]
"""By rewriter, one for each row."""


def from_columns(corpus: Corpus, settings: Config) -> Rewrites:
    # The prompt of rewrites made elsewhere is unknown, but may well be a copy of the shipped one.
    instructions = load_rewrite_prompt("plain").instructions

    def read(cell: str, original: str) -> Rewrite:
        if not cell.strip():
            return Rewrite(settings.blanks)
        status = outcome_of(cell, original, instructions)
        return Rewrite(status, cell) if status in WITH_TEXT else Rewrite(status, reply=cell)

    return {
        name: list(map(read, corpus.column(name, "rewrites").fillna(""), corpus.rows["text"]))
        for name in settings.rewrites
    }


def print_plans(rewriters: Mapping[str, Rewriter], corpus: Corpus) -> None:
    for name, rewriter in rewriters.items():
        print_plan(name, corpus, rewriter.plan(corpus.rows["text"].tolist()))
        if rewriter.prompt.demonstrated:
            show(
                f"Each prompt will also hold {rewriter.spec.clusters} demonstrations, which are not counted."
            )


def rewrite_all(
    writer: RunWriter, corpus: Corpus, rewriters: Mapping[str, Rewriter], settings: Config
) -> Rewrites:
    """Write `rewrites.jsonl` after each rewriter. What it holds already is kept, but for calls that
    failed."""
    ids, texts = corpus.rows["id"].tolist(), corpus.rows["text"].tolist()
    names = [each.name for each in fields(Rewrite)]
    known: dict[str, dict[str, Rewrite]] = {name: {} for name in rewriters}
    for line in writer.lines("rewrites"):
        if line["rewriter"] in known and line["status"] not in NOT_TRIED:
            known[line["rewriter"]][line["id"]] = Rewrite(**{key: line[key] for key in names if key in line})
    known = {
        name: dict(zip(ids, own, strict=True)) for name, own in from_columns(corpus, settings).items()
    } | known
    about: dict[str, Any] = dict(writer.info.get("rewriters", {}))

    def store() -> None:
        lines = (
            {"id": row, "rewriter": name, **own[row].fields()}
            for name, own in known.items()
            for row in ids
            if row in own
        )
        writer.write_lines("rewrites", lines)

    for name, rewriter in rewriters.items():
        if missing := {row: text for row, text in zip(ids, texts, strict=True) if row not in known[name]}:
            examples = about.get(name, {}).get("examples") or _examples(name, rewriter, corpus, settings)
            say(f"{name} rewrites {len(missing):,} texts of {corpus.name}")
            known[name] |= zip(missing, rewriter.rewrite(list(missing.values()), examples), strict=True)
            about[name] = rewriter.describe() | {"examples": examples}
            writer.update(rewriters=about)
            store()
        rewriter.release()
    store()
    return {name: [own[row] for row in ids] for name, own in known.items()}


def _examples(name: str, rewriter: Rewriter, corpus: Corpus, settings: Config) -> list[Example]:
    if not rewriter.prompt.demonstrated:
        return []
    from labelprobe.models.embedding import embed

    texts = list(dict.fromkeys(corpus.rows["text"]))
    vectors = embed(settings.encoder.name_for(corpus), settings.encoder, texts)
    say(f"{name} reasons through a text of each cluster")
    if not (examples := rewriter.demonstrate(cluster(texts, vectors, rewriter.spec.clusters))):
        raise UserError(
            f"{name} gave reasoning and a rewrite for no text, so Auto-CoT has no demonstrations. "
            f"Raise rewriters.{name}.max_tokens, or try rewriters.{name}.prompt=plain"
        )
    return examples
