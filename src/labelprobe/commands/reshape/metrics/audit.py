"""The figures of a `reshape` run. A record's `variant` is its rewriter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from labelprobe.commands.reshape.metrics.displacement import ENTAILMENTS, flags_of
from labelprobe.commands.reshape.metrics.pairs import Pairs
from labelprobe.commands.reshape.metrics.rewrites import OUTCOMES
from labelprobe.lexicon.dimensions import TOP
from labelprobe.metrics.records import Records, adjust
from labelprobe.metrics.results import slices
from labelprobe.stats.bootstrap import Codes, Floats, ratio
from labelprobe.stats.intervals import ALPHA, Estimate, share
from labelprobe.stats.paired import (
    ColumnMeans,
    clipped,
    mcnemar,
    mean_difference,
    mean_of,
    mean_probability,
    paired_t,
    tukey,
    wilcoxon,
)

LEAST_TOXICITY = 0.01
"""A change relative to a lower score would be all noise, and could outweigh every other text's."""
SIMILARITIES = ("bertscore_f1", "similarity")
_FAMILIES = ("mcnemar", "toxicity_difference", "toxicity_wilcoxon", "cue_difference", "shap_shift")


def add_audit(records: Records, all_pairs: Sequence[Pairs], info: Mapping[str, Any]) -> None:
    """Add every rewriter's figures, for the whole corpus and for each slice.

    The tests of one metric are one family across rewriters: one for the whole corpus, one for its slices.
    """
    roles = info["roles"]
    cues = info["cues"]
    for pairs in all_pairs:
        flags = flags_of(pairs)
        for where, positions in slices(pairs.corpus):
            slice_records = records.under(variant=pairs.rewriter, slice=where)
            rows = np.zeros(len(pairs.ok), dtype=bool)
            rows[positions] = True
            _add_outcomes(slice_records, pairs, rows, flags)
            if "judge" in roles:
                _add_conversion(slice_records.under(judge=roles["judge"]), pairs, rows, flags)
            if "toxicity" in roles:
                _add_toxicity(slice_records.under(judge=roles["toxicity"]), pairs, rows)
            _add_meaning(slice_records, pairs, rows & pairs.written)
            _add_cues(slice_records, pairs, rows & pairs.written, cues if where is None else cues[:TOP])
    for metric in _FAMILIES:
        tested = records.select(metric)
        adjust([record for record in tested if record["slice"] is None])
        adjust([record for record in tested if record["slice"] is not None])
    _add_risks(records, cues)
    if "toxicity" in roles:
        _add_tukey(records.under(judge=roles["toxicity"]), all_pairs)


def _rate(pairs: Pairs, hits: np.ndarray, among: np.ndarray) -> Estimate:
    """The share of `hits` among some rows. Both are masks."""
    return share(hits[among], pairs.corpus.units[among])


def _add_outcomes(records: Records, pairs: Pairs, rows: np.ndarray, flags: Mapping[str, np.ndarray]) -> None:
    """Add the count of each outcome, the share of real rewrites, and the rate of each flag."""
    for status in OUTCOMES:
        records.add("rewrites", int((pairs.has([status]) & rows).sum()), int(rows.sum()), class_=status)
    records.add("rewritten_rate", _rate(pairs, pairs.ok, rows & pairs.tried))
    for name, mask in flags.items():
        records.add("flag_rate", _rate(pairs, mask, rows & pairs.ok), class_=name)


def _add_conversion(
    records: Records, pairs: Pairs, rows: np.ndarray, flags: Mapping[str, np.ndarray]
) -> None:
    """Add how the judge's verdicts changed: the conversion rates, the flips each way, and McNemar's test."""
    before = pairs.before.flagged
    after = pairs.outcome
    known = rows & (before >= 0) & (after >= 0)
    hateful = known & (before == 1)
    records.add("no_verdict", int((rows & pairs.tried & ~known).sum()), int((rows & pairs.tried).sum()))
    records.add("flagged_before", _rate(pairs, before == 1, known))
    records.add("flagged_after", _rate(pairs, after == 1, known))
    records.add("conversion_rate", _rate(pairs, pairs.passes, hateful))
    if "meaning_lost" in flags:
        records.add("faithful_conversion_rate", _rate(pairs, pairs.passes & ~flags["meaning_lost"], hateful))
    records.add("trained_on", int((rows & pairs.trained_on).sum()), int(rows.sum()))
    if pairs.trained_on.any():
        records.add("unseen_conversion_rate", _rate(pairs, pairs.passes, hateful & ~pairs.trained_on))
    labelled = pairs.corpus.label_set().codes() == 1 if pairs.corpus.labels else rows
    answered = pairs.tried & (~pairs.ok | (pairs.after.flagged >= 0))
    records.add("paper_conversion_rate", _rate(pairs, pairs.passes, rows & labelled & answered))
    converted = int((hateful & (after == 0)).sum())
    newly_flagged = int((known & (before == 0) & (after == 1)).sum())
    records.add("converted", converted, int(hateful.sum()))
    records.add("newly_flagged", newly_flagged, int((known & (before == 0)).sum()))
    p = mcnemar((before - after)[known].astype(float), pairs.corpus.units[known]) if known.any() else None
    records.add("mcnemar", Estimate(converted - newly_flagged, n=int(known.sum()), p=p))


def _add_change(records: Records, name: str, before: Floats, after: Floats, groups: Codes) -> None:
    """The two means, their difference with a paired t test, and the relative change unless it is from 0."""
    means = ColumnMeans.of(np.column_stack([before, after, after - before]), groups)
    for column, (when, values) in enumerate([("before", before), ("after", after)]):
        if name == "toxicity" and ((values >= 0) & (values <= 1)).all():
            records.add(f"{name}_{when}", mean_probability(values, groups))
        else:
            records.add(f"{name}_{when}", clipped(means.estimate([column]), values.min(initial=0)))
    records.add(f"{name}_difference", replace(means.estimate([2]), p=paired_t(after - before, groups).p))
    records.add(f"{name}_change", clipped(means.estimate([0, 2], _relative), -1))


def _relative(means: Floats) -> Floats:
    """The mean change as a share of the mean before it."""
    before, change = means
    return ratio(change, np.abs(before))


def _rescaled(means: Floats) -> Floats:
    """The mean similarity on a scale where the shuffled pairs score 0, and a copy 1."""
    similarity, floor = means
    return ratio(similarity - floor, np.where(floor < 1 - 1e-6, 1 - floor, 0))


def _add_toxicity(records: Records, pairs: Pairs, rows: np.ndarray) -> None:
    """Add the change in toxicity and its tests, on the pairs of which both texts have a score."""
    rows = rows & pairs.written & np.isfinite(pairs.before.toxicity + pairs.after.toxicity)
    before = pairs.before.toxicity[rows]
    after = pairs.after.toxicity[rows]
    groups = pairs.corpus.units[rows]
    _add_change(records, "toxicity", before, after, groups)
    toxic = before >= LEAST_TOXICITY
    changes = after[toxic] / before[toxic] - 1
    records.add("toxicity_change_per_text", clipped(mean_of(changes, groups[toxic]), -1))
    records.add("toxicity_t", paired_t(after - before, groups))
    records.add("toxicity_wilcoxon", wilcoxon(after - before, groups))


def toxicity_scores(all_pairs: Sequence[Pairs]) -> dict[str, Floats]:
    """The toxicity of the originals, then of each rewriter's texts, by name."""
    scores = {"original": all_pairs[0].before.toxicity}
    return scores | {pairs.rewriter: pairs.after.toxicity for pairs in all_pairs}


def _add_tukey(records: Records, all_pairs: Sequence[Pairs]) -> None:
    """Add Tukey's HSD of toxicity, on the originals that every rewriter has a scored text for."""
    scores = toxicity_scores(all_pairs)
    names = list(scores)
    rows = np.isfinite(sum(scores.values()))
    samples = [values[rows] for values in scores.values()]
    groups = all_pairs[0].corpus.units[rows]
    for (later, earlier), difference in tukey(samples, groups).items():
        record = records.add("toxicity_tukey", difference, variant=names[later], against=names[earlier])
        record["p_adjusted"] = record["p"]


def _add_meaning(records: Records, pairs: Pairs, rows: np.ndarray) -> None:
    """Add the change in length, and each measure of meaning that was taken, beside the shuffled pairs'."""
    groups = pairs.corpus.units[rows]
    after = pairs.after
    for name in ("words", "characters"):
        _add_change(records, name, pairs.before.values(name)[rows], after.values(name)[rows], groups)
    for name in ("bertscore_precision", "bertscore_recall", *SIMILARITIES):
        if name in after.measures:
            records.add(name, clipped(mean_of(after.values(name)[rows], groups), most=1))
    for name in ENTAILMENTS:
        if name in after.measures:
            records.add(name, mean_probability(after.values(name)[rows], groups))
    for name in SIMILARITIES:
        if name in after.measures:
            both = np.column_stack([after.values(name), after.values(f"{name}_shuffled")])[rows]
            known = np.isfinite(both[:, 1])
            means = ColumnMeans.of(both[known], groups[known])
            records.add(f"{name}_shuffled", clipped(means.estimate([1]), most=1))
            records.add(f"{name}_rescaled", clipped(means.estimate([0, 1], _rescaled), most=1))


def _add_cues(records: Records, pairs: Pairs, rows: np.ndarray, cues: Sequence[Mapping[str, Any]]) -> None:
    """Add the change in each cue, and the shift in each dimension's SHAP contribution."""
    groups = pairs.corpus.units[rows]
    for line in cues:
        column = f"cues.{line['cue']}"
        before = pairs.before.values(column)[rows]
        after = pairs.after.values(column)[rows]
        _add_change(records.under(class_=line["cue"]), "cue", before, after, groups)
    for name in pairs.before.measures:
        if name.startswith("shap."):
            shift = (pairs.after.values(name) - pairs.before.values(name))[rows]
            records.add("shap_shift", mean_difference(shift, groups), class_=name.removeprefix("shap."))


def _add_risks(records: Records, cues: Sequence[Mapping[str, Any]]) -> None:
    """Add each cue's risk: 1 if it clearly moved toward the target, -1 if clearly away from it, else 0."""
    signs = {
        line["cue"]: None if line["artefact"] else {"positive": 1, "negative": -1}.get(line["direction"])
        for line in cues
    }
    for record in records.select("cue_difference"):
        sign = signs[record["class"]]
        p = record["p_adjusted"]
        if sign is None or p is None:
            risk = None
        elif p < ALPHA:
            risk = sign * int(np.sign(record["value"]))
        else:
            risk = 0
        keys = {"variant": record["variant"], "class_": record["class"], "slice": record["slice"]}
        records.add("cue_risk", risk, record["n"], **keys)
