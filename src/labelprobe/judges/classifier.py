"""Classifiers as judges: labelprobe's own models, and anyone's."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, softmax

from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import folder_digest
from labelprobe.judges.base import Item, OneTaskJudge, Scored
from labelprobe.judges.class_map import ClassMap
from labelprobe.judges.spec import ClassifierSpec
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.baselines import BASELINES, baseline_probabilities, load_baseline
from labelprobe.models.trained import TrainedModel, is_own_model

if TYPE_CHECKING:
    from labelprobe.models.classifier import Classifier


class ProbabilityJudge(OneTaskJudge):
    """Its verdict is the likeliest class of the cleaned text. It predicts each distinct text once."""

    gives_probabilities = True
    rows_at_once = 10_000
    cleaning: Cleaning | None = None

    def __init__(self) -> None:
        self._known: dict[str, Verdict] = {}

    @abstractmethod
    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        """(texts, classes) for cleaned texts, and whether each was cut short."""

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        return self.judge_texts(corpus.rows["text"].tolist())

    def judge_texts(self, texts: list[str]) -> list[Verdict]:
        """A verdict on each of some texts that are not cleaned yet."""
        texts = list(map(self.cleaning.apply, texts)) if self.cleaning else texts
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            for text, row, is_cut in zip(new, *self.probabilities(new), strict=True):
                details = {"truncated": True} if is_cut else None
                self._known[text] = Verdict.likeliest(self.classes, row.tolist(), details)
        return [self._known[text] for text in texts]

    def why_no_scores(self) -> None:
        return None

    def as_read(self, item: Item) -> Item:
        return Item(self.cleaning.apply(item.text)) if self.cleaning else item

    def score(self, items: Sequence[Item]) -> list[Scored]:
        return list(map(Scored, *self.probabilities([item.text for item in items])))

    def forget(self) -> None:
        """Drop the verdicts that it remembers, and keep the weights."""
        self._known = {}

    def release(self) -> None:
        self.forget()


class BaselineJudge(ProbabilityJudge):
    """A trained SVM, or the majority class."""

    def __init__(self, folder: Path, about: TrainedModel) -> None:
        super().__init__()
        self.folder = folder
        self.about = about
        self.classes = about.classes
        self.cleaning = about.cleaning
        self._model: Any = None

    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        if self._model is None:
            self._model = load_baseline(self.folder)
        return baseline_probabilities(self._model, texts, len(self.classes)), [False] * len(texts)

    def release(self) -> None:
        super().release()
        self._model = None

    def fingerprint(self) -> str:
        return folder_digest(self.folder)

    def describe(self) -> dict[str, Any]:
        return {"model": self.about.kind, "device": "cpu", "precision": "fp64", "processes": 1}


class TransformerJudge(ProbabilityJudge):
    """A sequence classifier: one that labelprobe trained (`about`), or anyone's."""

    spec: ClassifierSpec

    def __init__(self, spec: ClassifierSpec, about: TrainedModel | None, key: str) -> None:
        from labelprobe.models.classifier import load_config

        super().__init__()
        self.spec = spec
        self.about = about
        self.name = str(Path(spec.classifier).expanduser())
        self.cleaning = spec.cleaning or (about.cleaning if about else None)
        self._classifier: Classifier | None = None
        self._precision = "fp32"
        config = load_config(self.name, spec.trust_remote_code)
        self._class_map = ClassMap.of_transformer(self.name, config, spec, key, is_own=about is not None)
        self.classes = self._class_map.classes

    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        from labelprobe.models.classifier import load_classifier

        if self._classifier is None:
            self._classifier = load_classifier(
                self.name, self.about, self.spec.max_length, self.spec.trust_remote_code
            )
            self._precision = self._classifier.precision
        tokens, cut = self._classifier.batcher.encode(texts)
        logits = self._classifier.logits(tokens, self.spec.batch_size)
        by_output = expit(logits) if self._class_map.is_multi_label else softmax(logits, axis=1)
        return self._class_map.apply(by_output), cut

    def fingerprint(self) -> str:
        from labelprobe.models.loading import revision

        return revision(self.name)

    def describe(self) -> dict[str, Any]:
        from labelprobe.models.hardware import describe_hardware

        model = {"model": self.about.base if self.about else self.name, "revision": self.fingerprint()}
        return model | describe_hardware(self._precision)

    def release(self) -> None:
        super().release()
        self._classifier = None


def classifier_judge(spec: ClassifierSpec, key: str) -> ProbabilityJudge:
    """A folder that labelprobe trained brings its cleaning and the keys of its training texts."""
    folder = Path(spec.classifier).expanduser()
    if not is_own_model(folder):
        return TransformerJudge(spec, None, key)
    return _own_judge(folder, spec, key)


def trained_judge(folder: Path, key: str, batch_size: int, trust_remote_code: bool) -> ProbabilityJudge:
    """The model of a training run."""
    keys = {"classifier": folder, "batch_size": batch_size, "trust_remote_code": trust_remote_code}
    return _own_judge(folder, ClassifierSpec.model_validate(keys), key)


def _own_judge(folder: Path, spec: ClassifierSpec, key: str) -> ProbabilityJudge:
    about, keys = TrainedModel.read(folder)
    if about.kind in BASELINES and (spec.positive or spec.map or spec.cleaning):
        raise UserError(f"{key}: a baseline keeps its own classes and cleaning. Give just its run folder.")
    judge = BaselineJudge(folder, about) if about.kind in BASELINES else TransformerJudge(spec, about, key)
    judge.trained_keys = keys
    judge.trained_sources = frozenset(about.sources)
    return judge
