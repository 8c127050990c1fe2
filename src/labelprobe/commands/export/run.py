"""`export`: write a trained model in a form to ship, and keep it only if it follows the original."""

from pathlib import Path

from labelprobe.commands.export.config import Config
from labelprobe.commands.export.metrics import EXPORT, ORIGINAL, faults
from labelprobe.commands.export.page import present
from labelprobe.corpus.storage import stored_corpora
from labelprobe.errors import InterruptedRunError, UserError
from labelprobe.judges.base import Judge
from labelprobe.judges.building import only_model
from labelprobe.judges.classifier import trained_judge
from labelprobe.metrics.records import Records
from labelprobe.metrics.results import Results
from labelprobe.models.trained import TrainedModel
from labelprobe.runner.asking import ask
from labelprobe.runner.assignments import assign, fingerprints
from labelprobe.runner.judge_keys import default_rows
from labelprobe.runner.rows import Selection, choose, hashes, open_corpus, store_rows
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.runner.writer import RunWriter
from labelprobe.store.run import Run
from labelprobe.terminal import say, show_wrapped

_NOT_EXPORTED = {
    "svm": "is a scikit-learn baseline, which needs no torch as it is. Serve it with `predict`",
    "majority": "is the majority baseline, which reads no text",
    "headed": "has one of labelprobe's own heads. Train with head=linear and no lexicons to export",
    "onnx": "is an export already. Name the training run that it came from",
}
_TEXTS_FOR_TOKENIZER = 500


def run(settings: Config) -> Run:
    """Write the export, ask it and the original about the same rows, and remove it if it is poor."""
    source, original = only_model(settings.judge, "judge")
    _check_kind(source, settings)
    selections = _rows_to_check(settings, source, original)
    corpora = [selection.corpus for selection in selections]
    data = hashes(corpora) | fingerprints(assign({ORIGINAL: original}, corpora))
    with open_run(RunRequest("export", settings, data, [settings.judge.run])) as writer:
        store_rows(writer, selections)
        keys = settings.model_dump(include={"format", "precision", "min_agreement"})
        writer.update(export={"source": source.resolve().name, **keys})
        accounts = next(iter(Run(source).info.get("promises", {}).values()), None)
        if accounts and settings.judge.threshold is None:
            writer.update(promises={ORIGINAL: accounts, EXPORT: accounts})
        if not writer.once(lambda: (writer.path / "model").is_dir()):
            texts = corpora[0].rows["text"].head(_TEXTS_FOR_TOKENIZER).tolist()
            _write_model(writer, source, settings, texts)
        export = trained_judge(
            writer.path / "model", "export", **settings.judge.model_dump(exclude={"run", "threshold"})
        )
        ask(writer, assign({ORIGINAL: original, EXPORT: export}, corpora))
        found = writer.read(_faults_of)
        if found:
            writer.remove(*(name for name in writer.info["manifest"] if name.startswith("model/")))
        exported = finish(writer, present, complete=not found)
        if found:
            advice = "Try precision=fp32" if settings.precision == "int8" else "Keep to the original"
            raise InterruptedRunError(f"No model was kept, as {found[0]}. {advice}, or lower min_agreement.")
    show_wrapped(f"Model: {exported.path / 'model'}. Other commands take it as judge={exported.path}")
    return exported


def _check_kind(source: Path, settings: Config) -> None:
    kind = TrainedModel.read(source / "model")[0].kind
    if kind in _NOT_EXPORTED:
        raise UserError(f"judge: {source} {_NOT_EXPORTED[kind]}.")
    if settings.format == "merged" and kind != "lora":
        raise UserError(
            f"judge: {source} has no adapter to merge. {source / 'model'} loads in transformers as it is."
        )


def _rows_to_check(settings: Config, source: Path, original: Judge) -> list[Selection]:
    if settings.corpus:
        corpus = open_corpus(settings.corpus)
        return [choose(corpus, settings.rows or default_rows([original], corpus), settings.limit)]
    stored = Run(source)
    selections = []
    for name, corpus in stored_corpora(stored).items():
        chosen = choose(corpus, "all", settings.limit, list(corpus.columns), ["*"])
        about = stored.info["corpora"][name]
        selections.append(Selection(chosen.corpus, about["rows"], about["available"], chosen.by))
    return selections


def _write_model(writer: RunWriter, source: Path, settings: Config, texts: list[str]) -> None:
    from labelprobe.commands.export.writing import write_export

    def fill(scratch: Path) -> None:
        (scratch / "model").mkdir()
        write_export(source / "model", scratch / "model", settings, texts)

    say(f"Exporting {source} as {settings.format}, {settings.precision}")
    writer.remove("verdicts.jsonl")  # Any are of an export that is gone.
    writer.write(fill, "model")


def _faults_of(stored: Run) -> list[str]:
    results = Results.of(stored)
    records = Records()
    present(results, records)
    return list(faults(results, records))
