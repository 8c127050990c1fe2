"""Classifiers as judges: labelprobe's own models, and anyone's."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit, softmax

from labelprobe.corpus.cells import fold
from labelprobe.corpus.cleaning import Cleaning
from labelprobe.corpus.types import BINARY, Corpus
from labelprobe.errors import UserError, listing
from labelprobe.files import folder_digest
from labelprobe.judges.base import Judge
from labelprobe.judges.spec import ClassifierSpec
from labelprobe.metrics.verdicts import Verdict
from labelprobe.models.baselines import BASELINES, baseline_probabilities, load_baseline
from labelprobe.models.trained import ABOUT, TrainedModel

if TYPE_CHECKING:
    from labelprobe.models.classifier import Classifier


class ProbabilityJudge(Judge):
    """Its verdict is the likeliest class of the cleaned text. It predicts each distinct text once."""

    cleaning: Cleaning | None = None

    def __init__(self) -> None:
        self._known: dict[str, Verdict] = {}

    @abstractmethod
    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        """(texts, classes) for cleaned texts, and whether each was cut short."""

    def verdicts(self, corpus: Corpus) -> list[Verdict]:
        texts = corpus.rows["text"].tolist()
        texts = list(map(self.cleaning.apply, texts)) if self.cleaning else texts
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            for text, row, cut in zip(new, *self.probabilities(new), strict=True):
                self._known[text] = Verdict.likeliest(
                    self.classes, row.tolist(), {"truncated": True} if cut else None
                )
        return [self._known[text] for text in texts]

    def release(self) -> None:
        self._known = {}


class BaselineJudge(ProbabilityJudge):
    def __init__(self, folder: Path, about: TrainedModel) -> None:
        super().__init__()
        self.folder, self.about, self.classes, self.cleaning = folder, about, about.classes, about.cleaning

    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        return baseline_probabilities(load_baseline(self.folder), texts, len(self.classes)), [False] * len(
            texts
        )

    def fingerprint(self) -> str:
        return folder_digest(self.folder)

    def describe(self) -> dict[str, Any]:
        return {"model": self.about.kind, "device": "cpu", "precision": "fp64", "processes": 1}


class TransformerJudge(ProbabilityJudge):
    def __init__(self, spec: ClassifierSpec, about: TrainedModel | None, key: str) -> None:
        from labelprobe.models.classifier import load_config

        super().__init__()
        self.spec, self.about, self.name = spec, about, str(Path(spec.classifier).expanduser())
        self.cleaning = spec.cleaning or (about.cleaning if about else None)
        self._classifier: Classifier | None = None
        self._precision = "fp32"
        config = load_config(self.name, spec.trust_remote_code)
        outputs = [fold(config.id2label[code]) for code in range(config.num_labels)]
        self._independent = len(outputs) == 1 or config.problem_type == "multi_label_classification"
        targets = outputs if about and not (spec.positive or spec.map) else self._targets(outputs, key)
        self.classes = BINARY if set(targets) <= set(BINARY) else tuple(sorted(set(targets)))
        self._merge = np.array([[target == name for name in self.classes] for target in targets], dtype=float)

    def _targets(self, outputs: list[str], key: str) -> list[str]:
        """The class that each of the model's outputs stands for."""
        named = [fold(name) for name in self.spec.positive or self.spec.map or ()]
        if strays := [name for name in named if name not in outputs]:
            raise UserError(f"{key}: {self.name} has no label {listing(strays)} (found: {listing(outputs)}).")
        if self.spec.positive:
            return [BINARY[name in named] for name in outputs]
        # A sentiment model's POSITIVE is not a hate label's positive class, and LABEL_1 could be either.
        unclear = set(outputs) & set(BINARY) or all(name.startswith("label_") for name in outputs)
        if self._independent or (unclear and not self.spec.map):
            raise UserError(
                f"Which label of {self.name} is the positive class "
                f"({listing(outputs)})? Try {key}.positive=NAME"
            )
        renamed = {fold(old): fold(new) for old, new in (self.spec.map or {}).items()}
        return [renamed.get(name, name) for name in outputs]

    def probabilities(self, texts: list[str]) -> tuple[np.ndarray, list[bool]]:
        from labelprobe.models.classifier import load_classifier

        if self._classifier is None:
            self._classifier = load_classifier(
                self.name, self.about, self.spec.max_length, self.spec.trust_remote_code
            )
            self._precision = self._classifier.precision
        tokens, cut = self._classifier.encoder.encode(texts)
        logits = self._classifier.logits(tokens, self.spec.batch_size)
        if self._independent:
            positive = (expit(logits) * self._merge[:, 1]).max(axis=1)
            return np.column_stack([1 - positive, positive]), cut
        return softmax(logits, axis=1) @ self._merge, cut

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


def classifier_judge(spec: ClassifierSpec, key: str) -> Judge:
    """A folder that labelprobe trained brings its cleaning and the keys of its training texts."""
    folder = Path(spec.classifier).expanduser()
    if not (folder / ABOUT).exists():
        return TransformerJudge(spec, None, key)
    about, keys = TrainedModel.read(folder)
    if about.kind in BASELINES and (spec.positive or spec.map or spec.cleaning):
        raise UserError(f"{key}: a baseline keeps its own classes and cleaning. Give just its run folder.")
    judge = BaselineJudge(folder, about) if about.kind in BASELINES else TransformerJudge(spec, about, key)
    judge.trained_keys, judge.trained_sources = keys, frozenset(about.sources)
    return judge
