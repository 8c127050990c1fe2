"""`Run`: reading a run folder."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property
from importlib import import_module
from math import nan
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError, suggestion
from labelprobe.files import bulk_reading, read_json, read_lines
from labelprobe.store.first_release import damage_by_counts
from labelprobe.store.lookup import find_record
from labelprobe.store.manifest import Damage, damage_in, damage_to, figures_rest_on
from labelprobe.store.notebook import findings_html
from labelprobe.store.record import RunInfo, read_record
from labelprobe.terminal import say


class Run:
    """The folder that a command wrote: its rows, verdicts, figures and report.

    Every command returns one. Files are read when they are first asked for, and a run with a missing or
    damaged file raises `UserError` in place of giving figures. A `Run` goes wherever its folder's path does.

    Args:
        path: The run's folder.

    Example:
        >>> run = labelprobe.train(model="svm", train="sample-cooking", out="checkpoints/rude")
        >>> run = labelprobe.Run("checkpoints/rude")
        >>> score = run.value("macro_f1", labels="rude")
        >>> verdicts = run.predict(["What a lovely soup."])
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._opened: RunInfo | None = None

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def __fspath__(self) -> str:
        return fspath(self.path)

    def _repr_html_(self) -> str:
        try:
            self.check()
            return findings_html(self.report, self._record())
        except UserError as error:
            return findings_html(self.report, {"findings": [{"text": str(error), "is_warning": True}]})

    @cached_property
    def info(self) -> RunInfo:
        """The content of `run.json`: status, command, versions, and what each judge says of itself."""
        return self._record()

    @cached_property
    def config(self) -> dict[str, Any]:
        """The keys that the run was made with, from `config.yaml`."""
        self.check()
        return read_yaml(self.path / "config.yaml")

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The texts that the run covers. Nested keys are dotted columns, such as `labels.original`."""
        return self.table("rows")

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """What each judge said of each row, with its probabilities in columns such as `scores.positive`."""
        return self.table("verdicts")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Every figure, with its interval and the keys that identify it."""
        return pd.DataFrame(self._records)

    @property
    def report(self) -> Path:
        """The path of the report's page."""
        return self.path / "report.html"

    def value(self, metric: str, **keys: Any) -> float:
        """One figure, or NaN if it is undefined. Where several match, the error lists them.

        Args:
            metric: The figure's name, such as `macro_f1`.
            **keys: Any of `corpus`, `rows`, `labels`, `against`, `judge`, `task`, `variant`, `class_`, `of`
                and `slice`. Without `slice`, the figure is of all the rows.

        Example:
            >>> run = labelprobe.compare(corpus="sample", by="language")
            >>> overall = run.value("kappa")
            >>> hebrew = run.value("kappa", slice={"language": "he"})
        """
        keys = {key.removesuffix("_"): value for key, value in keys.items()}
        found: float | None = find_record(self._records, metric, keys)["value"]
        return nan if found is None else found

    def predict(self, texts: Iterable[str]) -> pd.DataFrame:
        """Judge new texts with the model that this run trained, under the cleaning that it was trained with.

        Args:
            texts: A list or a column of texts.

        Returns:
            A row for each text, with `text`, `prediction`, `probability` and a column `scores.CLASS` for each
            class. `probability` is the positive class's or, among several classes, the prediction's. A model
            with several outputs gives `text`, and `prediction.NAME` and `probability.NAME` for each.

        Example:
            >>> run = labelprobe.train(model="svm", train="sample-cooking")
            >>> verdicts = run.predict(["What a lovely soup.", "Only a fool would eat this."])
        """
        self.check_not_replaced()
        return self._predictor(texts)

    @cached_property
    def _predictor(self) -> Any:
        self.done()
        # By name, as the judges lie above the store, and need torch.
        return import_module("labelprobe.judges.predicting").Predictor(self.path)

    def table(self, name: str) -> pd.DataFrame:
        """Any of the run's JSON Lines files, as a DataFrame.

        Args:
            name: The file's name without `.jsonl`, such as `labels` or `attributions`.

        Example:
            >>> rows = labelprobe.compare(corpus="sample").table("rows")
        """
        written = [path.stem for path in self.path.glob("*.jsonl")]
        if name not in written and get_close_matches(name, written, cutoff=0.85):
            raise UserError(f"{self.path} has no table '{name}'. {suggestion(name, written)}")
        with bulk_reading():
            return flat_frame(self.lines(name))

    def lines(self, name: str) -> Iterator[dict[str, Any]]:
        """The objects in `NAME.jsonl`, one by one; none if the run wrote no such file."""
        self.check()
        path = self.path / f"{name}.jsonl"
        if path.exists():
            try:
                yield from read_lines(path)
            except ValueError:
                raise damage_error(Damage(path, "is damaged: a line of it is broken")) from None

    def finished(self) -> "Run":
        """This run, provided that it is done and its files are whole."""
        self.done().check()
        return self

    def done(self) -> "Run":
        """This run, provided that it is done. Its model serves even without its rows and verdicts."""
        self._check_status(self.info, "done")
        return self

    def check(self) -> None:
        """Raise `UserError` if a file that the figures rest on is missing or not as the run wrote it."""
        info = self._record()
        damage = damage_by_manifest(self.path, info) if "manifest" in info else self._damage_by_counts
        if damage:
            raise damage_error(damage[0])

    def check_not_replaced(self) -> None:
        """Raise `UserError` if another run has taken the folder since this object first read it."""
        if self._opened is not None:
            self._record()

    def _record(self) -> RunInfo:
        """Read afresh, as the run may have been resumed since. Its figures must not mix with another's."""
        info = read_record(self.path)
        self._opened = self._opened or info
        if info.get("id") != self._opened.get("id"):
            raise UserError(f"Another run has replaced this one in {self.path}. Open that with {self!r}.")
        return info

    @cached_property
    def _damage_by_counts(self) -> list[Damage]:
        return damage_by_counts(self.path, read_record(self.path))

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        info = self._record()
        path = self.path / "metrics.json"
        self._check_status(info, "done", "incomplete")
        self.check()
        if info["status"] == "incomplete":
            say(f"Warning: some cells or calls of the run in {self.path} failed, and its figures lack them.")
        entry = info.get("manifest", {}).get(path.name)
        damage = damage_to(path, entry) if entry else None
        if damage is None:
            try:
                records: list[dict[str, Any]] = read_json(path)
                return records
            except (OSError, ValueError):
                damage = Damage(path, "is missing or damaged")
        raise UserError(f"{damage}. Compute it again from the run's rows: report out={self.path}")

    def _check_status(self, info: RunInfo, *allowed: str) -> None:
        if info["status"] not in allowed:
            raise UserError(f"The run in {self.path} has not finished. Run its command again to resume it.")


def damage_by_manifest(folder: Path, info: RunInfo) -> list[Damage]:
    """Of the files that a run's figures rest on, those that are not as it wrote them."""
    settled = {name: entry for name, entry in info["manifest"].items() if name not in info.get("writing", {})}
    return list(damage_in(folder, {name: entry for name, entry in settled.items() if figures_rest_on(name)}))


def damage_error(damage: Damage) -> UserError:
    """Moving a file away loses nothing, and a command makes a missing file anew."""
    if not damage.can_be_remade:
        return UserError(f"{damage}. Restore it, or make the run again in another folder.")
    advice = "run" if damage.is_missing else "move it away and run"
    return UserError(f"{damage}. Restore it, or {advice} the run's command again to make it anew.")


def flat_frame(lines: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Stored lines as a table, in which nested keys are dotted columns."""
    return pd.DataFrame(map(_flattened, lines))


def _flattened(line: Mapping[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in line.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": item for inner, item in value.items()})
        else:
            flat[key] = value
    return flat
