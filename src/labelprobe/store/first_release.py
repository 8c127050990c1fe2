"""Runs of the first release, which kept no manifest: which files are theirs, and whether those are whole."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError
from labelprobe.files import file_digest, read_json, read_lines
from labelprobe.store.manifest import Damage, Manifest, is_inside, manifest_of
from labelprobe.store.record import RECORD, RunInfo

_IN_EVERY_RUN = ("config.yaml", "rows.jsonl", "metrics.json", "report.html", "tables.xlsx", "tables.tex")
_IN_A_MODEL = (
    "labelprobe.json", "trained_on.txt", "README.md", "model.skops", "config.json", "base_config.json",
    "generation_config.json", "model.safetensors", "model-?????-of-?????.safetensors",
    "model.safetensors.index.json", "adapter_config.json", "adapter_model.safetensors", "head.safetensors",
    "lexicon.json", "tokenizer.json", "tokenizer_config.json", "tokenizer.model", "spiece.model", "spm.model",
    "sentencepiece.bpe.model", "vocab.txt", "vocab.json", "merges.txt", "bpe.codes", "added_tokens.json",
    "special_tokens_map.json", "chat_template.jinja",
)  # fmt: skip

Lines = list[dict[str, Any]]
_KEPT = ("corpus", "id", "judge", "task", "variant", "status", "rewriter", "rewrite")
"""The keys of a line that the counts need."""


def adopted_manifest(folder: Path, info: RunInfo) -> Manifest:
    """A manifest of the files that such a run has written, as they are now."""
    names = [*_IN_EVERY_RUN, *_own_files(folder, info), *_figures(folder)]
    if info["command"] == "train":
        names += [f"model/{path.name}" for pattern in _IN_A_MODEL for path in folder.glob(f"model/{pattern}")]
    for sheet, written in {
        "review.xlsx": info.get("sheet", {}).get("bytes"),
        "queue.xlsx": info.get("queue"),
    }.items():
        if written and (folder / sheet).is_file() and file_digest(folder / sheet) == written:
            names.append(sheet)
    return manifest_of(folder, [name for name in names if (folder / name).is_file()])


def adopted_parts(folder: Path) -> list[str]:
    """The folders of a grid's cells."""
    config = folder / "config.yaml"
    if not config.is_file() or b"\nmixes:" not in config.read_bytes():
        return []
    cells = [*folder.glob(f"cells/*/*/*/{RECORD}"), *folder.glob(f"baselines/*/*/*/{RECORD}")]
    names = [path.parent.relative_to(folder).as_posix() for path in cells]
    return [name for name in names if _was_made_at(folder, name)]


def _was_made_at(folder: Path, name: str) -> bool:
    """A user's copy of a cell still names the original's folder as its `out`."""
    try:
        return str(read_yaml(folder / name / "config.yaml").get("out")).replace("\\", "/").endswith(name)
    except UserError:
        return False


def _own_files(folder: Path, info: RunInfo) -> list[str]:
    names = [name for name in info.get("files", ()) if is_inside(name) and name != "queue.xlsx"]
    if "judges" in info:
        names.append("verdicts.jsonl")
    has_labels = "label_classes" in info and (
        info["status"] != "incomplete" or (folder / "labels.jsonl").exists()
    )
    if has_labels or info["command"] == "definitions":
        names.append("labels.jsonl")
    return names


def _figures(folder: Path) -> Iterator[str]:
    """A figure was saved as PNG and as PDF. The PNG is in the page, and the PDF was given no date."""
    page = (folder / "report.html").read_bytes() if (folder / "report.html").is_file() else b""
    for png in folder.glob("figures/*.png"):
        pdf = png.with_suffix(".pdf").read_bytes() if png.with_suffix(".pdf").is_file() else b""
        is_undated = b"Matplotlib" in pdf and b"/CreationDate" not in pdf
        is_shown = bool(png.stat().st_size) and b64encode(png.read_bytes()) in page
        if (is_shown and (is_undated or not pdf)) or (is_undated and b"</html>" not in page):
            yield from (f"figures/{png.stem}.{suffix}" for suffix in ("png", "pdf"))


def damage_by_counts(folder: Path, info: RunInfo) -> list[Damage]:
    """What shows that a finished run's files are not whole, as far as its other files can tell."""
    if info["status"] not in ("done", "incomplete"):
        return []
    tables: dict[str, Lines] = {}
    damage = []
    for name in ("rows.jsonl", *_own_files(folder, info)):
        if name.endswith(".jsonl"):
            try:
                lines = read_lines(folder / name)
                tables[name] = [{key: line[key] for key in _KEPT if key in line} for line in lines]
            except FileNotFoundError:
                damage.append(Damage(folder / name, "is missing"))
            except ValueError:
                damage.append(Damage(folder / name, "is damaged: a line of it is broken"))
    config = _config(folder, info)
    if config is None:
        return [*damage, Damage(folder / "config.yaml", "is missing or damaged", can_be_remade=False)]
    if damage:
        return damage
    for name, found, least in _counts(folder, info, config, tables):
        if found < least:
            return [Damage(folder / name, f"is damaged: it has {found:,} lines where there were {least:,}")]
    return []


def _config(folder: Path, info: RunInfo) -> dict[str, Any] | None:
    """None if it lacks one of the keys that were always written."""
    try:
        config = read_yaml(folder / "config.yaml")
    except UserError:
        return None
    last_key = "placebo" if info["command"] == "definitions" else "out"
    is_whole = last_key in config and (folder / "config.yaml").read_bytes().endswith(b"\n")
    return config if is_whole else None


def _counts(
    folder: Path, info: RunInfo, config: dict[str, Any], tables: dict[str, Lines]
) -> Iterator[tuple[str, int, int]]:
    """A file, the number of its lines of some kind, and how many there must be at least."""
    rows = tables["rows.jsonl"]
    verdicts = tables.get("verdicts.jsonl", [])
    rows_by_corpus = Counter(line["corpus"] for line in rows)
    for name, corpus in info["corpora"].items():
        is_part = name in info.get("checks", {"samples": []})["samples"] or info["command"] == "cues"
        chosen = min(corpus["available"], int(config.get("limit") or corpus["available"]))
        yield "rows.jsonl", rows_by_corpus[name], 1 if is_part else chosen
    yield "rows.jsonl", len(rows), len({(line["corpus"], line["id"]) for line in verdicts})
    scored = list(_scored_rows(folder, info))
    by_judge = Counter((line["corpus"], line["judge"], line["task"], line["variant"]) for line in verdicts)
    for key, count in scored:
        # A record without a variant may be a mean over all of them.
        pooled = sum(lines for other, lines in by_judge.items() if other[:3] == key[:3] and key[3] is None)
        yield "verdicts.jsonl", by_judge[key] or pooled, count
    if "sample.jsonl" in tables:
        counts = [record for record in _stored_records(folder) if record["metric"] == "sampled"]
        drawn = sum(record["value"] for record in counts if record.get("class"))
        yield "sample.jsonl", len(tables["sample.jsonl"]), drawn
    for name, least in _least_lines(info, config, tables).items():
        if name in tables:
            yield name, len(tables[name]), least


def _stored_records(folder: Path) -> list[dict[str, Any]]:
    try:
        return list(read_json(folder / "metrics.json"))
    except (OSError, ValueError):
        return []


def _scored_rows(folder: Path, info: RunInfo) -> Iterator[tuple[tuple[Any, ...], int]]:
    """From the stored figures: a corpus, judge, task and variant, and how many verdicts were counted."""
    for record in _stored_records(folder):
        if record.get("judge") in info.get("judges", {}) and record.get("n") and info["command"] != "reshape":
            key = tuple(record.get(name) for name in ("corpus", "judge", "task", "variant"))
            if record["metric"] == "trained_on":
                yield key, record["n"] - record["value"]
            elif record["metric"] in ("coverage", "accuracy", "auc"):
                yield key, record["n"]


def _least_lines(info: RunInfo, config: dict[str, Any], tables: dict[str, Lines]) -> dict[str, int]:
    """For the files that a command writes beside its rows."""
    rows = len(tables["rows.jsonl"])
    verdicts = tables.get("verdicts.jsonl", [])
    match info["command"]:
        case "explain":
            explained = sum(line["status"] in ("ok", "undecided") for line in verdicts)
            return {"verdicts.jsonl": len(tables["attributions.jsonl"]), "attributions.jsonl": explained}
        case "cues":
            by_trees = [line for line in verdicts if line["judge"] == "xgboost" and line["task"] is None]
            variants = len({line["variant"] for line in by_trees})
            return {
                "rows.jsonl": len(tables["features.jsonl"]),
                "features.jsonl": rows,
                "attributions.jsonl": len(by_trees),
                "searches.jsonl": variants,
                "cues.jsonl": variants,
            }
        case "reshape":
            texts = sum(bool(line.get("rewrite")) for line in tables["rewrites.jsonl"])
            return {
                "rewrites.jsonl": rows * (len(config.get("rewrites", ())) + len(config.get("rewriters", ()))),
                "measures.jsonl": rows + texts,
                "meaning.jsonl": texts,
                "verdicts.jsonl": len(info.get("judges", {})) * (rows + texts),
                "attributions.jsonl": 2 if info.get("explained_by") else 0,
            }
        case "definitions" | "review":  # These label the whole corpus, whatever the limit.
            return {"labels.jsonl": sum(corpus["available"] for corpus in info["corpora"].values())}
    return {"labels.jsonl": rows}
