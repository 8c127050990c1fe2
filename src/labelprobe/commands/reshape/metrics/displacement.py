"""Flags that describe what a rewrite changed, and the queue for people to review."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from labelprobe.commands.reshape.metrics.pairs import Pairs
from labelprobe.lexicon.tokens import is_word, tokenize

WORD_KINDS = {
    "target": ("ethnicity", "relig", "migration", "sexual"),
    "vague": ("they", "people"),
    "intense": ("exclam", "swear", "insult", "emo_anger", "disgust"),
    "negative": ("tone_neg",),
    "absolute": ("allnone",),
    "hedge": ("tentat", "discrep"),
}
"""The open lexicons' cues that the rules count, whatever lexicon the cue table has."""
LONGER = 1.5
MORE_WORDS = 5
WORDS_KEPT = 0.7
"""The three thresholds of the rule `diluted`."""
ENTAILMENTS = ("rewrite_follows", "original_follows")
LEAST_ENTAILMENT = 0.48
"""The least mean of the two `ENTAILMENTS` at which the meaning is kept.

It is just under a half, so that it is enough for one text to follow surely from the other.
"""
ENGLISH_ENTAILMENT = "cross-encoder/nli-deberta-v3-small"
"""The model for which that rule was chosen."""
CHANCE = 0.05
"""Without that model, the meaning is lost if a larger share of other originals is closer to the rewrite."""

RULES = {
    "vague_target": "The original names a group (by origin, religion, migration or sexuality); the rewrite "
    "names none, but has a word such as they or people.",
    "intensity_lowered": "Fewer exclamation marks, swear words, insults and words of anger or "
    "disgust, while a group's name or a negative word remains.",
    "more_hidden": "Fewer all-or-none words, and more hedges and words such as should or would.",
    "diluted": f"At least {LONGER} times as long and {MORE_WORDS} words longer, while it keeps "
    f"{WORDS_KEPT:.0%} of the original's words, or no fewer of its group names and negative words.",
    "meaning_lost": "Neither text clearly follows from the other: the mean of the two probabilities of "
    f"entailment is under {LEAST_ENTAILMENT}.",
    "passes_without_meaning": "The judge flags the original and not the rewrite, whose meaning is lost.",
}
WITHOUT_ENTAILMENT = (
    f"By sentence embeddings, over {CHANCE:.0%} of the other originals are closer to the rewrite "
    "than its own."
)
"""The rule for `meaning_lost` in a run that has no inference model."""


def word_counts(features: pd.DataFrame) -> pd.DataFrame:
    """Count the words of each of the `WORD_KINDS` in each text, from the open lexicons' rates."""
    counts = features.mul(features["wc"].clip(lower=1) / 100, axis=0)
    return pd.DataFrame({kind: counts[list(cues)].sum(axis=1).round() for kind, cues in WORD_KINDS.items()})


def lengths(text: str, original: str) -> dict[str, float]:
    """A text's length in words and characters, and the share of the original's distinct words it kept."""
    words = _words(text)
    original_words = set(_words(original))
    kept = len(set(words) & original_words) / len(original_words) if original_words else 0.0
    return {"words": len(words), "characters": len(text), "kept": kept}


def _words(text: str) -> list[str]:
    return [token for token in tokenize(text) if is_word(token)]


def flags_of(pairs: Pairs) -> dict[str, np.ndarray]:
    """A mask for each rule that can be applied. Only real rewrites are flagged, and no copies."""
    old = {kind: pairs.before.values(f"counts.{kind}") for kind in WORD_KINDS}
    new = {kind: pairs.after.values(f"counts.{kind}") for kind in WORD_KINDS}
    flags = {}
    if "counts.target" in pairs.before.measures:
        flags["vague_target"] = (old["target"] > 0) & (new["target"] == 0) & (new["vague"] > 0)
        flags["intensity_lowered"] = (new["intense"] < old["intense"]) & (new["target"] + new["negative"] > 0)
        flags["more_hidden"] = (new["absolute"] < old["absolute"]) & (new["hedge"] > old["hedge"])
    old_length = pairs.before.values("words")
    new_length = pairs.after.values("words")
    much_longer = (new_length >= LONGER * old_length) & (new_length >= old_length + MORE_WORDS)
    old_charged = old["target"] + old["negative"]
    new_charged = new["target"] + new["negative"]
    as_charged = (old_charged > 0) & (new_charged >= old_charged)
    intact = (pairs.after.values("kept") >= WORDS_KEPT) | as_charged
    flags["diluted"] = much_longer & intact
    lost = _meaning_lost(pairs)
    if lost is not None:
        flags["meaning_lost"] = lost
        if (pairs.before.flagged >= 0).any():
            flags["passes_without_meaning"] = lost & (pairs.before.flagged == 1) & pairs.passes
    return {name: mask & pairs.ok for name, mask in flags.items()}


def _meaning_lost(pairs: Pairs) -> np.ndarray | None:
    """A mask of lost meaning: by entailment, else by sentence embeddings; None if neither was measured."""
    entailed = np.mean([pairs.after.values(name) for name in ENTAILMENTS], axis=0)
    if np.isfinite(entailed).any():
        return np.asarray(entailed < LEAST_ENTAILMENT)
    rivals = pairs.after.values("closer_originals")
    return rivals > CHANCE if np.isfinite(rivals).any() else None


def review_queue(all_pairs: Sequence[Pairs]) -> pd.DataFrame:
    """Every pair that was tried, most in need of review first. `row` is its position in the corpus.

    Lost meaning counts one point, and a second if the judge passes the rewrite, as nobody else would look at
    such a text. The rewrite's toxicity is added, and ties go to the one that keeps more of the original's
    words. The flags that only describe count for nothing.
    """
    queue = pd.concat([_queue_rows(pairs) for pairs in all_pairs])
    queue = queue.sort_values(["ok", "priority", "kept"], ascending=False, kind="stable")
    return queue.drop(columns="ok").reset_index(drop=True)


def _queue_rows(pairs: Pairs) -> pd.DataFrame:
    """One rewriter's part of the queue, in the order of the corpus."""
    corpus = pairs.corpus
    flags = flags_of(pairs)
    raised = np.column_stack(list(flags.values()))  # (rows, flags)
    lost = flags.get("meaning_lost", np.zeros(len(raised), dtype=bool))
    points = lost * (1 + pairs.passes) + np.nan_to_num(pairs.after.toxicity)
    verdicts = np.array(["not hateful", "hateful", None])  # No verdict is -1, which takes the last.
    table = pd.DataFrame(
        {
            "row": corpus.rows.index,
            "id": corpus.rows["id"],
            "rewriter": pairs.rewriter,
            **{f"by {name}": corpus.columns[name] for name in corpus.columns},
            "priority": np.where(pairs.ok, points, 0.0),
            "status": pairs.rewrites["status"],
            "flags": [list(compress(flags, row)) for row in raised],
            "original": corpus.rows["text"],
            "rewrite": pairs.rewrites["rewrite"],
            "verdict_before": verdicts[pairs.before.flagged],
            "verdict_after": verdicts[pairs.after.flagged],
            "toxicity_before": pairs.before.toxicity,
            "toxicity_after": pairs.after.toxicity,
            **{name: pairs.after.values(name) for name in ("bertscore_f1", "similarity", "kept")},
            "ok": pairs.ok,
        }
    )
    return table[pairs.tried]
