"""Scoring judges on corpora: the part that `evaluate` and the end of training share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from labelprobe.config.schema import Location, Many
from labelprobe.errors import UserError, first_line
from labelprobe.metrics.records import Record, Records
from labelprobe.metrics.results import Results, slices
from labelprobe.metrics.scores import OWN_METRICS, scorable
from labelprobe.runner.rows import SliceKeys
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run


class ScoreKeys(SliceKeys):
    metrics: Many[Location] = Field(
        (), description="Extra metrics of the `evaluate` library, by name or folder."
    )


def load_metrics(names: Sequence[str]) -> dict[str, Any]:
    if not names:
        return {}
    import evaluate

    loaded = {}
    for name in names:
        try:
            loaded[name] = evaluate.load(str(Path(name).expanduser()), keep_in_memory=True)
        except Exception as error:  # It runs the metric's own module, which may raise anything.
            raise UserError(
                f"metrics: can't load '{name}' ({first_line(error)}). A name "
                "needs the Hub; a metric's folder does not."
            ) from None
    return loaded


def store_extra_metrics(writer: RunWriter, metrics: dict[str, Any], as_negative: Sequence[str] = ()) -> None:
    """Their values are kept in `run.json`, so that redrawing a run never executes a metric's code."""

    def extra_records(run: Run) -> list[Record]:
        records = Records()
        for judged in Results.of(run).judged:
            predicted = judged.counting_as_negative(as_negative).codes(judged.classes)
            for labels in scorable(judged):
                truth = labels.codes(judged.classes)
                for where, rows in slices(judged.corpus):
                    rows = rows[(truth[rows] >= 0) & (predicted[rows] >= 0)]
                    own = judged.own(records).under(labels=labels.name, slice=where)
                    for name, metric in metrics.items() if len(rows) else ():
                        for key, value in _compute(name, metric, predicted[rows], truth[rows]).items():
                            taken = key in OWN_METRICS or own.get(key)
                            own.add(f"{Path(name).name}.{key}" if taken else key, value, len(rows))
        return list(records)

    if metrics:
        writer.update(extra_metrics=writer.read(extra_records))


def _compute(name: str, metric: Any, predicted: Any, truth: Any) -> dict[str, float]:
    try:
        found = metric.compute(predictions=predicted.tolist(), references=truth.tolist())
        return {key: float(value) for key, value in found.items()}
    except Exception as error:
        raise UserError(
            f"metrics: '{name}' must turn class numbers into single figures, but: {first_line(error)}"
        ) from None
