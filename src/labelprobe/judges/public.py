"""`labelprobe.Judge`: the class from which users derive judges of their own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any


class Judge(ABC):
    """Derive from this to use a model of your own wherever a judge goes.

    Attributes:
        classes: The names of the classes, in the order of their probabilities.

    Example:
        >>> class Shouting(labelprobe.Judge):
        ...     def predict_proba(self, texts):
        ...         return [[0.2, 0.8] if "!" in text else [0.9, 0.1] for text in texts]
        >>> score = labelprobe.evaluate(corpus="sample", judge=Shouting()).value("auc", labels="rude")
    """

    classes: Sequence[str] = ("negative", "positive")

    @abstractmethod
    def predict_proba(self, texts: list[str]) -> Any:
        """The probabilities of some texts.

        Args:
            texts: As they stand in the corpus, or with words left out when they are being explained.

        Returns:
            For each text, a probability for each of `classes`. With two classes, one number will do: the
            positive class's or, where their names don't say which that is, the second's.
        """
