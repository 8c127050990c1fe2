"""What `cues` opens on: whether the cues predict the target, and the strongest of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from labelprobe.commands.cues.metrics import Line
from labelprobe.metrics.records import Records
from labelprobe.reporting.figures import BLUE, ORANGE, PALE
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import Answer, is_defined, with_interval
from labelprobe.reporting.plots import bars, dots
from labelprobe.reporting.sections.lexicon import meanings

_NAMED = 3
_PICTURED = 10
_SIDES = {"positive": "more in the target", "negative": "less in it", "mixed": "mixed"}


def cues_answer(target: str, records: Records, table: Sequence[Line], lexicon: Mapping[str, Any]) -> Answer:
    """`records` is the view of XGBoost on all cues, and `table` its ranking."""
    question = f"Which kinds of words go with {target}?"
    auc = records.get("auc")
    if not is_defined(auc) or auc["low"] is None or auc["low"] <= 0.5 or not table:
        skill = f"With an AUC of {with_interval(auc)} on held-out rows, the cues are not shown to predict it."
        return Answer(
            question,
            ["These rows can't tell.", skill],
            dots("auc", "XGBoost on the cues.", "AUC", {"": {"all cues": auc}}, ("chance", 0.5)),
        )
    items = [
        (line["cue"], records.get("importance", slice={"cue": line["cue"]}) or {}, _SIDES[line["direction"]])
        for line in table[:_PICTURED]
    ]
    strongest = [f"{cue} ({side})" for cue, _, side in items[:_NAMED]]
    sentences = [
        f"The cues alone predict it better than chance, with an AUC of {with_interval(auc, beside=0.5)} on "
        f"{auc['n']:,} held-out rows.",
        f"The strongest: {joined(strongest)}.",
        f"The first has a mean SHAP value of {with_interval(items[0][1])} in size; in refits on half of the "
        f"rows, its worst rank is {table[0]['worst_rank']}.",
    ]
    colours = dict(zip(_SIDES.values(), (ORANGE, BLUE, PALE), strict=True))
    caption = "The strongest cues. Lines are 95% intervals."
    picture = bars("strongest-cues", caption, "mean |SHAP| (log-odds)", items, colours)
    return Answer(question, sentences, picture, terms=meanings([cue for cue, _, _ in items], lexicon))
