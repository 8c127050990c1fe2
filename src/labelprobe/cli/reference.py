"""The manual's reference pages, which `make reference` writes from the schemas, the catalog and the terms."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from labelprobe.cli.help import described_keys
from labelprobe.commands import JOBS, described, part_of
from labelprobe.config.schema import Schema
from labelprobe.corpus.catalog import catalog, lexicon_catalog
from labelprobe.corpus.spec import CorpusSpec, LabelSpec
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.judges.spec import ClassifierSpec, PythonSpec, RunSpec, SavedSpec
from labelprobe.prompts.classification import Prompt
from labelprobe.prompts.definitions import Definition
from labelprobe.reporting.terms import terms

_NOTICE = "<!-- Written by `make reference`. -->"
_SHARED: Mapping[str, type[Schema]] = {
    "A label set": LabelSpec,
    "A corpus": CorpusSpec,
    "A trained run as a judge": RunSpec,
    "A classifier as a judge": ClassifierSpec,
    "Saved predictions as a judge": SavedSpec,
    "An LLM as a judge": LLMSpec,
    "A legal chain as a judge": ChainSpec,
    "A Python object as a judge": PythonSpec,
    "A prompt file": Prompt,
    "A definition": Definition,
}


def pages() -> dict[str, str]:
    """Each page by its file's name."""
    parts = {"keys.md": _keys(), "catalog.md": _catalog(), "terms.md": _terms()}
    return {name: "\n\n".join([_NOTICE, *each]) + "\n" for name, each in parts.items()}


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    escapes = str.maketrans({"|": r"\|", "*": r"\*", "<": r"\<"})
    return "\n".join(
        f"| {' | '.join(cell if cell.startswith('`') else cell.translate(escapes) for cell in line)} |"
        for line in lines
    )


def _key_table(schema: type[Schema], seen: dict[type[Schema], str]) -> str:
    return _table(
        ["key", "meaning"], ([key and f"`{key}`", text] for key, text in described_keys(schema, seen=seen))
    )


def _keys() -> Iterator[str]:
    yield "# Config keys"
    yield "Defaults are in square brackets. [Configs](../runs.md#one-grammar) says how to give a key."
    shared: dict[type[Schema], str] = {}
    for title, schema in _SHARED.items():
        yield f"## {title}"
        yield _key_table(schema, dict(shared))
        shared[schema] = f"[{title[0].lower()}{title[1:]}](#{title.lower().replace(' ', '-')})"
        if schema is RunSpec:
            shared[schema] = "[each kind of judge](#a-trained-run-as-a-judge)"
    for commands in JOBS.values():
        for command in commands:
            config = part_of(command, "config")
            yield f"## {command}"
            yield described(command)[0]
            yield f"```sh\nlabelprobe {command} {config.EXAMPLE}\n```"
            yield _key_table(config.Config, dict(shared))


def _catalog() -> Iterator[str]:
    yield "# The catalog"
    yield (
        "Check each licence before you use a corpus. [Corpora](../data.md#the-catalog) says how they are "
        "fetched."
    )
    rows = []
    for name, entry in catalog().items():
        labels = [each for each in entry.spec.get("labels", {}) if not entry.is_on_request(each)]
        on_request = [f"on request: {', '.join(entry.on_request)}"] if entry.on_request else []
        rows.append(
            [
                f"`{name}`",
                entry.about,
                "; ".join(filter(None, [", ".join(labels), *on_request])),
                entry.credit,
                entry.licence,
            ]
        )
    yield _table(["corpus", "about", "label sets", "credit", "licence"], rows)
    lexicons = (
        [f"`{name}`", each.about, each.credit, each.licence] for name, each in lexicon_catalog().items()
    )
    yield _table(["lexicon", "about", "credit", "licence"], lexicons)


def _terms() -> Iterator[str]:
    yield "# Terms"
    yield "A report explains each of these where it first uses it."
    by_name = sorted(terms(), key=lambda term: term.name.lower())
    yield _table(["term", "meaning"], ([term.name, term.means] for term in by_name))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for file, page in pages().items():
        (folder / file).write_text(page, encoding="utf-8")
