"""The content of `run.json`. It is a stored format: keys may be added, but never change their meaning."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from labelprobe.errors import UserError
from labelprobe.files import read_json
from labelprobe.store.manifest import Manifest

RECORD = "run.json"
FORMAT_VERSION = 1

RunStatus = Literal["running", "incomplete", "done", "clearing"]
"""An `incomplete` run has figures, but some of its cells or calls failed. One that is `clearing` is being
removed or replaced."""
Description = dict[str, Any]
"""What a judge, a model, a lexicon or a rewriter says of itself. The keys depend on its kind."""


class CorpusInfo(TypedDict):
    """A corpus, whose rows are in `rows.jsonl`."""

    source: str
    language: str | None
    suite: bool
    credit: str
    notes: Sequence[str]
    warnings: NotRequired[Sequence[str]]
    dropped: dict[str, int]
    slices: list[str]
    labels: dict[str, dict[str, Any]]
    """The fields of each `LabelSet`, but for those with a value per row."""
    rows: str
    """Which rows the run covers: test, train or all."""
    available: int
    """How many of those the corpus has, before `limit`."""


class Finding(TypedDict, total=False):
    """A part of what a run printed: a sentence, or a table."""

    question: str
    """Only the answer has one."""
    text: str
    is_warning: bool
    title: str
    header: list[str]
    rows: list[list[str]]
    names: int
    """How many columns at the left say what a row is about."""


class Clearing(TypedDict):
    """What is left to do in a run that is being removed or replaced."""

    files: list[str]
    replacement: str | None


class CellInfo(TypedDict):
    """A cell of a grid."""

    folder: str
    error: str | None


class ChecksInfo(TypedDict):
    """The corpora that only a check uses, by name."""

    control: str | None
    samples: list[str]


class AnnotationInfo(TypedDict):
    """The rule by which `annotate` keeps a row."""

    consensus: Literal["unanimous", "majority"]
    min_confidence: float | None
    human: str | None
    without_policy: NotRequired[list[str]]
    """The judges that could not be shown the policy."""


class SamplingInfo(TypedDict, total=False):
    """What a `review` with a budget drew and asked."""

    draw: Literal["random", "uncertain"]
    budget: int
    question: str
    classes: list[str]


class RunInfo(TypedDict, total=False):
    """All that a run records of itself. The first group of keys is in every run."""

    format_version: int
    id: str
    """Random. It stays when the run is resumed, and so tells the run from one that replaces it."""
    command: str
    status: RunStatus
    packages: dict[str, str]
    defaults: int
    """Which defaults the run was begun under. The first are not noted."""
    data: dict[str, str]
    """A hash of each input, by a name that is fit for a message."""
    keys_hash: str
    """A hash of the keys that decide the result, for when `config.yaml` can't be trusted."""
    corpora: dict[str, CorpusInfo]
    judges: dict[str, Description]
    findings: list[Finding]

    # The folder.
    manifest: Manifest
    writing: Manifest
    """Files that are just now taking their places."""
    parts: list[str]
    """The folders of the runs that are part of this one: a grid's cells."""
    overwriting: bool
    """It was begun with overwrite=true and is not done, so that command resumes it."""
    clearing: Clearing
    files: list[str]
    queue: str | None
    """Before there were manifests: the command's own files, and the hash of `queue.xlsx`."""

    # train
    training: Description
    device: str
    precision: str
    processes: int
    warnings: list[str]
    shifts: list[dict[str, Any]]
    cell: str
    place_in_grid: dict[str, Any]
    same_as: str
    """The cell whose model this one copied."""
    cells: dict[str, CellInfo]
    mixes: dict[str, list[dict[str, Any]]]
    revocable: dict[str, list[str]]
    """Items of a config's lists that led to nothing, and so may be dropped on resuming."""

    promises: dict[str, list[dict[str, Any]]]
    """By judge, how each of its thresholds was chosen, and which labels check it."""

    # report
    runs: dict[str, dict[str, Any]]
    """The runs that are set side by side, by name."""

    # export
    export: dict[str, Any]

    # evaluate, criteria, shift and legal
    extra_metrics: list[dict[str, Any]]
    checks: ChecksInfo
    criteria: dict[str, list[Any]]
    shift: dict[str, str]
    legal: dict[str, Any]
    """The fields of that command's `Setup`."""

    # annotate, review and relabel
    annotation: AnnotationInfo
    label_classes: Sequence[str]
    has_probabilities: bool
    has_votes: bool
    """What `labels.jsonl` holds beside each label."""
    policy: str | None
    """The wording that the labels follow."""
    sampling: SamplingInfo
    relabelling: dict[str, Any]
    review: dict[str, str]
    sheet: dict[str, str]
    """A hash of the review sheet's `content`."""

    # definitions
    definitions: dict[str, dict[str, Any]]
    fingerprinted: list[str]
    prompted: dict[str, dict[str, Any]]

    # cues, explain and reshape
    lexicon: Any
    """A description, or null where no lexicon fits the corpus."""
    rationales: Any
    """In `explain`, how the column of people's marks was read; null or missing without one."""
    cues: list[Any]
    """In `cues` the names of the features, and in `reshape` the lines of the cue table."""
    target: dict[str, Any]
    target_judges: dict[str, Description]
    artefacts: dict[str, Any]
    encoder: Description
    trees: dict[str, Any]
    fitted: str
    """A hash of the rows and targets that the stored fits are of."""
    dimensions: Sequence[str]
    dimension_of: dict[str, str]
    paper: list[dict[str, Any]]
    roles: dict[str, str]
    cue_target: str | None
    rewriters: dict[str, Description]
    meaning: dict[str, Any]
    explained_by: str | None


def read_record(folder: Path) -> RunInfo:
    """Read a run's `run.json`, or say why that can't be done."""
    try:
        info: RunInfo = read_json(folder / RECORD)
        is_newer = info["format_version"] > FORMAT_VERSION
    except OSError:
        raise UserError(f"{folder} is not a run folder: it has no {RECORD}.") from None
    except (ValueError, KeyError, TypeError):
        raise UserError(
            f"{folder / RECORD} is damaged, or is not labelprobe's. Restore it, or choose another folder."
        ) from None
    if is_newer:
        raise UserError(f"{folder} was written by a newer labelprobe. Upgrade to open it.")
    return info
