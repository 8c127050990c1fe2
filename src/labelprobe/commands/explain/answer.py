"""What `explain` opens on: the first judge's weightiest words, and whether those values can be trusted."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from labelprobe.commands.explain.metrics import Explained, is_above_zero
from labelprobe.metrics.records import Record, Records, significant
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import Answer, Texts, is_defined, with_interval
from labelprobe.reporting.plots import dots
from labelprobe.reporting.sections.lexicon import meanings

_NAMED = 3
_PICTURED = 8


def explain_answer(
    records: Records, explanations: Sequence[Explained], lexicon: Mapping[str, Any] | None
) -> Answer:
    explained = next((each for each in explanations if each.rows), explanations[0])
    question = f"Which words does {explained.judge} go by?"
    if not explained.rows:
        return Answer(question, ["That can't be told, as no text could be explained."])
    records = records.under(judge=explained.judge)
    target = explained.targets[0]
    means = records.select("shap_mean", class_=target, against=None)
    categories, words = (_raising(means, kind) for kind in ("category", "word"))
    sentences = [*_weightiest(categories, words, target, len(explained.rows)), _trust(records)]
    caption = f"Kinds of words that raise the probability of {target}, per text that has them."
    named = {
        *[name for name, mean in categories.items() if significant(mean)][:_NAMED],
        *islice(categories, _PICTURED - _NAMED),
    }
    pictured = {name: mean for name, mean in categories.items() if name in named}
    picture = dots("weightiest", caption, "mean SHAP value", {"": pictured}, ("", 0))
    falls = {"top words": records.get("top_drop"), "random words": records.get("random_drop")}
    caption = "How far the probability of the verdict falls when words are deleted."
    picture = picture or dots("deleted", caption, "fall in probability", {"": falls}, ("", 0))
    items = [
        (word, f"{with_interval(mean)} on average, in {mean['n']:,} texts")
        for word, mean in list(words.items())[:_NAMED]
    ]
    texts = Texts(f"Words that raise the probability of {target}", items)
    return Answer(question, sentences, picture, texts, meanings(pictured, lexicon))


def _raising(means: Sequence[Record], kind: str) -> dict[str, Record]:
    """The words or categories with a mean above zero, by the low end of its interval.

    By the mean alone, whatever stands in three texts would come first.
    """
    found = [mean for mean in means if kind in mean["slice"] and is_defined(mean) and mean["value"] > 0]
    ranked = sorted(found, key=lambda mean: -(mean["value"] if mean["low"] is None else mean["low"]))
    return {mean["slice"][kind]: mean for mean in ranked}


def _weightiest(
    categories: dict[str, Record], words: dict[str, Record], target: str, texts: int
) -> list[str]:
    """It names categories and only counts words, which may be slurs."""
    if clear := [name for name, mean in categories.items() if significant(mean)][:_NAMED]:
        sizes = "; ".join(f"{name}, by {with_interval(categories[name], beside=0)}" for name in clear)
        sentences = [
            f"In {texts:,} texts, these kinds of words clearly raise the probability of {target}: {sizes}."
        ]
        largest = max(categories[name]["value"] for name in clear)
        larger = [
            name for name, mean in categories.items() if mean["value"] > largest and not significant(mean)
        ]
        if larger:
            sentences.append(
                f"It may weigh {joined(larger[:_NAMED])} more, but these texts are too few to tell."
            )
        return sentences
    if clear_words := sum(map(significant, words.values())):
        return [f"In {texts:,} texts, {clear_words:,} word(s) clearly raise the probability of {target}."]
    return [
        f"These {texts:,} text(s) show no word, or kind of words, that clearly raises the probability of "
        f"{target} across texts."
    ]


def _trust(records: Records) -> str:
    gain = records.get("faithfulness")
    if not is_defined(gain):
        return "The texts are too short to check these values by deleting words."
    if is_above_zero(gain):
        return (
            "The values pass a check: deleting a text's top words lowers the probability of its verdict by "
            f"{with_interval(gain)} more than deleting random ones."
        )
    return f"Deleting the top words is not shown to do more than deleting random ones: {with_interval(gain)}."
