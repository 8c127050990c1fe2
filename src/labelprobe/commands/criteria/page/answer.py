"""What `criteria` opens on: the first judge's best and worst criterion."""

from labelprobe.commands.criteria.metrics import Scoring, gold_of
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.reporting.page import Answer, as_percent, is_defined
from labelprobe.reporting.plots import counts, dots


def criteria_answer(results: Results, records: Records, scoring: Scoring) -> Answer:
    if not results.judged:
        return Answer("Do the judges recognise the parts of hate speech?", ["No row was asked about."])
    first = next((judged for judged in results.judged if gold_of(judged)), results.judged[0])
    question = f"Does {first.judge} recognise the parts of hate speech, such as its target?"
    scores, baselines, answered = {}, {}, {}
    for judged in results.judged:
        if (judged.judge, judged.variant, judged.corpus.name) == (
            first.judge,
            first.variant,
            first.corpus.name,
        ):
            task, (metric, _) = str(judged.task), scoring.metrics(judged)
            view = judged.own(records).under(labels=task)
            answered[task] = int(judged.verdicts["label"].count())
            if is_defined(score := view.get(metric)):
                scores[task] = score
                baselines[task] = view.get("majority_baseline", of=metric) or {}
    if not scores:
        sentences = [
            "These rows can't tell, as none has both an answer and a gold label.",
            f"It gave {sum(answered.values()):,} answers on {len(answered)} criteria.",
        ]
        return Answer(question, sentences, counts("answers", "Answers by criterion.", "rows", answered))

    def described(task: str) -> str:
        return (
            f"it is right on {as_percent(scores[task])} of {scores[task]['n']:,} rows, and always giving the "
            f"commonest answer on {baselines[task]['value']:.1%}."
        )

    ranked = sorted(scores, key=lambda task: baselines[task]["value"] - scores[task]["value"])
    sentences = [f"On {ranked[0]}, {described(ranked[0])}"]
    if len(ranked) > 1:
        sentences = [
            f"Of {len(ranked)} criteria, it compares best with a constant answer on {ranked[0]}: "
            f"{described(ranked[0])}",
            f"It compares worst on {ranked[-1]}: {described(ranked[-1])}",
        ]
    if all(scores[task]["low"] is None or scores[task]["low"] <= baselines[task]["value"] for task in ranked):
        sentences.append("Nowhere is it clearly more often right than a constant answer.")
    caption = f"How often each criterion is answered right, on {first.corpus.name}."
    series = {first.judge: scores, "the commonest answer": baselines}
    return Answer(question, sentences, dots("criteria", caption, "share right", series))
