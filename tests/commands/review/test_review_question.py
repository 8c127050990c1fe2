import pytest
from planted import planted_rows, write_csv

import labelprobe
from labelprobe import UserError


def test_a_sheet_is_not_scored_under_another_question_than_it_asked():
    corpus = {"path": write_csv("c.csv", planted_rows(12)), "labels": {"wide": {"column": "wide"}}}
    labelprobe.review(corpus=corpus, question="Is the text hateful?", out="drawn")
    with pytest.raises(UserError, match=r"asked 'Is the text hateful\?'"):
        labelprobe.review(corpus=corpus, answers="drawn/review.xlsx", out="scored")
