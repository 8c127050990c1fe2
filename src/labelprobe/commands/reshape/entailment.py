"""Whether one text follows from another, by a natural language inference model."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from labelprobe.errors import UserError, listing
from labelprobe.models.classifier import Classifier, load_classifier, load_config
from labelprobe.models.encoders import EncoderSpec
from labelprobe.stats.bootstrap import Floats


def entailed_class(name: str, trust: bool) -> int:
    """Which of the model's outputs says that the second text follows from the first."""
    labels = load_config(name, trust).id2label
    for code, label in labels.items():
        if str(label).casefold() in ("entailment", "entailed", "entails"):
            return int(code)
    raise UserError(
        f"entailment: {name} has no class called entailment, only {listing(map(str, labels.values()))}. "
        "Name a natural language inference model, or leave this part out with entailment=null"
    )


def entailment(name: str, spec: EncoderSpec, pairs: Sequence[tuple[str, str]]) -> tuple[Floats, np.ndarray]:
    """The probability that each pair's second text follows from its first, and which were cut short."""
    code = entailed_class(name, spec.trust_remote_code)
    loaded = load_classifier(name, None, None, spec.trust_remote_code)
    tokens, cut = loaded.batcher.encode_pairs(pairs)
    logits = Classifier(loaded.model, loaded.batcher, spec.precision).logits(tokens, spec.batch_size)
    return softmax(logits, axis=1)[:, code], np.asarray(cut)
