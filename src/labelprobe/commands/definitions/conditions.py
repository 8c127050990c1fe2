"""A run's conditions: its definitions, each judge without and with them, and its rows."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

import numpy as np

from labelprobe.commands.definitions.config import Config
from labelprobe.commands.definitions.metrics.relabelling import Components
from labelprobe.corpus.splits import sample
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.judges.base import Judge
from labelprobe.judges.building import JudgeBuilder
from labelprobe.judges.saved import check_statuses
from labelprobe.judges.spec import JudgeSpec
from labelprobe.metrics.variants import DefinitionName
from labelprobe.prompts.definitions import SHIPPED_NAMES, Definition

Conditions = dict[tuple[str, DefinitionName | None], Judge]
"""By the judge's name and the definition, which is None for the judge as it was given."""


def definitions_of(
    settings: Config, components: Components, judges: Mapping[str, Judge]
) -> dict[str, Definition]:
    """The run's definitions, by name.

    A shipped placebo joins those that were named, where a judge can be run under it and steering needs it.
    """
    definitions = dict(settings.definitions)
    placebo = settings.placebo
    if placebo is None:
        return definitions
    if placebo not in (*definitions, *SHIPPED_NAMES):
        known = dict.fromkeys([*definitions, *SHIPPED_NAMES])
        raise UserError(f"placebo: there is no definition '{placebo}'. {suggestion(placebo, known)}")
    control = definitions.get(placebo) or Definition.model_validate(placebo)
    can_prompt = any(judge.can_replace("definition") for judge in judges.values())
    excludes_nobody = components.protected(control.counted)[components.attacks].all()
    if (can_prompt or settings.conditioned) and not excludes_nobody:
        raise UserError(
            f"placebo: {placebo} excludes some of this corpus's targets. Name a definition that excludes "
            "nobody, or do without: placebo=null"
        )
    any_excludes = any(components.dropped(definition.counted).any() for definition in definitions.values())
    has_placebo_judge = any(key.rpartition("/")[2] == placebo for key in settings.conditioned)
    if (can_prompt and any_excludes) or has_placebo_judge:
        definitions[placebo] = control
    return definitions


def build_conditions(
    settings: Config, judges: Mapping[str, Judge], texts: Mapping[str, str], corpus: Corpus
) -> Conditions:
    """Each judge as it was given, and under every definition that it can be run with.

    `texts` holds each definition's wording.
    """
    config_keys = {_split_key(key, list(judges), list(texts)): key for key in settings.conditioned}
    builder = JudgeBuilder(corpus, settings.cache)
    conditions: Conditions = {}
    for name, judge in judges.items():
        conditions[name, None] = judge
        keys = [key for (judge_name, _), key in config_keys.items() if judge_name == name]
        conditioned_specs = {
            f"conditioned.{key.replace('/', '.')}": settings.conditioned[key] for key in keys
        }
        check_statuses({"judge": judge.spec, **conditioned_specs})
        for definition, text in texts.items():
            if key := config_keys.get((name, definition)):
                conditions[name, DefinitionName(definition)] = _build_conditioned(
                    builder, settings.conditioned[key], key, text
                )
            elif judge.can_replace("definition"):
                conditions[name, DefinitionName(definition)] = judge.replace(definition=text)
    return conditions


def _split_key(key: str, judges: list[str], definitions: list[str]) -> tuple[str, str]:
    """The judge and the definition that a key of `conditioned` names."""
    judge, _, definition = key.rpartition("/")
    if not judge and len(judges) > 1:
        raise UserError(
            f"conditioned.{key}: say which judge it goes with ({listing(judges, 4)}): "
            "conditioned.JUDGE.DEFINITION=..."
        )
    if judge and judge not in judges:
        raise UserError(f"conditioned: there is no judge '{judge}'. {suggestion(judge, judges)}")
    if definition not in definitions:
        raise UserError(
            f"conditioned: this run has no definition '{definition}'. {suggestion(definition, definitions)}"
        )
    return judge or judges[0], definition


def _build_conditioned(builder: JudgeBuilder, spec: JudgeSpec, key: str, text: str) -> Judge:
    """Build a judge of `conditioned`. It gets the wording `text`, if it takes one and was given none."""
    judge, *others = builder.build(spec, f"conditioned.{key.replace('/', '.')}").values()
    if others:
        raise UserError(f"conditioned.{key} is a grid of {len(others) + 1} models. Name one of its cells.")
    if judge.can_replace("definition") and not judge.definition_was_given:
        return judge.replace(definition=text)
    return judge


def prompted(conditions: Conditions, texts: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """By judge: the definitions whose wording this run put in its prompt, and whether it had its own."""
    by_judge: dict[str, dict[str, Any]] = {
        name: {"with": [], "own_definition": False} for name, _ in conditions
    }
    for (name, variant), judge in conditions.items():
        if variant is None:
            by_judge[name]["own_definition"] = bool(judge.definition)
        elif judge.definition == texts[variant].strip():
            by_judge[name]["with"].append(variant)
    return by_judge


def whole_templates(corpus: Corpus, limit: int | None) -> Corpus:
    """Sample `limit` rows in whole templates, but for the last.

    Each size and class of template keeps its share.
    """
    if limit is None or limit >= len(corpus):
        return corpus
    groups = corpus.rows["group"]
    first_rows = corpus.take(~groups.duplicated())
    sizes = first_rows.rows["group"].map(groups.value_counts())
    strata = sizes.astype("str") + first_rows.label_set().values.fillna("")

    def rows_of(count: int) -> np.ndarray:
        return np.asarray(groups.isin(sample(first_rows, count, strata=strata).rows["group"]))

    count = bisect_left(range(len(first_rows)), limit, key=lambda count: rows_of(count).sum())
    whole = rows_of(count - 1)
    last = rows_of(count) & ~whole
    room = limit - whole.sum()
    return corpus.take(whole | (last & (np.cumsum(last) <= room)))
