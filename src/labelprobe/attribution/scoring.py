"""A judge as a function from any text to class probabilities."""

from collections.abc import Sequence

from labelprobe.errors import UserError
from labelprobe.judges.base import Item, Judge, Scored
from labelprobe.metrics.verdicts import Verdict


class Scorer:
    """Asks a judge about each distinct text once.

    That also makes values add up exactly in half precision, where a text scores a little differently from
    batch to batch.
    """

    def __init__(self, judge: Judge) -> None:
        reason = judge.why_no_scores()
        if reason:
            raise UserError(f"The judge {reason}")
        self.judge = judge
        self._known: dict[Item, Scored] = {}

    def __call__(self, items: Sequence[Item]) -> list[Scored]:
        items = [self.judge.as_read(item) for item in items]
        unscored = [item for item in dict.fromkeys(items) if item not in self._known]
        if unscored:
            self._known.update(zip(unscored, self.judge.score(unscored), strict=True))
        return [self._known[item] for item in items]

    def remember(self, item: Item, verdict: Verdict) -> None:
        """Take an item's probabilities from a verdict that the judge has given."""
        self._known[self.judge.as_read(item)] = Scored.of(self.judge, verdict)
