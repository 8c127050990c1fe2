"""The open lexicons that ship with labelprobe. Each file's head explains its notation."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from labelprobe.config.yamltext import read_yaml
from labelprobe.lexicon.entries import Entry, Origin, WordList, merged, parse_term

DATA = Path(__file__).parent / "data"


def open_words(names: Sequence[str]) -> WordList:
    """One open lexicon, or both as one: they have the same categories, and no word in common."""
    credit = "Model-written for labelprobe, and not validated against human ratings."
    origin = Origin("+".join(sorted(names)), "part of labelprobe", credit, model_written=True)
    entries = [entry for name in sorted(names) for entry in _entries(name)]
    return WordList(origin, tuple(_lineages()), entries)


@cache
def _lineages() -> dict[str, tuple[str, ...]]:
    """Each category, with itself and the wider ones that hold it."""
    lineages: dict[str, tuple[str, ...]] = {}
    for name, keys in read_yaml(DATA / "categories.yaml").items():
        wider = lineages[keys["in"]] if "in" in keys else ()
        lineages[name] = (*wider, name)
    return lineages


@cache
def category_meanings() -> dict[str, str]:
    """What each category of the open lexicons holds."""
    return {name: keys["about"] for name, keys in read_yaml(DATA / "categories.yaml").items()}


@cache
def _entries(name: str) -> list[Entry]:
    """The entries of one open lexicon, with their categories in the order of categories.yaml."""
    content = read_yaml(DATA / f"{name}.yaml")
    lineages = _lineages()
    past_endings = content.get("past_endings", ())
    mentions = []
    for group in content["words"]:
        for heading, words in group.items():
            for form, categories in _forms(words, heading.split(), past_endings):
                weights = {wider: 1.0 for category in categories for wider in lineages[category]}
                mentions.append(Entry(parse_term(form), weights))
    order = list(lineages)
    return [
        Entry(entry.parts, dict.fromkeys(sorted(entry.weights, key=order.index), 1.0))
        for entry in merged(mentions)
    ]


def _forms(words: str, categories: list[str], past_endings: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Spell out a line's words, such as `walk/s/ed`, each form with its categories."""
    for word in words.split():
        stem, *endings = word.replace("_", " ").split("/")
        if not stem.endswith("-"):
            yield stem, categories
        for ending in endings:
            form = stem.removesuffix("-") + ending
            if "verb" in categories and ending in past_endings:
                yield form, [*categories, "focuspast"]
            else:
                yield form, categories
