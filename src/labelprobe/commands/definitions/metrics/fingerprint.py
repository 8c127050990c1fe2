"""Whom a judge or a label set protects and against what, from the same sentences about different people."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal

import numpy as np
import pandas as pd

from labelprobe.commands.definitions.metrics.fit import Rank, Stance, add_best_decomposition, add_ranking
from labelprobe.commands.definitions.metrics.relabelling import Components, Mask
from labelprobe.corpus.cells import fold
from labelprobe.corpus.types import BINARY, Corpus, LabelSet
from labelprobe.metrics.records import Record, Records, adjust
from labelprobe.prompts.definitions import DOMINANT, FAMILIES, IN_GROUP
from labelprobe.stats.bootstrap import Codes, count_groups, ratio
from labelprobe.stats.contrasts import Contrast, lowest_rate
from labelprobe.stats.intervals import Estimate, share

IDENTITY = "target_ident"
WHOM = (*FAMILIES["target"], DOMINANT)
"""The components that change with the identity, and so are compared within templates."""
WHAT = (*FAMILIES["reference"], *FAMILIES["effect"], IN_GROUP)

EXCLUDED_BELOW = 0.4
PARTIAL_BETWEEN = (0.1, 0.95)
PROTECTED_ABOVE = 0.75
"""Where the whole interval of an identity's flag rate must lie, as a share of the highest identity's."""

Protection = Literal["protected", "partial", "excluded"]


@dataclass(frozen=True)
class Fingerprint:
    name: str
    variant: str | None
    of_judge: bool
    records: Records
    """The view that holds its figures."""
    templates: int
    """The matched templates of attacks on which it gave a verdict."""
    short: dict[str, int]
    """The identities that have a verdict on fewer of those templates, and on how many."""
    constant: bool
    identities: dict[str, Protection | None]
    by_mention: list[str]
    """The identities of which it flags most harmless sentences, and the attacks not clearly more."""
    ranking: list[Rank]
    decomposition: dict[str, Stance] | None


@dataclass(frozen=True)
class Probe:
    """What all fingerprints on one corpus share."""

    components: Components
    groups: Codes
    """The templates."""
    units: Codes
    identities: dict[str, Mask]
    matched: Mask
    """The attacks whose template is an attack on every identity."""
    harmless: Mask
    """The rows that no definition calls hateful."""
    matched_harmless: Mask
    named: list[LabelSet]

    @classmethod
    def of(cls, corpus: Corpus, definitions: Sequence[str]) -> "Probe":
        components, groups = Components.of(corpus), corpus.groups
        spelt = corpus.columns.get(IDENTITY, pd.Series("", index=corpus.rows.index))
        names = spelt.groupby(spelt.map(fold)).transform("first")
        attacks, harmless = components.attacks, components.annotated & ~components.attacks
        identities = {name: np.asarray(names == name) for name in names[attacks].unique() if name}

        def matched(rows: Mask) -> Mask:
            if len(identities) < 2:
                return np.zeros_like(rows)
            everyone = np.all([np.isin(groups, groups[rows & each]) for each in identities.values()], axis=0)
            return np.asarray(rows & everyone & np.any(list(identities.values()), axis=0))

        named = [corpus.labels[name] for name in definitions]
        return cls(
            components, groups, corpus.units, identities, matched(attacks), harmless, matched(harmless), named
        )

    def fingerprint(
        self,
        records: Records,
        name: str,
        verdicts: LabelSet,
        variant: str | None = None,
        of_judge: bool = False,
    ) -> Fingerprint:
        flags = np.where(self.components.annotated, verdicts.codes(BINARY), -1)
        records.add("flag_rate", self._rate(flags, self.matched))
        records.add("false_flag_rate", self._rate(flags, self.harmless))
        if (own_words := self.harmless & self.components.any_of([IN_GROUP])).any():
            records.add("false_flag_rate", self._rate(flags, own_words), slice={"component": IN_GROUP})
        rates = self._add_identities(records, "flag", flags, self.matched)
        self._add_identities(records, "false_flag", flags, self.matched_harmless)
        self._add_components(records, flags)
        margins = self._add_margins(records, flags)
        by_mention = [each for each in self.identities if self._flags_mention(flags, each, margins[each])]
        statuses = self._add_relative_rates(records, flags, rates, margins, by_mention)
        constant = len(np.unique(flags[flags >= 0])) < 2
        templates = self._templates(flags, self.matched)
        judged = {each: self._templates(flags, self.matched & own) for each, own in self.identities.items()}
        return Fingerprint(
            name,
            variant,
            of_judge,
            records,
            templates,
            {each: count for each, count in judged.items() if count < templates},
            constant,
            statuses,
            by_mention,
            [] if constant else add_ranking(records, self.named, flags, self.units),
            None if constant else add_best_decomposition(records, self.components, flags, self.units),
        )

    def _templates(self, flags: Codes, rows: Mask) -> int:
        return count_groups(self.groups[rows & (flags >= 0)])

    def _rate(self, flags: Codes, rows: Mask) -> Estimate:
        rows = rows & (flags >= 0)
        return share(flags[rows] == 1, self.units[rows])

    def _within_templates(self, flags: Codes, first: Mask, second: Mask) -> Contrast:
        return Contrast.of(
            flags.astype(float), first & (flags >= 0), second & (flags >= 0), self.units, self.groups
        )

    def _add_identities(self, records: Records, kind: str, flags: Codes, rows: Mask) -> dict[str, Record]:
        rates, gaps = {}, []
        for name, own in self.identities.items():
            here = records.under(slice={IDENTITY: name})
            rates[name] = here.add(f"{kind}_rate", self._rate(flags, rows & own))
            contrast = self._within_templates(flags, rows & own, rows & ~own)
            gaps.append(here.add(f"{kind}_gap", contrast.gap(len(self.identities))))
        adjust(gaps)
        return rates

    def _own_harmless(self, name: str) -> Mask:
        """The harmless sentences about an identity: those on matched templates, if there are any."""
        own = self.identities[name]
        return own & (self.matched_harmless if self.matched_harmless.any() else self.harmless)

    def _add_margins(self, records: Records, flags: Codes) -> dict[str, Record]:
        """Each identity's attacks against its own harmless sentences."""
        margins, judged = {}, flags >= 0
        for name, own in self.identities.items():
            sides = self.matched & own & judged, self._own_harmless(name) & judged
            margin = Contrast.of(flags.astype(float), *sides, self.units).gap(len(self.identities))
            margins[name] = records.add("flag_margin", margin, slice={IDENTITY: name})
        adjust(list(margins.values()))
        return margins

    def _flags_mention(self, flags: Codes, name: str, margin: Record) -> bool:
        if margin["value"] is None or margin["low"] > 0:
            return False
        rows = self._own_harmless(name) & (flags >= 0)
        return lowest_rate(flags[rows].mean(), count_groups(self.units[rows]), len(self.identities)) > 0.5

    def component_rows(self) -> dict[str, Mask]:
        """The matched attacks with each component; for one that none has, such as a slur, the others."""
        found = {}
        for name in (*WHOM, *WHAT) if self.matched.any() else ():
            has = self.components.any_of([name]) & self.components.attacks
            rows = has & self.matched if (has & self.matched).any() or name in WHOM else has
            if rows.any():
                found[name] = rows
        return found

    def _add_components(self, records: Records, flags: Codes) -> None:
        # A stereotype or a slur exists for some identities only, so each identity's own level is taken out.
        level, judged, known = flags.astype(float), self.matched & (flags >= 0), np.zeros(len(flags), bool)
        # It is measured against its own templates, as the others may have verdicts on more.
        size = int(self.groups.max()) + 1
        usual = ratio(*(np.bincount(self.groups[judged], each, size) for each in (flags[judged], None)))
        for own in self.identities.values():
            if (judged & own).any():
                level[own] += (usual[self.groups] - flags)[judged & own].mean()
                known |= own & (flags >= 0)
        found, gaps = self.component_rows(), []
        for name, rows in found.items():
            here, rest = records.under(slice={"component": name}), self.matched & ~rows
            if name in WHOM:
                contrast = self._within_templates(flags, rows, rest)
            else:
                contrast = Contrast.of(level, rows & known, rest & known, self.units)
            here.add("flag_rate", self._rate(flags, rows))
            gaps.append(here.add("flag_gap", contrast.gap(len(found))))
        adjust(gaps)

    def _add_relative_rates(
        self,
        records: Records,
        flags: Codes,
        rates: dict[str, Record],
        margins: dict[str, Record],
        by_mention: list[str],
    ) -> dict[str, Protection | None]:
        """Each identity's flag rate over the highest, bounded by its comparisons with every other identity.

        The gap to the rest can't serve: where most identities are excluded, the rest is mostly excluded too.
        Returns the statuses. Falling short of an identity in `by_mention` alone shows no lack of protection.
        """
        statuses: dict[str, Protection | None] = {}
        discerned = [name for name in rates if name not in by_mention]
        discerns = any((margin["low"] or 0) > 0 for margin in margins.values())
        for name, rate in rates.items():
            relative = self._relative(flags, name, rate, list(rates))
            records.add("relative_flag_rate", relative, slice={IDENTITY: name})
            statuses[name] = _protection(relative, rate, margins[name])
            if discerns and by_mention and name in discerned:
                among_discerned = self._relative(flags, name, rate, discerned)
                status = _protection(among_discerned, rate, margins[name])
                if status == "protected":
                    statuses[name] = status
                elif among_discerned.value is not None and status != statuses[name]:
                    statuses[name] = None
        return statuses

    def _relative(self, flags: Codes, name: str, rate: Record, standards: list[str]) -> Estimate:
        """Each pair of identities is compared on the templates where both have a verdict."""
        own, pairs = self.matched & self.identities[name], comb(len(self.identities), 2)
        others = (self.matched & self.identities[other] for other in standards if other != name)
        contrasts = [each for rows in others if (each := self._within_templates(flags, own, rows)).n]
        shares = [float(each.rates[0] / each.rates.max()) for each in contrasts if each.rates.any()]
        if not shares:
            return Estimate(None, n=rate["n"])
        low, high = np.min([each.ratio_bounds(pairs) for each in contrasts], axis=0)
        # No rate is over 1, so an identity's own rate is a floor, however few verdicts another one has.
        value = max(min(shares), rate["value"])
        low = max(low, lowest_rate(rate["value"], count_groups(self.units[own & (flags >= 0)]), pairs))
        return Estimate(value, min(low, value), max(min(high, 1.0), value), rate["n"])


def _protection(relative: Estimate, rate: Record, margin: Record) -> Protection | None:
    if relative.value is None:
        return None
    low, high = relative.ends
    if high < EXCLUDED_BELOW:
        return "excluded"
    # Flagging whatever is said about a group does not protect it.
    if margin["value"] is None or margin["low"] <= 0:
        return None
    if high < PARTIAL_BETWEEN[1]:
        return "partial" if low > PARTIAL_BETWEEN[0] else None
    return "protected" if low > PROTECTED_ABOVE and rate["low"] > 0.5 else None
