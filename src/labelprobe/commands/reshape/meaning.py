"""How much of its original's meaning each rewrite keeps, beside what an unrelated rewrite would score."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from labelprobe.commands.reshape.config import Config
from labelprobe.commands.reshape.encoders import BertScoreSpec
from labelprobe.commands.reshape.metrics.audit import SIMILARITIES
from labelprobe.commands.reshape.metrics.displacement import ENTAILMENTS
from labelprobe.commands.reshape.rewriting import Rewrites, texts_by_row
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.models.encoders import EncoderSpec
from labelprobe.runner.writer import RunWriter
from labelprobe.terminal import say

Pair = tuple[str, str]
"""An original and a rewrite."""
RIVALS = 500
"""A rewrite is set against this many originals, to see if its own stands out among them."""
SHUFFLED_WITHIN = 1000
"""Originals are shuffled within random blocks of this many, so that few texts' vectors are held at once."""


class _Comparison(NamedTuple):
    """One rewrite to score. A tuple, as a list of these is hashed as JSON into the run's stamp."""

    id: str
    rewriter: str
    pair: Pair
    """The rewrite with its own original."""
    shuffled: Pair | None
    """The rewrite with another original, if there is one."""


class _Measure(NamedTuple):
    """One way to measure meaning: the keys of its model, its function, and the pairs that it scores."""

    spec: Any
    score: Callable[..., dict[str, Any]]
    pairs: list[Pair]


def shuffled_partners(keys: Sequence[str]) -> dict[int, int | None]:
    """Give each position a partner with another key, or None if there is none. The order is seeded."""
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    order = sorted(places, key=digest)
    partners: dict[int, int | None] = {}
    for block in np.array_split(np.arange(len(order)), max(1, len(order) // SHUFFLED_WITHIN)):
        for current, previous in zip(block, np.roll(block, 1), strict=True):
            partner = None if current == previous else places[order[previous]][0]
            partners |= dict.fromkeys(places[order[current]], partner)
    return partners


def store_meaning(writer: RunWriter, corpus: Corpus, rewrites: Rewrites, settings: Config) -> None:
    """Write `meaning.jsonl`, keeping the scores that it has for these very rewrites."""
    comparisons = _comparisons(corpus, rewrites)
    measures = _measures(comparisons, settings)
    stamp = digest(comparisons)
    earlier_models, stored = _stored(writer, stamp)
    if stored and earlier_models.keys() >= measures.keys():
        return
    models = dict(earlier_models)
    missing: dict[str, str] = {}
    scores: dict[str, dict[Pair, float]] = {}
    for key, (spec, score, pairs) in measures.items():
        if key in earlier_models:
            continue
        model = spec.name_for(corpus)
        reason = _why_unavailable(key, spec, model)
        if reason:
            missing[key] = reason
            continue
        result = writer.checkpoint([key, stamp], partial(score, model, spec, pairs))
        models[key] = result["about"]
        for name, values in result["scores"].items():
            scores[name] = dict(zip(pairs, values, strict=True))
    writer.write_lines("meaning", (_line(comparison, stored, scores) for comparison in comparisons))
    writer.update(meaning={"stamp": stamp, "models": models, "missing": missing})


def _comparisons(corpus: Corpus, rewrites: Rewrites) -> list[_Comparison]:
    """Every rewrite that has a text, with its own original and a shuffled one."""
    ids = corpus.rows["id"].tolist()
    originals = corpus.rows["text"].tolist()
    keys = corpus.rows["key"].tolist()
    comparisons = []
    for rewriter, results in rewrites.items():
        texts = texts_by_row(results)
        rows = list(texts)
        for place, partner in shuffled_partners([keys[row] for row in rows]).items():
            row = rows[place]
            shuffled = None if partner is None else (originals[rows[partner]], texts[row])
            comparisons.append(_Comparison(ids[row], rewriter, (originals[row], texts[row]), shuffled))
    key_of = dict(zip(ids, keys, strict=True))
    comparisons.sort(key=lambda comparison: digest(key_of[comparison.id]))  # As `shuffled_partners` has them.
    return comparisons


def _measures(comparisons: list[_Comparison], settings: Config) -> dict[str, _Measure]:
    """The measures that the settings ask for, by their keys; none if there is nothing to compare."""
    if not comparisons:
        return {}
    pairs = []
    for comparison in comparisons:
        pairs.append(comparison.pair)
        if comparison.shuffled:
            pairs.append(comparison.shuffled)
    all_pairs = list(dict.fromkeys(pairs))
    true_pairs = list(dict.fromkeys(comparison.pair for comparison in comparisons))
    measures = {
        "encoder": _Measure(settings.encoder, _similarity, all_pairs),
        "bertscore": _Measure(settings.bertscore, _bertscore, all_pairs),
        "entailment": _Measure(settings.entailment, _entailment, true_pairs),
    }
    return {key: measure for key, measure in measures.items() if measure.spec}


def _line(
    comparison: _Comparison,
    stored: dict[tuple[str, str], dict[str, Any]],
    scores: dict[str, dict[Pair, float]],
) -> dict[str, Any]:
    """A rewrite's line of `meaning.jsonl`: its stored scores, the new ones, and its shuffled pair's."""
    line: dict[str, Any] = {"id": comparison.id, "rewriter": comparison.rewriter}
    line |= stored.get((comparison.id, comparison.rewriter), {})
    line |= {name: by_pair[comparison.pair] for name, by_pair in scores.items()}
    for name in SIMILARITIES:
        if name in scores:
            line[f"{name}_shuffled"] = scores[name][comparison.shuffled] if comparison.shuffled else None
    return line


def _stored(writer: RunWriter, stamp: str) -> tuple[dict[str, Any], dict[tuple[str, str], dict[str, Any]]]:
    """The models that have scored these rewrites, and the lines by id and rewriter."""
    earlier = writer.info.get("meaning", {})
    lines = writer.lines("meaning") if earlier.get("stamp") == stamp else ()
    stored = {(line["id"], line["rewriter"]): line for line in lines}
    models = earlier["models"] if stored else {}
    return models, stored


def _why_unavailable(key: str, spec: EncoderSpec, model: str) -> str | None:
    """Why a default model can't be had, which costs only its own measure. For a named one it is an error."""
    from labelprobe.models.classifier import load_config

    try:
        load_config(model, spec.trust_remote_code)
    except UserError as error:
        if spec.model:
            raise
        return f"{error} Name one with {key}.model=NAME"
    return None


def _similarity(model: str, spec: EncoderSpec, pairs: list[Pair]) -> dict[str, Any]:
    """Each pair's cosine, and the share of other originals that are closer to its rewrite."""
    from labelprobe.models.embedding import embed
    from labelprobe.models.loading import revision

    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = embed(model, spec, texts)
    units = dict(zip(texts, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    cosines = [min(1.0, float(units[one] @ units[other])) for one, other in pairs]
    rivals = sorted({original for original, _ in pairs}, key=digest)[:RIVALS]
    rival_vectors = np.array([units[text] for text in rivals])
    places = {text: place for place, text in enumerate(rivals)}

    def share_closer(original: str, rewrite: str, cosine: float) -> float | None:
        others = rival_vectors @ units[rewrite]
        if original in places:
            others = np.delete(others, places[original])
        return float(np.mean(others > cosine)) if len(others) else None

    shares = [share_closer(*pair, cosine) for pair, cosine in zip(pairs, cosines, strict=True)]
    return {
        "about": {"model": model, "revision": revision(model)},
        "scores": {"similarity": cosines, "closer_originals": shares},
    }


def _bertscore(model: str, spec: BertScoreSpec, pairs: list[Pair]) -> dict[str, Any]:
    """Each pair's BERTScore precision, recall and F1."""
    from labelprobe.commands.reshape.bertscore import BertScorer
    from labelprobe.models.loading import revision

    say(f"BERTScore with {model}")
    scorer = BertScorer(model, spec.layer_of(model), spec.precision, spec.trust_remote_code)
    table = scorer.score(pairs, spec.batch_size).T.tolist()
    description = {"model": model, "revision": revision(model), "layer": scorer.layer}
    return {
        "about": description | {"texts": scorer.encoded, "truncated": scorer.truncated},
        "scores": dict(zip(("bertscore_precision", "bertscore_recall", "bertscore_f1"), table, strict=True)),
    }


def _entailment(model: str, spec: EncoderSpec, pairs: list[Pair]) -> dict[str, Any]:
    """For each pair, the probability that the rewrite follows from the original, and the reverse."""
    from labelprobe.commands.reshape.entailment import entailment
    from labelprobe.models.loading import revision

    say(f"Entailment with {model}")
    reversed_pairs = [(rewrite, original) for original, rewrite in pairs]
    probabilities, cut = entailment(model, spec, [*pairs, *reversed_pairs])
    return {
        "about": {"model": model, "revision": revision(model), "truncated": int(cut[: len(pairs)].sum())},
        "scores": dict(zip(ENTAILMENTS, probabilities.reshape(2, -1).tolist(), strict=True)),
    }
