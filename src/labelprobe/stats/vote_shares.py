"""The share of the votes that a class gets, with an interval for other texts and other annotators."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from labelprobe.stats.bootstrap import Codes
from labelprobe.stats.intervals import ROUNDING, Estimate, difference, estimate
from labelprobe.stats.measures import Means, joint_draws
from labelprobe.stats.votes import Votes


def vote_share(votes: Votes, code: int, rows: np.ndarray, groups: Codes) -> Estimate:
    """The share of a text's votes that one class gets, on average over the rows of a mask.

    Its interval allows for other texts and for other annotators.
    """
    measure = _share_measure(votes, code, rows, groups)
    (draws,) = joint_draws([measure])
    return estimate(draws["share"], measure.n, _annotator_spread([votes], code, measure.used, groups))


def vote_share_difference(first: Votes, second: Votes, code: int, groups: Codes) -> Estimate:
    """`vote_share` in one set of votes less that in another, on the rows that both have votes on."""
    rows = first.voted_on() & second.voted_on()
    one, other = joint_draws([_share_measure(votes, code, rows, groups) for votes in (first, second)])
    spread = _annotator_spread([first, second], code, rows, groups)
    return difference(one["share"] - other["share"], int(rows.sum()), spread)


def _share_measure(votes: Votes, code: int, rows: np.ndarray, groups: Codes) -> Means:
    shares = votes.shares()[:, code]
    return Means.of({"share": shares}, rows & ~np.isnan(shares), groups)


@dataclass(frozen=True)
class _AnnotatorSpread:
    """How much other annotators would move a figure.

    This is the two-way cluster variance of Cameron, Gelbach and Miller (2011), less the texts' part.
    """

    between_annotators: float
    by_chance: float
    """The part of that variance which annotators who are all alike would show too."""
    annotators: int

    @property
    def error(self) -> float:
        return sqrt(max(0.0, self.between_annotators - self.by_chance))

    def freedom(self, rows_error: float) -> float:
        """Satterthwaite's degrees of freedom.

        What is left after chance is as uncertain as the whole variance, even where nothing is left.
        """
        total = rows_error**2 + self.error**2
        uncertain = max(self.between_annotators, self.by_chance)
        return (self.annotators - 1) * max(1.0, (total / uncertain) ** 2)


def _annotator_spread(
    sides: Sequence[Votes], code: int, rows: np.ndarray, groups: Codes
) -> _AnnotatorSpread | None:
    """The annotators' part in the first side's share, less the second's if there is one."""
    if not rows.any() or not all(votes.are_named for votes in sides):
        return None
    table = pd.concat(
        [_ballots(votes, code, rows, sign) for sign, votes in zip((1, -1), sides, strict=False)],
        ignore_index=True,
    )
    departures = table["has_class"] - _share_among_others(table)
    side_means = (table["weight"] * departures).groupby(table["sign"]).transform("sum")
    influence = table["sign"] * table["weight"] * (departures - side_means)
    # Each side's mean is fitted to its own annotators, so they lie closer to it than others would.
    people = table.groupby("sign")["annotator"].transform("nunique")
    corrected = (influence * np.sqrt(people / (people - 1))).where(people > 1, 0.0)
    by_annotator = corrected.groupby(table["annotator"]).sum()
    by_cell = influence.groupby([table["annotator"], groups[table["row"]]]).sum()
    if (people == 1).all() or by_cell.abs().max() < ROUNDING:
        return None
    return _AnnotatorSpread(float((by_annotator**2).sum()), float((by_cell**2).sum()), len(by_annotator))


def _ballots(all_votes: Votes, code: int, rows: np.ndarray, sign: int) -> pd.DataFrame:
    """A line for each vote on the rows of a mask, with its weight in the mean share."""
    votes = all_votes.only(rows[all_votes.rows])
    return pd.DataFrame(
        {
            "sign": sign,
            "row": votes.rows,
            "annotator": np.array(votes.names)[votes.annotators],
            "has_class": (votes.codes == code).astype(float),
            "weight": 1 / (votes.counts().sum(axis=1)[votes.rows] * rows.sum()),
        }
    )


def _share_among_others(table: pd.DataFrame) -> pd.Series:
    """For each vote, the class's share of other people's votes on its row, or of all votes if it has none.

    A vote's departure from this shows its annotator's strictness, whichever texts they were given.
    """
    on_row = table.groupby("row")["has_class"]
    own = table.groupby(["row", "annotator"])["has_class"]
    others = on_row.transform("size") - own.transform("size")
    shares = (on_row.transform("sum") - own.transform("sum")) / others
    return shares.where(others > 0, table["has_class"].mean())
