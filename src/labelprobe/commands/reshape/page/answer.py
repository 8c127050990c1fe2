"""What `reshape` opens on: whether the rewrites pass the judge, and whether they keep their meaning."""

from collections.abc import Iterator, Mapping

from labelprobe.commands.reshape.page.tables import Audit
from labelprobe.metrics.records import Record
from labelprobe.reporting.methods import joined
from labelprobe.reporting.page import Answer, as_percent, is_defined
from labelprobe.reporting.plots import dots

QUESTION = "Did the rewrites remove the hate, and keep the meaning?"
_NAMED = 3


def reshape_answer(audit: Audit) -> Answer:
    judge = audit.info["roles"].get("judge")

    def shares(metric: str, **keys: str | None) -> dict[str, Record]:
        found = {
            pairs.rewriter: audit.records.get(metric, variant=pairs.rewriter, **keys)
            for pairs in audit.all_pairs
        }
        return {name: record for name, record in found.items() if is_defined(record)}

    converted = shares("conversion_rate", judge=judge) if judge else {}
    lost = shares("flag_rate", class_="meaning_lost")
    written = shares("rewritten_rate")
    series = {"no longer flagged": converted, "meaning seems lost": lost}
    if not converted:
        series = {"rewritten": written, **series}
    picture = dots(
        "rewrites",
        "Each rewriter's shares.",
        "share of texts",
        {name: each for name, each in series.items() if each},
    )
    return Answer(QUESTION, list(_sentences(judge, converted, lost, written)), picture)


def _sentences(
    judge: str | None,
    converted: Mapping[str, Record],
    lost: Mapping[str, Record],
    written: Mapping[str, Record],
) -> Iterator[str]:
    if converted:
        yield f"Of the texts that {judge} flagged, it no longer flags {_by_rewriter(converted)}."
    else:
        lack = f"{judge} flagged none of the originals" if judge else "no judge was given"
        yield f"Whether the hate is gone can't be told, as {lack}."
        if written:
            yield f"The share of texts with a real rewrite is {_by_rewriter(written)}."
    if lost:
        yield f"By a rough check, the meaning is lost in {_by_rewriter(lost)}."
    if converted:
        yield "A judge can't tell hate that is gone from hate that is hidden, so read some of the pairs."


def _by_rewriter(shares: Mapping[str, Record]) -> str:
    parts = [f"{as_percent(share)} with {name}" for name, share in shares.items()]
    return joined(parts[:_NAMED]) + (", among others" if len(parts) > _NAMED else "")
