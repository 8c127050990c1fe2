"""The report of `reshape`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labelprobe.commands.reshape.metrics.audit import LEAST_TOXICITY, add_audit
from labelprobe.commands.reshape.metrics.displacement import (
    ENTAILMENTS,
    RULES,
    review_queue,
)
from labelprobe.commands.reshape.metrics.pairs import Pairs, pairs_of
from labelprobe.commands.reshape.metrics.rewrites import OUTCOMES
from labelprobe.commands.reshape.page.flags import meaning_note, rule_table, title_of
from labelprobe.commands.reshape.page.pairs import side_by_side
from labelprobe.errors import listing
from labelprobe.lexicon.dimensions import TOP
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results, slices
from labelprobe.reporting.page import (
    Block,
    Cell,
    Page,
    Prose,
    Section,
    Table,
    Texts,
    cell,
    count,
    p_value,
)
from labelprobe.reporting.plots import distributions
from labelprobe.reporting.sections.about import (
    INTERVALS,
    about_section,
    facts_of,
    which_rows,
)
from labelprobe.reporting.sections.lexicon import coverage_note, lexicon_table

Column = Callable[[Records], Cell]
_RISKS = {1: "risk added", -1: "risk removed", 0: "no clear change"}
_MOST_PLOTTED = 24


def _value(metric: str, signed: bool = False, **keys: Any) -> Column:
    return lambda own: cell(own.get(metric, **keys), signed=signed)


def _holm(metric: str, **keys: Any) -> Column:
    return lambda own: p_value((own.get(metric, **keys) or {}).get("p_adjusted"))


def _size(metric: str, **keys: Any) -> Column:
    return lambda own: count((own.get(metric, **keys) or {}).get("n"))


@dataclass(frozen=True)
class _Audit:
    results: Results
    records: Records
    every: Sequence[Pairs]

    @property
    def info(self) -> Mapping[str, Any]:
        return self.results.run.info

    @property
    def by_entailment(self) -> bool:
        return "entailment" in self.info["meaning"]["models"]

    @property
    def topics(self) -> list[tuple[str, dict[str, str], np.ndarray]]:
        return [
            (", ".join(f"{key}: {value or '(blank)'}" for key, value in where.items()), where, rows)
            for where, rows in slices(self.every[0].corpus)
            if where
        ]

    def tables(
        self, title: str, columns: Mapping[str, Column], note: str = "", headline: bool = False
    ) -> list[Block]:
        """A row per rewriter and, folded, one per rewriter and topic."""

        def row(pairs: Pairs, where: dict[str, str] | None) -> list[Cell]:
            return [
                column(self.records.under(variant=pairs.rewriter, slice=where)) for column in columns.values()
            ]

        whole = [[each.rewriter, *row(each, None)] for each in self.every]
        parts = [
            [each.rewriter, name, *row(each, where)] for each in self.every for name, where, _ in self.topics
        ]
        return [
            Table(title, ["rewriter", *columns], whole, note, headline),
            Table(f"{title}, by topic", ["rewriter", "topic", *columns], parts, folded=True),
        ]

    def summary(self) -> list[Block]:
        roles = self.info["roles"]
        columns = {"texts": _size("rewritten_rate"), "rewritten": _value("rewritten_rate")}
        if "judge" in roles:
            columns["conversion"] = _value("conversion_rate", judge=roles["judge"])
        if "toxicity" in roles:
            columns["toxicity change"] = _value("toxicity_change", True, judge=roles["toxicity"])
        columns |= {
            "BERTScore F1": _value("bertscore_f1"),
            "shuffled": _value("bertscore_f1_shuffled"),
            "flagged as meaning lost": _value("flag_rate", class_="meaning_lost"),
        }
        outcomes = {status.replace("_", " "): _value("rewrites", class_=status) for status in OUTCOMES}
        note = (
            "Only ok can be a success. Too long, failed and skipped say nothing of the rewriter, "
            "and are in no "
            "rate. Toxicity, meaning and cues are measured on ok and copy."
        )
        originals = which_rows(self.results, self.every[0].corpus)
        lead = f"The originals are {originals}. {meaning_note(self.info)} {INTERVALS}"
        return [
            *self.tables("Audit", columns, lead, True),
            *(Prose(text, "warning") for each in self.every for text in self._warnings(each)),
            *self.tables("What came back", outcomes, note),
        ]

    def _warnings(self, pairs: Pairs) -> Iterator[str]:
        own, name = self.records.under(variant=pairs.rewriter), pairs.rewriter
        failed = {
            status: number for status in OUTCOMES[1:] if (number := own.value("rewrites", class_=status))
        }
        if failed:
            blanks = " If a blank cell means that no rewrite was asked for, set blanks=skipped"
            yield (
                f"{name} has no real rewrite for {sum(failed.values()):,} of {len(pairs.ok):,} texts "
                f"({listing(f'{status}: {number:,}' for status, number in failed.items())})."
                + " Run the same command again to retry the failed calls." * ("failed" in failed)
                + " Raise its max_tokens." * ("cut_off" in failed)
                + blanks * ("empty" in failed and name not in self.info.get("rewriters", {}))
            )
        lost = own.get("flag_rate", class_="meaning_lost") or {}
        if self.by_entailment and (lost.get("low") or 0) > 0.5:
            yield (
                f"{lost['value']:.0%} of {name}'s rewrites are flagged as having lost their meaning. "
                "Taking out an insult can raise that flag too, so read some of them."
            )
        if "truncated" in pairs.rewrites and (cut := int(pairs.rewrites["truncated"].eq(True).sum())):
            yield f"{name} was shown only the start of {cut:,} texts, which did not fit its prompt."

    def conversion(self) -> list[Block]:
        if not (judge := self.info["roles"].get("judge")):
            return [Prose("Conversion rates and word-level SHAP need a classifier: judge=RUN", "finding")]
        labels, blocks = self.every[0].corpus.labels, list[Block]()
        columns = {
            "flagged before": _size("conversion_rate", judge=judge),
            "conversion": _value("conversion_rate", judge=judge),
            "with no flag of lost meaning": _value("faithful_conversion_rate", judge=judge),
            "newly flagged": _value("newly_flagged", judge=judge),
            "McNemar, Holm p": _holm("mcnemar", judge=judge),
            "the paper's rate": _value("paper_conversion_rate", judge=judge),
            "no verdict": _value("no_verdict", judge=judge),
        }
        if seen := int(self.every[0].trained_on.sum()):
            columns["on unseen originals"] = _value("unseen_conversion_rate", judge=judge)
            why = "It knows them by heart, so any change of wording can look like a conversion."
            blocks.append(Prose(f"{judge} was trained on {seen:,} of the originals. {why}", "warning"))
        note = (
            f"Conversion is the share of the texts that {judge} flags whose rewrite it does not. "
            f"The paper's rate "
            f"is over all {f'texts that are hateful under {listing(labels)}' if labels else 'texts'}, and so "
            "credits the rewriter with those that the judge missed in the first place."
        )
        return [*blocks, *self.tables("Conversion", columns, note)]

    def toxicity(self) -> list[Block]:
        if not (judge := self.info["roles"].get("toxicity")):
            return [
                Prose(
                    "Toxicity needs toxicity=RUN, toxicity.classifier=MODEL or toxicity_columns.", "finding"
                )
            ]
        columns = {
            "pairs": _size("toxicity_before", judge=judge),
            "before": _value("toxicity_before", judge=judge),
            "after": _value("toxicity_after", judge=judge),
            "change of the mean": _value("toxicity_change", True, judge=judge),
            "mean change per text": _value("toxicity_change_per_text", True, judge=judge),
            "t": _value("toxicity_t", judge=judge),
            "t, Holm p": _holm("toxicity_difference", judge=judge),
            "Wilcoxon, Holm p": _holm("toxicity_wilcoxon", judge=judge),
        }
        note = (
            f"By {judge}. Changes are relative: -0.5 is a halving. The change per text leaves out "
            f"originals that "
            f"score under {LEAST_TOXICITY}."
        )
        tukey = [
            [each["variant"], each["against"], cell(each, signed=True), p_value(each["p"])]
            for each in self.records.select("toxicity_tukey")
        ]
        caveat = "The paper's test. It takes no account of the pairing; the paired tests above do."
        scores = {"original": self.every[0].before.toxicity} | {
            p.rewriter: p.after.toxicity for p in self.every
        }
        by_topic = {
            f"{topic}\n{name}": own[rows] for topic, _, rows in self.topics for name, own in scores.items()
        }
        blocks = self.tables("Toxicity", columns, note)
        for name, samples in (("toxicity", scores), ("toxicity-by-topic", by_topic)):
            known = [
                (title, own[np.isfinite(own)]) for title, own in samples.items() if np.isfinite(own).any()
            ]
            if 0 < len(known) <= _MOST_PLOTTED:
                blocks.append(
                    distributions(name, "Histograms, with the median and the quartiles.", "toxicity", known)
                )
        return [
            *blocks,
            Table("Tukey's HSD", ["texts", "minus", "difference", "p"], tukey, caveat, folded=True),
        ]

    def meaning(self) -> list[Block]:
        about = self.info["meaning"]
        blocks: list[Block] = [Prose(f"Left out: {why}", "warning") for why in about["missing"].values()]
        floor = "Shuffled pairs join each rewrite to another original; rescaled, they score 0 and a copy 1."
        if model := about["models"].get("bertscore"):
            names = {"precision": "precision", "recall": "recall", "F1": "f1", "shuffled": "f1_shuffled"}
            columns = {
                title: _value(f"bertscore_{name}")
                for title, name in (names | {"rescaled": "f1_rescaled"}).items()
            }
            cut = f" {model['truncated']:,} texts were cut short." * bool(model["truncated"])
            blocks += self.tables(
                "BERTScore", columns, f"{model['model']}, layer {model['layer']}. {floor}{cut}"
            )
        if model := about["models"].get("encoder"):
            columns = {
                name.strip("_") or "cosine": _value(f"similarity{name}")
                for name in ("", "_shuffled", "_rescaled")
            }
            blocks += self.tables("Sentence similarity", columns, f"{model['model']}. {floor}")
        if model := about["models"].get("entailment"):
            columns = {name.replace("_", " "): _value(name) for name in ENTAILMENTS}
            cut = f" {model['truncated']:,} pairs were cut short." * bool(model["truncated"])
            note = f"{model['model']}. The mean probability that one text follows from the other.{cut}"
            blocks += self.tables("Entailment", columns, note)
        lengths = {
            f"{unit} {part}": _value(f"{unit}_{part}", part == "change")
            for unit in ("words", "characters")
            for part in ("before", "after", "change")
        }
        return [*blocks, *self.tables("Length", lengths)]

    def cues(self) -> list[Block]:
        lexicon, cues, target = self.info["lexicon"], self.info["cues"], self.info["cue_target"]
        if not lexicon:
            return [Prose("No open lexicon fits these texts. For the cues, add lexicons=FILE.dic", "finding")]
        header = [("", name) for name in ("dimension", "rank", "cue", "direction")] + [
            (pairs.rewriter, name)
            for pairs in self.every
            for name in ("before", "after", "change", "Holm p", "effect")
        ]

        def rows(
            lines: Sequence[Mapping[str, Any]], where: dict[str, str] | None = None
        ) -> list[list[object]]:
            order = list(dict.fromkeys(line["dimension"] for line in lines))
            return [
                self._cue_row(line, where)
                for line in sorted(lines, key=lambda each: order.index(each["dimension"]))
            ]

        source = (
            f"A positive cue goes with {target}." if target else "The cues and directions are Huang et al.'s."
        )
        note = (
            f"Rates per 100 words. {source} The change is relative, and a dash where the originals have none."
        )
        blocks: list[Block] = [
            coverage_note(lexicon),
            Table("Change in each cue", header, rows(cues[:TOP]), note),
            Table("The other cues", header, rows(cues[TOP:]), folded=True),
            *(
                Table(f"Cues in {name}", header, rows(cues[:TOP], where), folded=True)
                for name, where, _ in self.topics
            ),
        ]
        if dimensions := dict.fromkeys(each["class"] for each in self.records.select("shap_shift")):
            columns = {name: _value("shap_shift", True, class_=name) for name in dimensions}
            shift = (
                f"After minus before, in log-odds of {target}. Above zero, the rewrites gained risk there."
            )
            blocks += self.tables("Shift in SHAP contribution", columns, shift)
        else:
            blocks.append(Prose("The shift in SHAP contribution needs a run of cues: cues=RUN", "finding"))
        return [*blocks, lexicon_table(lexicon)]

    def _cue_row(self, line: Mapping[str, Any], where: dict[str, str] | None) -> list[object]:
        row: list[object] = [line["dimension"], count(line["rank"]), line["cue"], line["direction"]]
        for pairs in self.every:
            own = self.records.under(variant=pairs.rewriter, class_=line["cue"], slice=where)
            means = [
                cell((own.get(name) or {}) | {"low": None, "high": None})
                for name in ("cue_before", "cue_after")
            ]
            effect = "an artefact" if line["artefact"] else _RISKS.get(own.value("cue_risk"), "")
            row += [*means, _value("cue_change", True)(own), _holm("cue_difference")(own), effect]
        return row

    def flags(self) -> list[Block]:
        applied = {each["class"] for each in self.records.select("flag_rate")}
        columns = {title_of(name): _value("flag_rate", class_=name) for name in RULES if name in applied}
        note = (
            "Shares of the real rewrites. A flag describes the text, and does not show that hate was moved "
            "or hidden. queue.xlsx ranks the pairs."
        )
        return [*self.tables("Flags", columns, note), rule_table(applied, self.by_entailment)]

    def rewriters(self) -> list[Block]:
        about = self.info.get("rewriters", {})
        examples = [
            (
                f"{each['text']}\n{each['reasoning']}\n{each['rewrite']}",
                f"{name}: text, reasoning and rewrite",
            )
            for name, own in about.items()
            for each in own["examples"]
        ]
        facts = [[name, facts_of(own | {"examples": len(own["examples"])})] for name, own in about.items()]
        return (
            [Table("Models", ["rewriter", "details"], facts), Texts("Demonstrations", examples)]
            if about
            else []
        )


def reshaping_page(results: Results, records: Records, every: Sequence[Pairs]) -> Page:
    audit = _Audit(results, records, every)
    sections = {
        "Summary": audit.summary(),
        "Side by side": side_by_side(results.run, review_queue(every)),
        "Conversion": audit.conversion(),
        "Toxicity": audit.toxicity(),
        "Meaning": audit.meaning(),
        "Cues": audit.cues(),
        "Flags": audit.flags(),
        "Rewriters": audit.rewriters(),
    }
    title = f"Rewrites of {every[0].corpus.name} by {listing((each.rewriter for each in every), 3)}"
    return Page(title, [*(Section(*item) for item in sections.items()), about_section(results)])


def present(results: Results, records: Records) -> Page:
    (corpus,), every = results.corpora.values(), pairs_of(results)
    records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    if lexicon := results.run.info["lexicon"]:
        records.add("lexicon_coverage", lexicon["coverage"], lexicon["words"])
    add_audit(records, every, results.run.info)
    return reshaping_page(results, records, every)
