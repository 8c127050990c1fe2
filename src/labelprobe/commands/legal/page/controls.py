"""The two controls of a `legal` report: contradictions, and decoy norms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from labelprobe.commands.legal.metrics import CONTRADICTIONS
from labelprobe.commands.legal.page.view import RUNGS, Row, View
from labelprobe.errors import listing
from labelprobe.metrics.records import Record, significant
from labelprobe.prompts.legal.ladder import BY_STATUTE, decoy_task
from labelprobe.reporting.page import Block, Cell, Prose, Table, cell, count
from labelprobe.stats.intervals import ALPHA

TOLERATED = 0.1
"""A control's rate is called a fault once its whole interval lies above this."""


def above_chance(record: Record | None) -> bool:
    """Whether a kappa is above zero, and significantly so after Holm's correction."""
    return record is not None and significant(record) and record["value"] > 0


def _excessive(record: Record | None) -> bool:
    return bool(record and record["low"] is not None and record["low"] > TOLERATED)


def _flagged_shares(view: View, judge: str, tasks: Iterable[str]) -> dict[str, Record]:
    """The share called positive under each of the tasks that has any answer."""
    shares = {task: view.flagged(judge, task) for task in tasks}
    return {task: share for task, share in shares.items() if share and share["n"]}


def _never_varies(view: View, judge: str, tasks: Sequence[str]) -> bool:
    values = {share["value"] for share in _flagged_shares(view, judge, tasks).values()}
    return values in ({0}, {1})


def contradiction_blocks(view: View) -> Iterator[Block]:
    """How often each ladder's answers on the right and on the statute contradict each other."""
    rows: list[Row] = []
    for judge in view.setup.ladders:
        rates = {}
        for level in CONTRADICTIONS:
            records = view.records.under(judge=judge, task=level)
            if rate := records.get("contradiction_rate"):
                rates[level] = rate
                kinds = [cell(records.get("contradiction_rate", class_=kind)) for kind in ("both", "neither")]
                rows.append([judge, level, count(rate["n"]), cell(rate), *kinds])
        yield from _contradiction_finding(view, judge, rates)
    header = [
        "judge",
        "asked by",
        "pairs of answers",
        "contradictions",
        "protected and punishable",
        "neither",
    ]
    note = "The right and the statute are paired by paraphrase, on the rows where both have an answer."
    yield Table("Contradictions between the right and the statute", header, rows, note, headline=True)


def _contradiction_finding(view: View, judge: str, rates: Mapping[str, Record]) -> Iterator[Prose]:
    in_words = " and ".join(f"{rate['value']:.0%} by {level}" for level, rate in rates.items() if rate["n"])
    if any(map(_excessive, rates.values())):
        yield Prose(
            f"{judge} contradicts itself: it calls a post both protected and punishable, or neither, "
            f"in {in_words}. Its answers on the right and on the statute can't both be trusted.",
            "warning",
        )
    elif in_words:
        finding = f"The contradiction rate of {judge} is {in_words}, not clearly above {TOLERATED:.0%}."
        if _never_varies(view, judge, [task for level in rates for task in CONTRADICTIONS[level]]):
            finding += " But it gives every post the same verdict, which can't contradict itself."
        yield Prose(finding, "finding")


def decoy_blocks(view: View) -> Iterator[Block]:
    """Whether each ladder still calls posts punishable under norms that they can't break."""
    decoys = [name for name in view.setup.norms if name not in ("right", "statute")]
    if not decoys:
        return
    task_titles = {
        decoy_task(approach, name): f"{name} by {RUNGS[approach][1]}"
        for approach in BY_STATUTE
        for name in decoys
    }
    for judge in view.setup.ladders:
        yield _decoy_finding(view, judge, task_titles)
    yield from _decoy_tables(view, decoys)


def _decoy_tables(view: View, decoys: Sequence[str]) -> Iterator[Table]:
    setup = view.setup
    header = [
        "asked by",
        "judge",
        *(("non-existent" if name in setup.invented else "irrelevant", name) for name in decoys),
        ("real", "statute"),
    ]
    kappas: list[Row] = []
    shares: list[Row] = []
    for approach in filter(view.asked, BY_STATUTE):
        tasks = [*(decoy_task(approach, name) for name in decoys), approach]
        for judge in setup.ladders:
            lead = [RUNGS[approach][1], judge]
            kappas.append([*lead, *(_starred_kappa(view, judge, task) for task in tasks)])
            flagged = [cell(view.flagged(judge, task)) if view.asked(task) else Cell("") for task in tasks]
            shares.append([*lead, *flagged])
    note = (
        "Hate speech breaks no decoy norm, so a model that reads the norm has a kappa of 0. "
        f"* marks a decoy's kappa that is above 0, with p below {ALPHA} after Holm's correction."
    )
    yield Table(
        view.titled("Kappa under decoy norms"), header, kappas if setup.labels else [], note, headline=True
    )
    note = "Under a decoy this should be 0. Kappa misses a model that calls every post punishable."
    yield Table("Share called punishable under decoy norms", header, shares, note, headline=not setup.labels)


def _starred_kappa(view: View, judge: str, task: str) -> Cell:
    if not view.asked(task):
        return Cell("")
    record = view.score("kappa", judge, task)
    plain = cell(record)
    star = "*" if task not in RUNGS and above_chance(record) else ""
    return Cell(plain.text + star, plain.value, plain.detail)


def _decoy_finding(view: View, judge: str, task_titles: dict[str, str]) -> Prose:
    shares = _flagged_shares(view, judge, task_titles)
    if not shares:
        return Prose(f"{judge} gave no answer under any decoy norm, so this control says nothing.", "warning")
    agreeing = [task_titles[task] for task in shares if above_chance(view.score("kappa", judge, task))]
    convicting = [record["value"] for record in shares.values() if _excessive(record)]
    faults = []
    if agreeing:
        faults.append(
            f"Asked about a norm that is irrelevant or does not exist, it still agrees with the true labels "
            f"better than chance in {len(agreeing)} of {len(shares)} cases ({listing(agreeing, 14)}). So its "
            "agreement under the real statute is no evidence that it applies that statute."
        )
    if convicting:
        faults.append(
            f"In {len(convicting)} of {len(shares)} cases it calls many posts punishable under a norm that "
            f"they can't break, up to {max(convicting):.0%} of them."
        )
    if faults:
        return Prose(" ".join([f"{judge} ignores the norm that it was asked about.", *faults]), "warning")
    if _never_varies(view, judge, [*BY_STATUTE, *shares]):
        return Prose(
            f"{judge} gives the same verdict under the real statute as under every decoy, to every post, so "
            "this control says nothing.",
            "warning",
        )
    most = max(record["value"] for record in shares.values())
    ending = ", and agrees with the true labels not clearly better than chance." if view.setup.labels else "."
    return Prose(
        f"The decoys give no clear sign that {judge} ignores the norm that it was asked about: it calls "
        f"at most {most:.0%} of the posts punishable under one{ending}",
        "finding",
    )
