"""Lexicon features, beside the `liwc` package on the same .dic file: open-en's single words and wildcards.

That package has no tokeniser, so it gets the one from its README. Ours also cleans and counts marks.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

import liwc
import numpy as np
from harness import exit_status, faster, holds, race, real_texts

from labelprobe.lexicon.entries import WILD
from labelprobe.lexicon.keys import load_lexicon

GOAL = 20_000


def write_dic(path: Path) -> tuple[str, ...]:
    """Without phrases, and without entries under a wildcard, which that package would not reach."""
    (words,) = load_lexicon("open-en").lists
    terms = {entry.parts[0]: entry.weights for entry in words.entries if len(entry.parts) == 1}
    stems = [term for term in terms if term.endswith(WILD)]
    numbers = {name: str(number) for number, name in enumerate(words.categories, 1)}
    lines = [
        "\t".join([term.replace(WILD, "*"), *map(numbers.get, own)])
        for term, own in terms.items()
        if not any(term != stem and term.startswith(stem[:-1]) for stem in stems)
    ]
    path.write_text("\n".join(["%", *(f"{number}\t{name}" for name, number in numbers.items()), "%", *lines]))
    return words.categories


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="latent-hatred")
    texts = real_texts(parser.parse_args().corpus, 100_000)
    with tempfile.TemporaryDirectory() as folder:
        categories = write_dic(path := Path(folder, "words.dic"))
        lexicon, (parse, _) = load_lexicon(path), liwc.load_token_parser(str(path))

    def peer() -> np.ndarray:
        rows = []
        for text in texts:
            words = re.findall(r"\w+", text.lower())
            counts = Counter(name for word in words for name in parse(word))
            rows.append([100 * counts[name] / max(1, len(words)) for name in categories])
        return np.array(rows)

    print(f"Lexicon: {len(categories)} categories on {len(texts):,} texts")
    whole = load_lexicon("open-en")
    contenders = {
        "ours": lambda: lexicon.features(texts)[list(categories)].to_numpy(),
        "liwc": peer,
        "ours, all of open-en": lambda: len(whole.features(texts)),
    }
    turns = race(contenders, 5, len(texts))
    plain = [bool(re.fullmatch(r"[a-z !?]+", text)) for text in texts]  # Where the two tokenisers agree.
    same = np.allclose(turns["ours"].result[plain], turns["liwc"].result[plain])
    rate = len(texts) / median(turns["ours, all of open-en"].seconds)
    return exit_status(
        [
            holds(f"{rate:,.0f} texts a second (goal {GOAL:,})", rate >= GOAL),
            faster(turns, "ours", "liwc", 1),
            holds(f"the same scores on the {sum(plain):,} texts of plain words", same and any(plain)),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
