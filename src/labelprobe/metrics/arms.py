"""A grid's arms, each one model on one mix, as columns of means over their seeds."""

from collections.abc import Iterator, Sequence

from labelprobe.corpus.types import Corpus
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Judged, Results
from labelprobe.metrics.scores import predictions, scorable
from labelprobe.metrics.shift import distinct_fits
from labelprobe.metrics.side_by_side import Column, standard_deviation


def fits_by_output(results: Results, corpus: Corpus) -> Iterator[tuple[str, Sequence[Judged]]]:
    """Each arm with its distinct fits, once for each of its outputs."""
    for arm, cells in results.arms(corpus.name).items():
        for task in dict.fromkeys(cell.task for cell in cells):
            yield arm, distinct_fits(results, [cell for cell in cells if cell.task == task])


def add_means(records: Records, results: Results, corpus: Corpus) -> list[Column]:
    """Record the mean and spread over seeds of each arm under each label set, and return those columns."""
    columns = []
    for arm, seeds in fits_by_output(results, corpus):
        for labels in scorable(seeds[0]):
            arm_records = seeds[0].own(records).under(judge=arm, labels=labels.name)
            fits = [predictions(seed, labels) for seed in seeds]
            column = Column(arm, labels.name, arm_records, fits, seeds[0].is_output, is_drawn=labels.is_drawn)
            for score, mean in column.scores_on(column.rows).items():
                values = [seed.own(records).value(score, labels=labels.name) for seed in seeds]
                arm_records.add(score, mean)
                arm_records.add("sd", standard_deviation(values), len(seeds), of=score)
            columns.append(column)
    return columns
