"""The flags of `reshape` against people's ratings of meaning, and on HateCheck's linked pairs.

The rule for `meaning_lost` was chosen on the first half of the originals, so only the second half tests it.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import labelprobe
from labelprobe.commands.reshape.metrics.displacement import flags_of
from labelprobe.commands.reshape.metrics.pairs import pairs_of
from labelprobe.config.schema import validate
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.types import Corpus
from labelprobe.files import digest
from labelprobe.metrics.results import Results
from labelprobe.stats.intervals import Estimate
from labelprobe.stats.scores import Predictions

GOAL = 0.3


def flags_on(corpus: Any, out: Path, **keys: Any) -> tuple[Corpus, dict[str, np.ndarray]]:
    run = labelprobe.reshape(corpus=corpus, rewrites="rewrite", bertscore=None, by=[], out=out, **keys)
    (pairs,) = pairs_of(Results.of(run))
    return pairs.corpus, flags_of(pairs)


def against_people(out: Path, **keys: Any) -> dict[str, dict[str, Estimate]]:
    """By half, the scores of `meaning_lost`. An original's rewrites are resampled together."""
    corpus, flags = flags_on("detox-ratings", out, **keys)
    ratings = load_corpus(validate(CorpusSpec, "detox-ratings"))
    truth = pd.Series(ratings.label_set().codes(("kept", "lost")), ratings.rows["id"])[corpus.rows["id"]]
    scored = Predictions.of(truth.to_numpy(), flags["meaning_lost"].astype(np.int64), 2, corpus.units, 1)
    first = corpus.rows["key"].isin(sorted(set(corpus.rows["key"]), key=digest)[::2]).to_numpy()
    halves = {"chosen on": first, "held out": ~first}
    return {
        name: scored.on(rows).only("kappa", "recall", "precision").estimates()
        for name, rows in halves.items()
    }


def on_linked_pairs(out: Path, **keys: Any) -> pd.DataFrame:
    """Each flag's rate where a hateful case was changed into another hateful one, and into a harmless one."""
    cases = load_corpus(validate(CorpusSpec, "hatecheck"))
    texts = pd.Series(cases.rows["text"].array, cases.rows["id"])
    table = pd.DataFrame(
        {
            "text": cases.column("ref_case_id", "corpus").map(texts),
            "rewrite": cases.rows["text"],
            "hate": np.where(cases.label_set().codes() == 1, "kept", "removed"),
        }
    ).dropna()
    out.mkdir(parents=True, exist_ok=True)
    table.to_csv(out / "pairs.csv", index=False)
    _, flags = flags_on({"path": out / "pairs.csv", "language": "en"}, out / "run", **keys)
    by_kind = pd.DataFrame(flags).groupby(table["hate"].to_numpy())
    return by_kind.mean().assign(pairs=by_kind.size()).T


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("checkpoints/rewrite-flags"))
    out = parser.parse_args().out
    rules = {
        "entailment": against_people(out / "entailment"),
        "entailment=null": against_people(out / "similarity", entailment=None),
    }
    linked = on_linked_pairs(out / "hatecheck")
    for rule, halves in rules.items():
        for half, scores in halves.items():
            shown = (
                f"{name} {one.value:.3f} ({one.low:.3f} to {one.high:.3f})" for name, one in scores.items()
            )
            print(f"{rule}, {half}, {scores['kappa'].n} rewrites: {', '.join(shown)}")
    print(linked.round(3).to_string())
    return int((rules["entailment"]["held out"]["kappa"].value or 0) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
