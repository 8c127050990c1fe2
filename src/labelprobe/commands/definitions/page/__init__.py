"""The report of `definitions`."""

from labelprobe.commands.definitions.metrics.fingerprint import Probe
from labelprobe.commands.definitions.metrics.flips import add_flips
from labelprobe.commands.definitions.metrics.relabelling import add_relabelling
from labelprobe.commands.definitions.metrics.steering import add_steering
from labelprobe.commands.definitions.page.answer import definitions_answer
from labelprobe.commands.definitions.page.findings import as_json
from labelprobe.commands.definitions.page.fingerprint import fingerprint_sections
from labelprobe.commands.definitions.page.flips import flip_sheet, flips_section
from labelprobe.commands.definitions.page.relabelling import relabelling_section, wording_section
from labelprobe.corpus.cells import fold
from labelprobe.errors import listing
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses
from labelprobe.prompts.definitions import Definition
from labelprobe.reporting.page import Page
from labelprobe.reporting.row_table import row_table
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.traces import chain_section

FINGERPRINT = "fingerprint.json"


def present(results: Results, records: Records) -> Page:
    """Add a run's figures to `records`, and lay out its report."""
    (corpus,) = results.corpora.values()
    info = results.run.info
    corpus_records = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    definitions = {
        name: Definition.model_validate(stored["keys"]) for name, stored in info["definitions"].items()
    }
    label_table = results.run.table("labels").set_index("id").loc[corpus.rows["id"]].reset_index()
    for name in definitions:
        add_relabelling(corpus_records, corpus, name, label_table[f"rules.{name}"])

    probe = Probe.of(corpus, list(definitions))
    by = [fold(name) for name in results.run.config.get("by", ())]
    # A config that turns the placebo off stores null, since that is not the default.
    placebo = results.run.config.get("placebo")
    fingerprints = []
    flip_sections = []
    for name in results.judges:
        plain, *variants = (judged for judged in results.judged if judged.judge == name)
        conditioned = {str(judged.variant): judged for judged in variants}
        for judged in (plain, *variants):
            judge_records = judged.own(records)
            add_statuses(judge_records, judged)
            fingerprints.append(
                probe.fingerprint(judge_records, name, judged.as_labels(), judged.variant, of_judge=True)
            )
        add_flips(records, probe.components, plain, conditioned, list(definitions), by)
        add_steering(records, probe, plain, conditioned, definitions, placebo)
        flip_sections.append(flips_section(results, records, plain, conditioned, definitions, placebo))
    for name in info["fingerprinted"]:
        label_records = corpus_records.under(labels=name, judge=None)
        fingerprints.append(probe.fingerprint(label_records, name, corpus.labels[name]))

    sections = [
        relabelling_section(results, corpus_records, corpus, definitions),
        *fingerprint_sections(probe, fingerprints),
        *flip_sections,
        wording_section(results, records, definitions),
        chain_section(results),
        about_section(results),
    ]
    sheets = {"labels": label_table, "flips": flip_sheet(results)}
    return Page(
        f"Definitions on {corpus.name}",
        definitions_answer(corpus_records, list(definitions), fingerprints),
        sections,
        {name: sheet for name, sheet in sheets.items() if len(sheet)},
        {FINGERPRINT: as_json(fingerprints)},
        rows=row_table(results),
        methods=[
            "Each definition was decomposed into the Hate Speech Criteria [@khurana2022criteria], and the "
            "rows were relabelled by it [@bunovska2026alignment]. The definitions were "
            f"{listing(definitions)}."
        ],
    )
