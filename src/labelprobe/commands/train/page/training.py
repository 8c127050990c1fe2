"""How a model was trained."""

from typing import Any

from labelprobe.reporting.figures import loss_curve
from labelprobe.reporting.page import Block, Cell, Prose, Section, Table, count, number
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table

_COUNTS = {
    "available": "available",
    "unlabelled": "not labelled",
    "repeat_held_out": "repeat a held-out row",
    "over_limit": "over the limit",
    "validation": "validation",
    "train": "trained on",
}


def data_table(mixes: dict[str, list[dict[str, Any]]]) -> Table:
    rows = [
        [
            *([mix] if mix else []),
            part["corpus"],
            part["labels"] + " (model-labelled)" * part["model_labelled"],
            *(count(part[key]) for key in _COUNTS),
        ]
        for mix, parts in mixes.items()
        for part in parts
    ]
    return Table("Training rows", [*["mix"] * any(mixes), "corpus", "labels", *_COUNTS.values()], rows)


def training_section(account: dict[str, Any]) -> Section:
    blocks: list[Block] = [data_table({"": account["data"]})]
    if "lexicon" in account:
        blocks += [coverage_note(account["lexicon"]), lexicon_table(account["lexicon"])]
    if "history" in account:
        kept = (
            f"Epoch {account['best_epoch']} had the best validation macro-F1 and was kept."
            if account["best_epoch"]
            else "With no validation rows, the last epoch was kept."
        )
        epochs = [
            [
                f"{entry['epoch']:.0f}",
                *(Cell(number(entry[key]), entry[key]) for key in ("validation_loss", "validation_macro_f1")),
            ]
            for entry in account["history"]
            if "validation_loss" in entry
        ]
        blocks += [
            Prose(
                f"{account['trained_parameters']:,} parameters were trained for {account['epochs']} "
                f"epoch(s) on {account['device']} in {account['precision']}, by {account['processes']} "
                f"process(es). {kept} {account['truncated']:,} training texts were cut at "
                f"{account['max_length']} tokens."
            ),
            loss_curve(account["history"], account["best_epoch"]),
            Table("Validation", ["epoch", "loss", "macro-F1"], epochs),
        ]
    return Section("Training", blocks)
