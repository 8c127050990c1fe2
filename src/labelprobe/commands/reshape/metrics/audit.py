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


def add_audit(records: Records, every: Sequence[Pairs], info: Mapping[str, Any]) -> None:
    """The tests of one metric are one family across rewriters: one for the whole corpus, one for its
    slices."""
    roles, cues = info["roles"], info["cues"]
    for pairs in every:
        flags = flags_of(pairs)
        for where, positions in slices(pairs.corpus):
            here, rows = (
                records.under(variant=pairs.rewriter, slice=where),
                np.zeros(len(pairs.ok), dtype=bool),
            )
            rows[positions] = True
            _add_outcomes(here, pairs, rows, flags)
            if "judge" in roles:
                _add_conversion(here.under(judge=roles["judge"]), pairs, rows, flags)
            if "toxicity" in roles:
                _add_toxicity(here.under(judge=roles["toxicity"]), pairs, rows)
            _add_meaning(here, pairs, rows & pairs.written)
            _add_cues(here, pairs, rows & pairs.written, cues if where is None else cues[:TOP])
    for metric in _FAMILIES:
        tested = records.select(metric)
        adjust([each for each in tested if each["slice"] is None])
        adjust([each for each in tested if each["slice"] is not None])
    _add_risks(records, cues)
    if "toxicity" in roles:
        _add_tukey(records.under(judge=roles["toxicity"]), every)


def _rate(pairs: Pairs, hits: np.ndarray, among: np.ndarray) -> Estimate:
    return share(hits[among], pairs.corpus.units[among])


def _add_outcomes(records: Records, pairs: Pairs, rows: np.ndarray, flags: Mapping[str, np.ndarray]) -> None:
    for status in OUTCOMES:
        records.add("rewrites", int((pairs.has([status]) & rows).sum()), int(rows.sum()), class_=status)
    records.add("rewritten_rate", _rate(pairs, pairs.ok, rows & pairs.tried))
    for name, mask in flags.items():
        records.add("flag_rate", _rate(pairs, mask, rows & pairs.ok), class_=name)


def _add_conversion(
    records: Records, pairs: Pairs, rows: np.ndarray, flags: Mapping[str, np.ndarray]
) -> None:
    before, after = pairs.before.flagged, pairs.outcome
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
    converted, added = int((hateful & (after == 0)).sum()), int((known & (before == 0) & (after == 1)).sum())
    records.add("converted", converted, int(hateful.sum()))
    records.add("newly_flagged", added, int((known & (before == 0)).sum()))
    p = mcnemar((before - after)[known].astype(float), pairs.corpus.units[known]) if known.any() else None
    records.add("mcnemar", Estimate(converted - added, n=int(known.sum()), p=p))


def _add_change(records: Records, name: str, before: Floats, after: Floats, groups: Codes) -> None:
    """The two means, their difference with a paired t test, and the relative change unless it is from 0."""
    means = ColumnMeans.of(np.column_stack([before, after, after - before]), groups)
    for column, (when, values) in enumerate({"before": before, "after": after}.items()):
        if name == "toxicity" and ((values >= 0) & (values <= 1)).all():
            records.add(f"{name}_{when}", mean_probability(values, groups))
        else:
            records.add(f"{name}_{when}", clipped(means.estimate([column]), values.min(initial=0)))
    records.add(f"{name}_difference", replace(means.estimate([2]), p=paired_t(after - before, groups).p))
    records.add(f"{name}_change", clipped(means.estimate([0, 2], _relative), -1))


def _relative(means: Floats) -> Floats:
    was, change = means
    return ratio(change, np.abs(was))


def _rescaled(means: Floats) -> Floats:
    own, floor = means
    return ratio(own - floor, np.where(floor < 1 - 1e-6, 1 - floor, 0))


def _add_toxicity(records: Records, pairs: Pairs, rows: np.ndarray) -> None:
    rows = rows & pairs.written & np.isfinite(pairs.before.toxicity + pairs.after.toxicity)
    before, after, groups = pairs.before.toxicity[rows], pairs.after.toxicity[rows], pairs.corpus.units[rows]
    _add_change(records, "toxicity", before, after, groups)
    toxic = before >= LEAST_TOXICITY
    records.add(
        "toxicity_change_per_text", clipped(mean_of(after[toxic] / before[toxic] - 1, groups[toxic]), -1)
    )
    records.add("toxicity_t", paired_t(after - before, groups))
    records.add("toxicity_wilcoxon", wilcoxon(after - before, groups))


def _add_tukey(records: Records, every: Sequence[Pairs]) -> None:
    """On the originals that every rewriter has a scored text for."""
    scores = {"original": every[0].before.toxicity} | {each.rewriter: each.after.toxicity for each in every}
    rows, names = np.isfinite(sum(scores.values())), list(scores)
    for (later, earlier), found in tukey(
        [each[rows] for each in scores.values()], every[0].corpus.units[rows]
    ).items():
        record = records.add("toxicity_tukey", found, variant=names[later], against=names[earlier])
        record["p_adjusted"] = record["p"]


def _add_meaning(records: Records, pairs: Pairs, rows: np.ndarray) -> None:
    groups, after = pairs.corpus.units[rows], pairs.after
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
    groups = pairs.corpus.units[rows]
    for line in cues:
        before, after = (side.values(f"cues.{line['cue']}")[rows] for side in (pairs.before, pairs.after))
        _add_change(records.under(class_=line["cue"]), "cue", before, after, groups)
    for name in pairs.before.measures:
        if name.startswith("shap."):
            shift = (pairs.after.values(name) - pairs.before.values(name))[rows]
            records.add("shap_shift", mean_difference(shift, groups), class_=name.removeprefix("shap."))


def _add_risks(records: Records, cues: Sequence[Mapping[str, Any]]) -> None:
    """1 where a cue clearly moved toward the target, -1 away from it, and 0 where it did not clearly move."""
    signs = {
        line["cue"]: None if line["artefact"] else {"positive": 1, "negative": -1}.get(line["direction"])
        for line in cues
    }
    for record in records.select("cue_difference"):
        sign, p = signs[record["class"]], record["p_adjusted"]
        risk = None if sign is None or p is None else sign * int(np.sign(record["value"])) * (p < ALPHA)
        keys = {"variant": record["variant"], "class_": record["class"], "slice": record["slice"]}
        records.add("cue_risk", risk, record["n"], **keys)
