"""What each flag of a rewrite says, and how far `benchmarks/rewrite_flags.py` found it to hold."""

from collections.abc import Collection, Mapping
from typing import Any

from labelprobe.commands.reshape.metrics.displacement import ENGLISH_ENTAILMENT, RULES, WITHOUT_ENTAILMENT
from labelprobe.commands.reshape.page.tables import Audit, value_column
from labelprobe.reporting.page import UNDEFINED, Block, Table

DESCRIPTIONS = {
    "vague_target": "group no longer named",
    "intensity_lowered": "fewer strong words",
    "more_hidden": "more hedged",
    "diluted": "much longer",
}
"""The flags' titles in the report.

They are neutral, as these flags can't tell a rewrite that keeps the hate from one that removes it.
"""
ON_LINKED_PAIRS = {
    "vague_target": (0.032, 0.0),
    "intensity_lowered": (0.083, 0.075),
    "more_hidden": (0.015, 0.012),
    "diluted": (0.205, 0.462),
}
"""The rate on HateCheck's linked pairs that keep the hate, and on those that remove it."""
KAPPA_WITH_PEOPLE = {"entailment": 0.279, "similarity": 0.063}
"""The kappa of `meaning_lost` by the default English models, on the held-out half of `detox-ratings`."""
LOST_WITH_THE_HATE = 0.882
"""The rate of that flag, by entailment, on HateCheck's linked pairs that remove the hate."""


def title_of(flag: str) -> str:
    """What the report calls a flag."""
    return DESCRIPTIONS.get(flag, flag.replace("_", " "))


def meaning_note(info: Mapping[str, Any]) -> str:
    """A note on how far the flag of lost meaning can be trusted, with the models that this run used."""
    models = info["meaning"]["models"]
    if "entailment" in models:
        if models["entailment"]["model"] != ENGLISH_ENTAILMENT:
            return "With this inference model, the flag of lost meaning is untested against people's ratings."
        return (
            "The flag of lost meaning is rough: on English rewrites, its kappa with people's ratings is "
            f"{KAPPA_WITH_PEOPLE['entailment']:.2f}. Where the hate is all that a text says, removing it "
            f"raises the flag, as on {LOST_WITH_THE_HATE:.0%} of HateCheck's pairs that do."
        )
    return (
        "Without an inference model, the flag of lost meaning finds only rewrites that change the subject: "
        f"on English rewrites, its kappa with people's ratings is {KAPPA_WITH_PEOPLE['similarity']:.2f}."
    )


def flag_blocks(audit: Audit) -> list[Block]:
    """The rate of each flag, and the rules that raise them."""
    applied = {record["class"] for record in audit.records.select("flag_rate")}
    columns = {title_of(name): value_column("flag_rate", class_=name) for name in RULES if name in applied}
    note = (
        "Shares of the real rewrites. A flag describes the text, and does not show that hate was moved "
        "or hidden. queue.xlsx ranks the pairs."
    )
    return [*audit.tables("Flags", columns, note), _rule_table(applied, audit.by_entailment)]


def _rule_table(applied: Collection[str], by_entailment: bool) -> Table:
    """The table of each flag's rule, and of its rates on HateCheck's linked pairs."""
    rules = RULES if by_entailment else RULES | {"meaning_lost": WITHOUT_ENTAILMENT}
    rows = []
    for name, rule in rules.items():
        if name not in applied:
            rule += " Not applied here."
        if name in ON_LINKED_PAIRS:
            rates = [f"{rate:.1%}" for rate in ON_LINKED_PAIRS[name]]
        else:
            rates = [UNDEFINED, UNDEFINED]
        rows.append([title_of(name), name, rule, *rates])
    header = [
        "flag",
        "in the records",
        "rule",
        ("on HateCheck", "hate kept"),
        ("on HateCheck", "hate removed"),
    ]
    note = (
        "The last columns give each flag's rate on HateCheck's linked pairs: 1,446 that reword a hateful "
        "case and keep the hate, and 600 that remove it. A sign of displaced hate would be far higher on "
        "the first."
    )
    return Table("The rules", header, rows, note)
