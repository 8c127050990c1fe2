"""The report of `definitions`."""

from labelprobe.commands.definitions.metrics.fingerprint import Probe
from labelprobe.commands.definitions.metrics.flips import add_flips
from labelprobe.commands.definitions.metrics.relabelling import (
    add_relabelling,
)
from labelprobe.commands.definitions.metrics.steering import (
    add_steering,
)
from labelprobe.commands.definitions.page.fingerprint import (
    as_json,
    fingerprint_sections,
)
from labelprobe.commands.definitions.page.relabelling import (
    flip_sheet,
    flips_section,
    relabelling_section,
    wording_section,
)
from labelprobe.corpus.cells import fold
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.metrics.scores import add_statuses
from labelprobe.prompts.definitions import Definition
from labelprobe.reporting.page import Page
from labelprobe.reporting.sections.about import about_section
from labelprobe.reporting.sections.traces import chain_section

FINGERPRINT = "fingerprint.json"


def present(results: Results, records: Records) -> Page:
    (corpus,), info, config = results.corpora.values(), results.run.info, results.run.config
    here = records.under(corpus=corpus.name, rows=results.rows_of(corpus.name))
    chosen = {name: Definition.model_validate(about["keys"]) for name, about in info["definitions"].items()}
    decided = results.run.table("labels").set_index("id").loc[corpus.rows["id"]].reset_index()
    for name in chosen:
        add_relabelling(here, corpus, name, decided[f"rules.{name}"])
    probe, by = Probe.of(corpus, list(chosen)), [fold(name) for name in config.get("by", ())]
    # A config that turns the placebo off stores null, since that is not the default.
    placebo = config.get("placebo")
    prints, flips = [], []
    for name in results.judges:
        own, *others = (each for each in results.judged if each.judge == name)
        given = {str(each.variant): each for each in others}
        for each in (own, *others):
            add_statuses(each.own(records), each)
            prints.append(probe.fingerprint(each.own(records), name, each.as_labels(), each.variant, True))
        add_flips(records, probe.components, own, given, list(chosen), by)
        add_steering(records, probe, own, given, chosen, placebo)
        flips.append(flips_section(results, records, own, given, chosen, placebo))
    for name in info["fingerprinted"]:
        prints.append(probe.fingerprint(here.under(labels=name, judge=None), name, corpus.labels[name]))
    sections = [
        relabelling_section(results, here, corpus, chosen),
        *fingerprint_sections(probe, prints),
        *flips,
        wording_section(results, records, chosen),
        chain_section(results),
        about_section(results),
    ]
    sheets = {"labels": decided, "flips": flip_sheet(results)}
    return Page(
        f"Definitions on {corpus.name}",
        sections,
        {name: each for name, each in sheets.items() if len(each)},
        {FINGERPRINT: as_json(prints)},
    )
