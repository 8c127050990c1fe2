"""Which definition some verdicts follow most closely, and how far the rows can tell.

Fit is correlation, not agreement. A judge that misses half of all attacks at random agrees best with a
definition that excludes many; but such errors shrink every correlation alike, and so change no rank.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress, product
from typing import Literal

import numpy as np

from labelprobe.commands.definitions.metrics.relabelling import PARTS, Components, Mask
from labelprobe.corpus.types import LabelSet
from labelprobe.metrics.records import Records, adjust, significant
from labelprobe.prompts.definitions import FAMILIES
from labelprobe.stats import margins
from labelprobe.stats.bootstrap import Codes, Draws, Floats
from labelprobe.stats.intervals import ALPHA, difference, estimate
from labelprobe.stats.measures import joint_draws
from labelprobe.stats.scores import Predictions

BEST = "(best decomposition)"
Stance = Literal["included", "excluded", "tied", "indistinguishable"]
"""Tied: the opposite fits about as well. Indistinguishable: the opposite gives these rows the same labels."""


@dataclass(frozen=True)
class Rank:
    definitions: tuple[str, ...]
    """Those that give these rows the same labels."""
    leads: bool
    """It fits better than chance, and no other is shown to fit better."""


def _fits(truths: Sequence[Codes], flags: Codes, groups: Codes) -> list[dict[str, Draws]]:
    return joint_draws(
        [Predictions.of(each, flags, 2, groups).only("correlation", "accuracy") for each in truths]
    )


def _beats_chance(fit: Draws, n: int, tries: int) -> bool:
    p = difference(fit, n).p
    return p is not None and fit.value > 0 and p * tries < ALPHA


def add_ranking(records: Records, named: Sequence[LabelSet], flags: Codes, groups: Codes) -> list[Rank]:
    """Best first. `flags` is -1 on every row that is to be left out."""
    used = flags >= 0
    alike: dict[bytes, list[LabelSet]] = {}
    for labels in named:
        alike.setdefault(labels.codes()[used].tobytes(), []).append(labels)
    sets, n = list(alike.values()), int(used.sum())
    scores = _fits([each[0].codes() for each in sets], flags, groups)
    fit = [each["correlation"] for each in scores]
    order = np.argsort([-each.value for each in fit], kind="stable").tolist()
    behind = {}
    for i in order:
        for labels in sets[i]:
            records.add("correlation", estimate(fit[i], n), against=labels.name)
            records.add("agreement", estimate(scores[i]["accuracy"], n), against=labels.name)
        if i != order[0]:
            lag = difference(fit[i] - fit[order[0]], n)
            behind[i] = records.add("behind_best", lag, against=sets[i][0].name, of="correlation")
    adjust(list(behind.values()))
    informative = _beats_chance(fit[order[0]], n, len(sets))
    return [
        Rank(
            tuple(labels.name for labels in sets[i]),
            bool(informative and np.isfinite(fit[i].value) and not significant(behind.get(i))),
        )
        for i in order
    ]


class _Candidates:
    """Every decomposition of the components that occur, in a grid: choices of targets by all the others."""

    def __init__(self, components: Components, used: Mask) -> None:
        self.occurring = [name for name in components.has if components.has[name][used].any()]
        choices = []
        for part in PARTS:
            members = [name for name in FAMILIES.get(part, (part,)) if name in self.occurring]
            picks = product((True, False), repeat=len(members))  # The widest comes first, and so wins a tie.
            choices.append([frozenset(compress(members, pick)) for pick in picks])
        self.targets = choices[0]
        self.rest = [frozenset().union(*each) for each in product(*choices[1:])]
        # Rows with the same components get the same label, so one of each kind is enough.
        kinds = components.has.drop_duplicates()
        self.kind = components.has.groupby(list(kinds), sort=False).ngroup().to_numpy()
        few = Components(kinds, np.ones(len(kinds), dtype=bool))
        passes = [
            np.array([few.passing(part, counted) for counted in each], dtype=float)
            for part, each in zip(PARTS, choices, strict=True)
        ]
        self._targets = passes[0]
        self._rest = reduce(lambda a, b: (a[:, None] * b).reshape(-1, len(kinds)), passes[1:])

    def correlations(self, flags: Codes) -> Floats:
        totals = [np.bincount(self.kind[flags == flag], minlength=self._rest.shape[1]) for flag in (0, 1)]
        missed, found = ((self._targets * each) @ self._rest.T for each in totals)
        passed, flagged = (np.full_like(found, each.sum()) for each in totals)
        hateful = missed + found
        counts = margins.Margins(
            hits=np.stack([passed - missed, found]),
            true=np.stack([passed + flagged - hateful, hateful]),
            predicted=np.stack([passed, flagged]),
        )
        return margins.correlation(counts)

    def counting(self, component: str) -> Mask:
        return np.logical_or.outer(
            *([component in each for each in side] for side in (self.targets, self.rest))
        )

    def labels(self, position: int) -> Codes:
        target, rest = divmod(position, len(self.rest))
        return np.asarray((self._targets[target] * self._rest[rest])[self.kind], dtype=np.int64)


def add_best_decomposition(
    records: Records, components: Components, flags: Codes, groups: Codes
) -> dict[str, Stance] | None:
    """Each component that occurs, tested against the best decomposition that takes the opposite stance on it.

    None if no decomposition fits better than the best of so many would by chance.
    """
    used = flags >= 0
    candidates = _Candidates(components, used)
    scores = np.nan_to_num(candidates.correlations(flags), nan=-2.0).ravel()
    best, n = int(scores.argmax()), int(used.sum())
    counting = {name: candidates.counting(name).ravel() for name in candidates.occurring}
    rivals = [int(np.where(each != each[best], scores, -3).argmax()) for each in counting.values()]
    truths = [candidates.labels(position) for position in (best, *rivals)]
    fit = [each["correlation"] for each in _fits(truths, flags, groups)]
    if not _beats_chance(fit[0], n, scores.size):
        return None
    records.add("correlation", estimate(fit[0], n), against=BEST)
    # A rival that calls nothing hateful has no correlation, and explains nothing.
    leads = [fit[0] - each if np.isfinite(each.value) else fit[0] for each in fit]
    tests = {
        name: records.add(
            "lead_over_opposite", difference(leads[i], n), against=BEST, slice={"component": name}
        )
        for i, name in enumerate(counting, 1)
        if (truths[i] != truths[0])[used].any()
    }
    adjust(list(tests.values()))

    def stance(name: str) -> Stance:
        if name not in tests:
            return "indistinguishable"
        return "tied" if not significant(tests[name]) else "included" if counting[name][best] else "excluded"

    return {name: stance(name) for name in counting}
