"""Keeping a copy of a lexicon beside a model, so that later edits to the lexicon can't change the model."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from labelprobe.errors import UserError
from labelprobe.files import read_json, write_json
from labelprobe.lexicon.entries import Entry, Guard, Origin, WordList
from labelprobe.lexicon.features import Lexicon


def save_lexicon(lexicon: Lexicon, path: Path) -> None:
    """Write a lexicon's word lists to a JSON file, each with the rules by which words are found."""
    write_json(path, [asdict(words) | {"word_rules": lexicon.word_rules} for words in lexicon.lists])


def open_saved_lexicon(path: Path) -> Lexicon:
    """Read the lexicon that `save_lexicon` wrote."""
    try:
        lists = read_json(path)
        return Lexicon([_word_list(saved) for saved in lists], word_rules=lists[0].get("word_rules", 1))
    except (OSError, ValueError, LookupError, TypeError):
        raise UserError(f"{path} is missing or damaged. Train the model again.") from None


def _word_list(saved: dict[str, Any]) -> WordList:
    entries = [_entry(*fields) for fields in saved["entries"]]
    return WordList(Origin(**saved["origin"]), tuple(saved["categories"]), entries)


def _entry(parts: list[str], weights: dict[str, float], guards: list[list[list[str]]]) -> Entry:
    return Entry(tuple(parts), weights, tuple(Guard(*map(tuple, guard)) for guard in guards))
