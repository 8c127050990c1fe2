"""How much of its original's meaning each rewrite keeps, beside what an unrelated rewrite would score."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from labelprobe.commands.reshape.config import Config
from labelprobe.commands.reshape.encoders import BertScoreSpec
from labelprobe.commands.reshape.metrics.audit import SIMILARITIES
from labelprobe.commands.reshape.metrics.displacement import ENTAILMENTS
from labelprobe.commands.reshape.rewriting import Rewrites
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError
from labelprobe.files import digest
from labelprobe.models.encoders import EncoderSpec
from labelprobe.runner.writer import RunWriter
from labelprobe.terminal import say

Pair = tuple[str, str]
RIVALS = 500
"""A rewrite is set against this many originals, to see if its own stands out among them."""
SHUFFLED_WITHIN = 1000
"""Originals are shuffled within random blocks of this many, so that few texts' vectors are held at once."""


def shuffled_partners(keys: Sequence[str]) -> dict[int, int | None]:
    """In a seeded order of the positions, each one's partner: a position with another key, if there is
    one."""
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    order = sorted(places, key=digest)
    partners: dict[int, int | None] = {}
    for block in np.array_split(np.arange(len(order)), max(1, len(order) // SHUFFLED_WITHIN)):
        for own, other in zip(block, np.roll(block, 1), strict=True):
            partners |= dict.fromkeys(places[order[own]], None if own == other else places[order[other]][0])
    return partners


def store_meaning(writer: RunWriter, corpus: Corpus, rewrites: Rewrites, settings: Config) -> None:
    """Write `meaning.jsonl`, keeping the scores that it has for these very rewrites."""
    ids, originals, keys = (corpus.rows[name].tolist() for name in ("id", "text", "key"))
    plan: list[tuple[str, str, Pair, Pair | None]] = []
    for name, own in rewrites.items():
        rows = [row for row, each in enumerate(own) if each.rewrite]
        for place, other in shuffled_partners([keys[row] for row in rows]).items():
            row, text = rows[place], str(own[rows[place]].rewrite)
            plan.append(
                (
                    ids[row],
                    name,
                    (originals[row], text),
                    None if other is None else (originals[rows[other]], text),
                )
            )
    key_of = dict(zip(ids, keys, strict=True))
    plan.sort(key=lambda item: digest(key_of[item[0]]))  # As `shuffled_partners` has them.
    pairs = list(dict.fromkeys(pair for *_, true, false in plan for pair in (true, false) if pair))
    parts: dict[str, tuple[Any, Callable[..., Any], list[Pair]]] = {
        "encoder": (settings.encoder, _similarity, pairs),
        "bertscore": (settings.bertscore, _bertscore, pairs),
        "entailment": (settings.entailment, _entailment, list(dict.fromkeys(item[2] for item in plan))),
    }
    parts = {key: part for key, part in parts.items() if part[0] and pairs}
    stamp = digest(plan)
    models, stored = _stored(writer, stamp)
    if stored and models.keys() >= parts.keys():
        return
    parts = {key: part for key, part in parts.items() if key not in models}
    about: dict[str, Any] = {"stamp": stamp, "models": dict(models), "missing": {}}
    scores: dict[str, dict[Pair, float]] = {}
    for key, (spec, measure, wanted) in parts.items():
        if _can_load(key, spec, model := spec.name_for(corpus), about["missing"]):
            piece = writer.checkpoint([key, stamp], partial(measure, model, spec, wanted))
            about["models"][key] = piece["about"]
            scores |= {name: dict(zip(wanted, own, strict=True)) for name, own in piece["scores"].items()}

    def line(row: str, rewriter: str, true: Pair, false: Pair | None) -> dict[str, Any]:
        floors = {
            f"{name}_shuffled": false and scores[name][false] for name in SIMILARITIES if name in scores
        }
        return {
            "id": row,
            "rewriter": rewriter,
            **stored.get((row, rewriter), {}),
            **{name: own[true] for name, own in scores.items()},
            **floors,
        }

    writer.write_lines("meaning", (line(*item) for item in plan))
    writer.update(meaning=about)


def _stored(writer: RunWriter, stamp: str) -> tuple[dict[str, Any], dict[Pair, dict[str, Any]]]:
    """The models that have scored these rewrites, and the lines by id and rewriter."""
    earlier = writer.info.get("meaning", {})
    lines = writer.lines("meaning") if earlier.get("stamp") == stamp else ()
    stored = {(line["id"], line["rewriter"]): line for line in lines}
    return earlier["models"] if stored else {}, stored


def _can_load(key: str, spec: EncoderSpec, model: str, missing: dict[str, str]) -> bool:
    """A default model that can't be had costs only its own part. A named one is an error."""
    from labelprobe.models.classifier import load_config

    try:
        load_config(model, spec.trust_remote_code)
    except UserError as error:
        if spec.model:
            raise
        missing[key] = f"{error} Name one with {key}.model=NAME"
    return key not in missing


def _similarity(model: str, spec: EncoderSpec, pairs: list[Pair]) -> dict[str, Any]:
    from labelprobe.models.embedding import embed
    from labelprobe.models.loading import revision

    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    vectors = embed(model, spec, texts)
    units = dict(zip(texts, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    cosines = [min(1.0, float(units[one] @ units[other])) for one, other in pairs]
    rivals = sorted({original for original, _ in pairs}, key=digest)[:RIVALS]
    table, places = np.array([units[text] for text in rivals]), {text: i for i, text in enumerate(rivals)}

    def closer(original: str, rewrite: str, own: float) -> float | None:
        others = np.delete(table @ units[rewrite], [places[original]] if original in places else [])
        return float(np.mean(others > own)) if len(others) else None

    shares = [closer(*pair, own) for pair, own in zip(pairs, cosines, strict=True)]
    return {
        "about": {"model": model, "revision": revision(model)},
        "scores": {"similarity": cosines, "closer_originals": shares},
    }


def _bertscore(model: str, spec: BertScoreSpec, pairs: list[Pair]) -> dict[str, Any]:
    from labelprobe.commands.reshape.bertscore import BertScorer
    from labelprobe.models.loading import revision

    say(f"BERTScore with {model}")
    scorer = BertScorer(model, spec.layer_of(model), spec.precision, spec.trust_remote_code)
    table = scorer.score(pairs, spec.batch_size).T.tolist()
    about = {"model": model, "revision": revision(model), "layer": scorer.layer}
    return {
        "about": about | {"texts": scorer.encoded, "truncated": scorer.truncated},
        "scores": dict(zip(("bertscore_precision", "bertscore_recall", "bertscore_f1"), table, strict=True)),
    }


def _entailment(model: str, spec: EncoderSpec, pairs: list[Pair]) -> dict[str, Any]:
    from labelprobe.commands.reshape.entailment import entailment
    from labelprobe.models.loading import revision

    say(f"Entailment with {model}")
    both, cut = entailment(model, spec, [*pairs, *((rewrite, original) for original, rewrite in pairs)])
    return {
        "about": {"model": model, "revision": revision(model), "truncated": int(cut[: len(pairs)].sum())},
        "scores": dict(zip(ENTAILMENTS, both.reshape(2, -1).tolist(), strict=True)),
    }
