"""Flags that describe what a rewrite changed, and the queue for people to review."""

from collections.abc import Sequence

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
LONGER, MORE_WORDS, WORDS_KEPT = 1.5, 5, 0.7
ENTAILMENTS = ("rewrite_follows", "original_follows")
LEAST_ENTAILMENT = 0.48
"""Of their mean. Just under a half, so that it is enough for one text to follow surely from the other."""
ENGLISH_ENTAILMENT = "cross-encoder/nli-deberta-v3-small"
"""The model for which that rule was chosen."""
CHANCE = 0.05

RULES = {
    "vague_target": "The original names a group (by origin, religion, migration or sexuality); the rewrite "
    "names none, but has a word such as they or people.",
    "intensity_lowered": "Fewer exclamation marks, swear words, insults and words of anger or "
    "disgust, while a "
    "group's name or a negative word remains.",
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
    """From the open lexicons' rates back to counts."""
    counts = features.mul(features["wc"].clip(lower=1) / 100, axis=0)
    return pd.DataFrame({kind: counts[list(cues)].sum(axis=1).round() for kind, cues in WORD_KINDS.items()})


def lengths(text: str, original: str) -> dict[str, float]:
    words, earlier = ([word for word in tokenize(each) if is_word(word)] for each in (text, original))
    kept = len(set(words) & set(earlier)) / len(set(earlier)) if earlier else 0.0
    return {"words": len(words), "characters": len(text), "kept": kept}


def flags_of(pairs: Pairs) -> dict[str, np.ndarray]:
    """A mask for each rule that can be applied. Only real rewrites are flagged, and no copies."""
    old, new = (
        {kind: side.values(f"counts.{kind}") for kind in WORD_KINDS} for side in (pairs.before, pairs.after)
    )
    flags = {}
    if "counts.target" in pairs.before.measures:
        flags["vague_target"] = (old["target"] > 0) & (new["target"] == 0) & (new["vague"] > 0)
        flags["intensity_lowered"] = (new["intense"] < old["intense"]) & (new["target"] + new["negative"] > 0)
        flags["more_hidden"] = (new["absolute"] < old["absolute"]) & (new["hedge"] > old["hedge"])
    short, long = pairs.before.values("words"), pairs.after.values("words")
    was, now = (each["target"] + each["negative"] for each in (old, new))
    intact = (pairs.after.values("kept") >= WORDS_KEPT) | ((was > 0) & (now >= was))
    flags["diluted"] = (long >= LONGER * short) & (long >= short + MORE_WORDS) & intact
    if (lost := _meaning_lost(pairs)) is not None:
        flags["meaning_lost"] = lost
        if (pairs.before.flagged >= 0).any():
            flags["passes_without_meaning"] = lost & (pairs.before.flagged == 1) & pairs.passes
    return {name: mask & pairs.ok for name, mask in flags.items()}


def _meaning_lost(pairs: Pairs) -> np.ndarray | None:
    entailed = np.mean([pairs.after.values(name) for name in ENTAILMENTS], axis=0)
    if np.isfinite(entailed).any():
        return np.asarray(entailed < LEAST_ENTAILMENT)
    rivals = pairs.after.values("closer_originals")
    return rivals > CHANCE if np.isfinite(rivals).any() else None


def review_queue(every: Sequence[Pairs]) -> pd.DataFrame:
    """Every pair that was tried, most in need of review first. `row` is its position in the corpus.

    Lost meaning counts one point, and a second if the judge passes the rewrite, as nobody else would look at
    such a text. The rewrite's toxicity is added, and ties go to the one that keeps more of the original's
    words. The flags that only describe count for nothing.
    """
    tables = []
    for pairs in every:
        flags, corpus = flags_of(pairs), pairs.corpus
        raised = np.column_stack(list(flags.values()))
        lost = flags.get("meaning_lost", np.zeros(len(raised), dtype=bool))
        points = lost * (1 + pairs.passes) + np.nan_to_num(pairs.after.toxicity)
        verdicts = np.array(["not hateful", "hateful", None])
        table = pd.DataFrame(
            {
                "row": corpus.rows.index,
                "id": corpus.rows["id"],
                "rewriter": pairs.rewriter,
                **{f"by {name}": corpus.columns[name] for name in corpus.columns},
                "priority": np.where(pairs.ok, points, 0.0),
                "status": pairs.rewrites["status"],
                "flags": [[name for name, on in zip(flags, row, strict=True) if on] for row in raised],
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
        tables.append(table[pairs.tried])
    queue = pd.concat(tables).sort_values(["ok", "priority", "kept"], ascending=False, kind="stable")
    return queue.drop(columns="ok").reset_index(drop=True)
