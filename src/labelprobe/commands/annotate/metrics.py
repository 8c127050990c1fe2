"""The figures of a re-annotation: the funnel, the judges' agreement, and the new labels against others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from labelprobe.commands.annotate.consensus import STAGES, Consensus, Rule, decide, outcomes
from labelprobe.corpus.types import Corpus, LabelSet
from labelprobe.metrics.agreement import add_agreement, add_pair, add_typical_words, shared_classes
from labelprobe.metrics.records import Records, unused_name
from labelprobe.metrics.results import Judged, Results, slices
from labelprobe.metrics.scores import add_scores, arrow
from labelprobe.stats.agreement import cohens_kappa
from labelprobe.stats.confusion import Confusion
from labelprobe.stats.intervals import share


@dataclass(frozen=True)
class Annotation:
    corpus: Corpus
    rows: str
    judges: list[Judged]
    votes: list[LabelSet]
    """Each judge's verdicts as a label set."""
    consensus: Consensus
    rule: Rule
    floor: float | None
    human: LabelSet | None

    @classmethod
    def of(cls, results: Results) -> "Annotation":
        (corpus,), about = results.corpora.values(), results.run.info["annotation"]
        taken, votes = set(corpus.labels), []
        for judged in results.judged:
            votes.append(replace(judged.as_labels(), name=unused_name(judged.title, "judge", taken)))
            taken.add(votes[-1].name)
        rule, floor = about["consensus"], about["min_confidence"]
        consensus = decide(unused_name("reannotated", "this run", taken), results.judged, rule, floor)
        human = corpus.labels.get(about["human"] or "")
        return cls(corpus, results.rows_of(corpus.name), results.judged, votes, consensus, rule, floor, human)

    @property
    def originals(self) -> list[LabelSet]:
        return [labels for labels in self.corpus.labels.values() if labels is not self.human]

    @property
    def candidates(self) -> list[LabelSet]:
        """What is checked against the human-labelled rows."""
        everything = [self.consensus.labels, *self.votes, *self.originals]
        return [labels for labels in everything if self.human and shared_classes(self.human, labels)]

    def overdrawn_flips(self) -> Iterator[tuple[LabelSet, float, float]]:
        """Each original whose flips are clearly commoner among the human-labelled rows than elsewhere.

        With it come those two shares of flips.
        """
        new, units = self.consensus.labels, self.corpus.units
        for old in self.originals:
            if self.human and shared_classes(old, new):
                both, flipped = old.covered & new.covered, np.asarray(old.values != new.values)
                sides = (both & self.human.covered, both & ~self.human.covered)
                inside, outside = (share(flipped[rows], units[rows]) for rows in sides)
                if inside.value and outside.value is not None and inside.ends[0] > outside.ends[1]:
                    yield old, inside.value, outside.value

    def own(self, records: Records) -> Records:
        return records.under(corpus=self.corpus.name, rows=self.rows)

    def answers(self, position: int) -> LabelSet:
        """A judge's verdicts in which `implicit` and `undecided` are classes like the others."""
        votes, outcome = self.votes[position], outcomes(self.judges[position])
        values = votes.values.mask(outcome.isin(STAGES["decided"]), outcome)
        further = [name for name in STAGES["decided"] if name not in votes.classes and (values == name).any()]
        return replace(votes, values=values, classes=(*votes.classes, *further))


def add_annotation(records: Records, annotation: Annotation) -> None:
    own, corpus, new = annotation.own(records), annotation.corpus, annotation.consensus.labels
    _add_funnel(own, annotation)
    for judged in annotation.judges:
        add_scores(records, judged)
    add_agreement(own, corpus, annotation.votes)
    for first, second in combinations(map(annotation.answers, range(len(annotation.judges))), 2):
        _add_answer_pair(own, corpus, first, second)
    for original in annotation.originals:
        add_pair(own, corpus, original, new)
        if shared_classes(original, new):
            add_typical_words(own, corpus, original, new)
    if annotation.human:
        for labels in annotation.candidates:
            _add_accuracy(own, corpus, annotation.human, labels)


def _add_funnel(records: Records, annotation: Annotation) -> None:
    corpus, reasons, new = annotation.corpus, annotation.consensus.reasons, annotation.consensus.labels
    groups, kept, left = corpus.units, new.covered, len(corpus)
    records.add("rows", left, len(corpus))
    for stage, stage_reasons in STAGES.items():
        for reason in stage_reasons:
            lost = np.asarray(reasons == reason)
            left -= int(lost.sum())
            records.add("set_aside", int(lost.sum()), len(corpus), class_=reason)
            records.add("set_aside_rate", share(lost, groups), class_=reason)
        records.add(stage, left, len(corpus))
    for where, rows in slices(corpus):
        records.add("kept_rate", share(kept[rows], groups[rows]), slice=where)
    for labels in (*corpus.labels.values(), new):
        covered = labels.covered
        for name in labels.classes:
            inside, here = np.asarray(labels.values == name), records.under(labels=labels.name, class_=name)
            here.add("label_share", share(inside[covered], groups[covered]))
            if labels is not new:
                here.add("kept_rate", share(kept[inside], groups[inside]))


def _add_answer_pair(records: Records, corpus: Corpus, first: LabelSet, second: LabelSet) -> None:
    """Kappa on the classes alone leaves out the rows that the judges found hardest; this one has them."""
    records, classes = (
        records.under(labels=first.name, against=second.name),
        shared_classes(first, second) or (),
    )
    pair = first.codes(classes), second.codes(classes), len(classes), corpus.units
    confusion = Confusion.of(*pair)
    records.add("answer_kappa", cohens_kappa(*pair))
    for (i, j), rows in np.ndenumerate(confusion.counts):
        records.add("answers", int(rows), confusion.n, class_=arrow(classes[i], classes[j]))


def _add_accuracy(records: Records, corpus: Corpus, human: LabelSet, labels: LabelSet) -> None:
    """A class's accuracy is of the rows that people put in it; its precision, of those `labels` does."""
    records, groups = records.under(labels=human.name, against=labels.name), corpus.units
    classes = shared_classes(human, labels) or ()
    confusion = Confusion.of(human.codes(classes), labels.codes(classes), len(classes), groups)
    records.add("coverage", share(labels.covered[human.covered], groups[human.covered]))
    records.add("accuracy", confusion.rate(np.eye(len(classes), dtype=bool)))
    for code, name in enumerate(human.classes):
        hit, inside = confusion.mask(code, code), np.asarray(human.values == name)
        records.add("coverage", share(labels.covered[inside], groups[inside]), class_=name)
        records.add("accuracy", confusion.rate(hit, confusion.mask(code)), class_=name)
        records.add("precision", confusion.rate(hit, confusion.mask(predicted=code)), class_=name)
