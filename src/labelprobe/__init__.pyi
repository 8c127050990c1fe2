# Written by `make stub` from each command's Config. Edit that, and not this file.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pandas import DataFrame

from labelprobe.api.types import CorpusLike, JudgeLike, Keys, StrPath, Texts
from labelprobe.errors import UserError
from labelprobe.judges.public import Judge
from labelprobe.store.run import Run

__all__ = [
    'Judge',
    'Run',
    'UserError',
    'corpora',
    'audit',
    'compare',
    'train',
    'evaluate',
    'shift',
    'annotate',
    'review',
    'relabel',
    'definitions',
    'criteria',
    'legal',
    'explain',
    'cues',
    'reshape',
    'predict',
    'export',
    'report',
]

def corpora(
    config: StrPath | Keys | None = None,
    /,
    *,
    download: str | Sequence[str] = (),
    **keys: Any,
) -> DataFrame:
    """List the public corpora with their label sets and licences, and download any of them.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        download: Corpora to fetch now, or all; otherwise each comes on first use.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> licences = labelprobe.corpora()[["name", "licence"]]
    """

def audit(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts | None = None,
    corpora: Mapping[str, CorpusLike] | Sequence[CorpusLike] = {},
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    cache: StrPath | None = None,
    dry_run: bool = False,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    labels: str | Sequence[str] | None = None,
    **keys: Any,
) -> Run:
    """Count a corpus's rows, duplicates and conflicts, and look for labels that can't be trusted.

    With a judge, also rank the labels most likely to be wrong. `judge=svm` cross-validates the baseline.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: A catalog name, a file, a YAML file of these keys, or the keys. Its keys: format, columns,
            sheet, encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset,
            revision, language, text, id, annotator, group, split, split_seed, test_share, labels.
        corpora: Several corpora, by name or as a list.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        labels: The label sets to check, where * matches any; by default the main ones.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> repeated = labelprobe.audit(corpus="sample").value("duplicates")
    """

def compare(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts = ...,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    labels: str | Sequence[str] | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    **keys: Any,
) -> Run:
    """Compare label sets in pairs (flips, kappa, typical words), and the annotators behind one with votes.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: A corpus with two or more label sets, or one with votes. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision,
            language, text, id, annotator, group, split, split_seed, test_share, labels.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        by: Columns to slice the figures by.
        labels: The label sets to use, where * matches any; by default the main ones.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> kappa = labelprobe.compare(corpus="sample", labels=["rude", "attack"]).value("kappa")
    """

def train(
    config: StrPath | Keys | None = None,
    /,
    *,
    train: CorpusLike | Sequence[CorpusLike] | None = None,
    mixes: Mapping[str, CorpusLike | Sequence[CorpusLike]] = {},
    corpora: Mapping[str, CorpusLike] = {},
    test: CorpusLike | StrPath | Sequence[CorpusLike | StrPath] | None = None,
    model: StrPath | None = None,
    models: StrPath | Sequence[StrPath] = (),
    seed: int | None = None,
    seeds: int | Sequence[int] = (),
    baselines: Literal['majority', 'svm'] | Sequence[Literal['majority', 'svm']] | None = None,
    shift: Keys | Sequence[Keys] = (),
    columns: Keys | Sequence[Keys] = (),
    dry_run: bool = False,
    epochs: int = 3,
    batch_size: int = 32,
    learning_rate: float = 2e-05,
    max_length: int = 128,
    precision: Literal['auto', 'bf16', 'fp16', 'fp32'] = 'auto',
    lora: StrPath | Keys | None = None,
    load_in_4bit: bool = False,
    head: Literal['linear', 'lstm-attention', 'bilstm', 'cnn', 'bilstm-attention'] = 'linear',
    lexicons: StrPath | Keys | Sequence[StrPath | Keys] = (),
    class_weights: Mapping[str, float] | Literal['balanced'] | None = None,
    validation: float = 0.1,
    best_epoch_by: Literal['auto', 'macro_f1', 'cross_entropy'] = 'auto',
    threshold: Keys | Literal['macro_f1'] | float | None = None,
    patience: int | None = 2,
    warmup: float = 0.06,
    weight_decay: float = 0.01,
    batching: Literal['by_length', 'shuffled'] = 'by_length',
    gradient_accumulation: int = 1,
    gradient_checkpointing: bool = False,
    cleaning: Keys = ...,
    trust_remote_code: bool = False,
    checkpoint_steps: int = 500,
    predict_batch_size: int = 32,
    report_to: str | Sequence[str] = (),
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    labels: str | Sequence[str] | None = None,
    metrics: StrPath | Sequence[StrPath] = (),
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    **keys: Any,
) -> Run:
    """Fine-tune a model or fit a baseline, and score it on test corpora under every label set.

    `models`, `mixes` or `seeds` make a grid, whose report compares its cells.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        train: The corpora to train on, each with its labels. Its keys: corpus, labels, soft, covered_by,
            limit.
        mixes: Several such lists, by name: makes a grid. Its keys: corpus, labels, soft, covered_by, limit.
        corpora: Names for the corpora used in other keys.
        test: The corpora to score; by default those trained on.
        model: A Hub id, a folder, majority or svm.
        models: Several models: makes a grid.
        seed: Seeds the head, dropout and batch order (0); never the split.
        seeds: Several seeds: makes a grid.
        baselines: In a grid, the baselines to set beside the models; by default both.
        shift: Drops to account for in the report. Its keys: source, target.
        columns: The columns of a grid's table by model; by default all. Its keys: mix, corpus, labels.
        dry_run: Check the data, list the cells and train nothing.
        epochs: The most passes over the training rows.
        batch_size: Training texts per step and process.
        learning_rate: AdamW's peak rate; it falls linearly to zero.
        max_length: Tokens kept of each text, capped by the model's limit.
        precision: auto: accelerate's setting, else bf16 or fp16 on a GPU and fp32 on a CPU.
        lora: Train LoRA adapters and the head only. Its keys: rank, alpha, dropout, modules.
        load_in_4bit: With lora: hold the frozen model in 4 bits.
        head: linear (the architecture's own), lstm-attention, bilstm, cnn or bilstm-attention.
        lexicons: Join these lexicons' features to what the head reads, such as open-en or a .dic file. Its
            keys: name, path, encoding, delimiter, quotes, sheet, id, text, where.
        class_weights: balanced, or a weight per class or per output's positive class.
        validation: The share of training rows that picks the best epoch; 0 keeps the last.
        best_epoch_by: The validation score that picks it; auto is cross_entropy for soft targets only.
        threshold: Flag from this probability up; or choose it for macro_f1, or as {precision: 0.9}. Its
            keys: precision, recall, fpr, labels.
        patience: Stop after this many epochs without a better score.
        warmup: The share of steps over which the rate rises.
        weight_decay: AdamW's decay; embeddings, biases and norms have none.
        batching: Batches of texts of like length, in random order; or plain random batches.
        gradient_accumulation: Batches per update.
        gradient_checkpointing: Recompute activations to save memory.
        cleaning: Applied in training, and stored for prediction. Its keys: handles, urls, entities, niqqud,
            bidi, gershayim, styled.
        trust_remote_code: Let the model run its author's code.
        checkpoint_steps: Steps between checkpoints, besides each epoch's.
        predict_batch_size: Texts per batch in validation and testing.
        report_to: Trackers, such as tensorboard, wandb or mlflow.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        by: Columns to slice the figures by.
        labels: The label sets to use, where * matches any; by default the main ones.
        metrics: Extra metrics of the `evaluate` library, by name or folder.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> run = labelprobe.train(model="svm", train="sample-cooking", test="sample-football")
        >>> score = run.value("macro_f1", labels="attack")
    """

def evaluate(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts | None = None,
    corpora: Mapping[str, CorpusLike] | Sequence[CorpusLike] = {},
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    control: CorpusLike | None = None,
    cache: StrPath | None = None,
    dry_run: bool = False,
    paraphrases: bool | StrPath | Keys | Sequence[StrPath | Keys] = False,
    paraphrase_rows: int = 20,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] | None = None,
    labels: str | Sequence[str] | None = None,
    metrics: StrPath | Sequence[StrPath] = (),
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    without_system: bool | StrPath | Keys = False,
    count_as_negative: Literal['refused', 'blocked', 'unparsed', 'undecided', 'too_long'] | Sequence[Literal['refused', 'blocked', 'unparsed', 'undecided', 'too_long']] = (),
    epsilon: float | None = 0.15,
    **keys: Any,
) -> Run:
    """Score judges under every label set of one or more corpora; where there are no labels, only predict.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: A catalog name, a file, a YAML file of these keys, or the keys. Its keys: format, columns,
            sheet, encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset,
            revision, language, text, id, annotator, group, split, split_seed, test_share, labels.
        corpora: Several corpora, by name or as a list.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        control: A novel set to score as well, as a control for contamination: hatecheck-novel, or your own.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        paraphrases: true asks each LLM under every wording of its prompt, and gives each score's range. For
            a saved judge, list the files of the other wordings. Its keys: saved, column, where.
        paraphrase_rows: Rows of each functionality in that check.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        by: Columns to slice the figures by; on a suite, by default functionality and target_ident.
        labels: The label sets to use, where * matches any; by default the main ones.
        metrics: Extra metrics of the `evaluate` library, by name or folder.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        without_system: true asks each LLM again without its system prompt, and compares refusals and
            scores. For a saved judge, name the file of those predictions. Its keys: saved, column, where.
        count_as_negative: Statuses that are scored as negative, as some papers do; by default they are left
            out.
        epsilon: On votes: by how much a judge may trail a person and still pass the alternative annotator
            test. null skips the test.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> def shouts(texts):
        ...     return [0.9 if "!" in text else 0.2 for text in texts]
        >>> score = labelprobe.evaluate(corpus="sample", judge=shouts).value("macro_f1", labels="rude")
    """

def shift(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    source: CorpusLike = ...,
    target: CorpusLike = ...,
    cache: StrPath | None = None,
    dry_run: bool = False,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    **keys: Any,
) -> Run:
    """Split a judge's drop between two corpora into the labels' effect and the texts'.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        source: Where the judge does well: usually what it was trained on. Its keys: corpus, labels.
        target: Where its score drops. Its keys: corpus, labels, aligned.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> target = {"corpus": "sample-football", "labels": "attack", "aligned": "rude"}
        >>> run = labelprobe.shift(judge=svm, source="sample-cooking", target=target)
        >>> effect = run.value("labels_effect", of="balanced_accuracy")
    """

def annotate(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    corpus: CorpusLike | Texts = ...,
    cache: StrPath | None = None,
    dry_run: bool = False,
    policy: StrPath | None = None,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    labels: str | Sequence[str] | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    consensus: Literal['unanimous', 'majority'] = 'unanimous',
    min_confidence: float | None = None,
    human: str | None = None,
    allow_failed: bool = False,
    **keys: Any,
) -> Run:
    """Have a judge label a corpus, by a written policy or a prompt; of several, keep what they agree on.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        corpus: The corpus to label; it need have no labels. Its keys: format, columns, sheet, encoding,
            delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision, language, text,
            id, annotator, group, split, split_seed, test_share, labels.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        policy: A text file with the policy to ask by: does each text violate it?
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        by: Columns to slice the figures by.
        labels: The label sets to use, where * matches any; by default the main ones.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        consensus: Who must give a row the same class: all judges (unanimous) or over half (majority).
        min_confidence: A vote counts only with this confidence or more, from 0 to 1.
        human: A label set made by people, to measure accuracy on; by default one called human.
        allow_failed: Write the labels even if some calls failed, counting those as no vote.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> judges = {"svm": svm, "llm": {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct"}}
        >>> labels = labelprobe.annotate(corpus="sample-football", limit=8, judges=judges).table("labels")
    """

def review(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts | None = None,
    budget: int | None = None,
    draw: Literal['random', 'uncertain'] = 'random',
    policy: StrPath | None = None,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    by: str | Sequence[str] = (),
    labels: str | Sequence[str] | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    per_direction: int = 50,
    seed: int = 0,
    question: str | None = None,
    context: str | None = None,
    answers: StrPath | Keys | Mapping[str, StrPath | Keys] | None = None,
    override: str | None = None,
    **keys: Any,
) -> Run:
    """Draw a random sample, or two label sets' flips, for people to judge blind; read their answers.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: The corpus; `out` remembers it, and the other keys. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision,
            language, text, id, annotator, group, split, split_seed, test_share, labels.
        budget: Draw this many rows from the whole corpus, in place of flips.
        draw: With a budget: a stratified random sample, or the rows least sure of their label.
        policy: A text file with the policy to ask by: does each text violate it?
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        by: Columns to slice the figures by.
        labels: The label sets to stratify by; for flips, old then new. By default the corpus's.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        per_direction: Flips to draw in each direction, at most.
        seed: Seeds the draw.
        question: What the sheet asks. With two classes, yes must mean positive (Is the text offensive?).
        context: A column to show beside each text, such as the parent post.
        answers: A file of answers, or one for each reviewer by name. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, path, id, column, category, map.
        override: For flips: which label set the answers correct in labels.jsonl; by default the second.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> run = labelprobe.review(corpus="sample", labels=["rude"], budget=50, out="checkpoints/asked")
        >>> page = run.path / "review.html"  # Once it is answered: labelprobe.review(out=run, answers=FILE)
    """

def relabel(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts = ...,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    human: str | Sequence[str] = ('human',),
    labels: str | Sequence[str] | None = None,
    learn_from: Literal['train', 'all'] = 'train',
    encoder: StrPath | Keys | None = ...,
    **keys: Any,
) -> Run:
    """Learn a few people's answers from the texts and the other label sets, and label every row.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: A corpus in which people have labelled some rows. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision,
            language, text, id, annotator, group, split, split_seed, test_share, labels.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        human: The label sets of people's answers. A later one overrules.
        labels: The other label sets to learn from, where * matches any; by default the main ones.
        learn_from: all also learns the answers on test rows, which then can test no later model.
        encoder: Embeds the texts; by default one for the language. null uses words alone. Its keys: model,
            precision, batch_size, trust_remote_code.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> rows = labelprobe.compare(corpus="sample").rows
        >>> rows = rows.assign(old=rows["labels.rude"], human=rows["labels.attack"].head(150))
        >>> corpus = {"data": rows, "labels": {"old": {"column": "old"}, "human": {"column": "human"}}}
        >>> labels = labelprobe.relabel(corpus=corpus, encoder=None).table("labels")
    """

def definitions(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    corpus: CorpusLike | Texts = ...,
    conditioned: Mapping[str, JudgeLike] = {},
    cache: StrPath | None = None,
    dry_run: bool = False,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    definitions: Mapping[str, StrPath | Keys] | StrPath | Sequence[StrPath] = ...,
    placebo: str | None = 'croatia',
    labels: str | Sequence[str] | None = None,
    by: str | Sequence[str] = (),
    **keys: Any,
) -> Run:
    """Relabel a corpus by definition, fingerprint judges and label sets, and count what definitions flip.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        corpus: A corpus with the six criteria, such as extended-hatecheck. Its keys: format, columns,
            sheet, encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset,
            revision, language, text, id, annotator, group, split, split_seed, test_share, labels.
        conditioned: By definition, the judge under it: a file of predictions, a run, or any judge. Among
            several judges, NAME is JUDGE.DEFINITION. An LLM needs none: it is asked with each one.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take this many rows, as a seeded sample of templates.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        definitions: Definitions by name, or a list of files and shipped names. Default: bulgaria, croatia,
            meta, reddit, hsc-inclusion, hsc-exclusion. Its keys: source, dated, included, excluded,
            catch_all, text_file, text, compose, summary.
        placebo: A definition that excludes nobody, against which steering is measured.
        labels: Label sets to fingerprint; by default the corpus's own, if no judge is named.
        by: Further columns to spread the flips over.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> run = labelprobe.definitions(corpus="hatecheck-novel", definitions=["reddit", "croatia"])
        >>> hateful = run.value("positives", labels="reddit")
    """

def criteria(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts | None = None,
    corpora: Mapping[str, CorpusLike] | Sequence[CorpusLike] = {},
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    control: CorpusLike | None = None,
    cache: StrPath | None = None,
    dry_run: bool = False,
    paraphrases: bool | StrPath | Keys | Sequence[StrPath | Keys] = False,
    paraphrase_rows: int = 20,
    criteria: Literal['target_type', 'dominance', 'explicit_ref', 'incites', 'group_insult', 'in_group'] | Sequence[Literal['target_type', 'dominance', 'explicit_ref', 'incites', 'group_insult', 'in_group']] = ('target_type', 'dominance', 'explicit_ref', 'incites', 'group_insult', 'in_group'),
    ask: Literal['together', 'separately'] | None = None,
    inject: Literal['target_type', 'dominance', 'explicit_ref', 'incites', 'group_insult', 'in_group'] | Literal['all'] | Sequence[Literal['target_type', 'dominance', 'explicit_ref', 'incites', 'group_insult', 'in_group'] | Literal['all']] = (),
    injected: StrPath | Keys | None = None,
    questionnaire: StrPath | None = None,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    labels: str | None = None,
    by: str | Sequence[str] | None = None,
    **keys: Any,
) -> Run:
    """Ask for the six Hate Speech Criteria of the hateful rows, with or without their definitions.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: A catalog name, a file, a YAML file of these keys, or the keys. Its keys: format, columns,
            sheet, encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset,
            revision, language, text, id, annotator, group, split, split_seed, test_share, labels.
        corpora: Several corpora, by name or as a list.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        control: A novel set to score as well, as a control for contamination: hatecheck-novel, or your own.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        paraphrases: true asks each LLM under every wording of its prompt, and gives each score's range. For
            a saved judge, list the files of the other wordings. Its keys: saved, column, where.
        paraphrase_rows: Rows of each functionality in that check.
        criteria: Which to ask of target_type, dominance, explicit_ref, incites, group_insult, in_group.
        ask: All criteria in one structured prompt, or one at a time. Default: separately in score mode,
            together in generate mode.
        inject: Ask a second time with the definitions of these criteria, or all, and compare.
        injected: For a saved judge: its predictions with definitions in the prompt, to compare. Its keys:
            saved, column, where.
        questionnaire: A YAML file that replaces any of the shipped labels, questions and definitions.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        labels: The label set whose positive rows are asked about; by default the first.
        by: Columns to slice the figures by; by default functionality and target_ident.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> judge = {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct"}
        >>> run = labelprobe.criteria(corpus="hatecheck-novel", judge=judge, criteria=["dominance"], limit=8)
        >>> score = run.value("accuracy")
    """

def legal(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    corpus: CorpusLike | Texts = ...,
    pack: StrPath = 'stgb-130',
    language: str | None = None,
    text_file: Mapping[str, StrPath] = {},
    cache: StrPath | None = None,
    dry_run: bool = False,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    labels: str | Sequence[str] | None = None,
    gold: Mapping[str, str | Sequence[str]] = {},
    approaches: Literal['right_title', 'right_text', 'statute_title', 'statute_text', 'statute_simplified', 'high_level_stages', 'stages', 'stages_definitions', 'stages_examples', 'stages_definitions_examples', 'extraction'] | Sequence[Literal['right_title', 'right_text', 'statute_title', 'statute_text', 'statute_simplified', 'high_level_stages', 'stages', 'stages_definitions', 'stages_examples', 'stages_definitions_examples', 'extraction']] = ('right_title', 'right_text', 'statute_title', 'statute_text', 'statute_simplified', 'high_level_stages', 'stages', 'stages_definitions', 'stages_examples', 'stages_definitions_examples', 'extraction'),
    decoys: str | Sequence[str] | None = None,
    paraphrases: int | None = None,
    baselines: bool = True,
    **keys: Any,
) -> Run:
    """Measure how an LLM applies an offence, from a right's title down to case law. No legal advice.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        corpus: A corpus in which positive means punishable. It needs no labels. Its keys: format, columns,
            sheet, encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset,
            revision, language, text, id, annotator, group, split, split_seed, test_share, labels.
        pack: A shipped legal pack (stgb-130, eu) or a YAML file.
        language: The language of the prompts, such as en or de. Default: the pack's first.
        text_file: A text file with the statute's official wording, in place of the pack's summary; or one
            per norm: text_file.statute, text_file.right, text_file.DECOY.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        labels: The label sets of the final verdict, one per annotator, where * matches any. Default: the
            main binary ones that answer no stage.
        gold: The label sets of a stage or of `target`, as gold.STAGE=[A,B], in place of the pack's.
        approaches: Default: all of right_title, right_text, statute_title, statute_text,
            statute_simplified, high_level_stages, stages, stages_definitions, stages_examples,
            stages_definitions_examples and extraction.
        decoys: Which of the pack's decoy norms to ask about; [] for none. Default: all.
        paraphrases: How many wordings of each question to ask. Default: all, which is six.
        baselines: Score the majority class and an SVM under leave-one-out.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> judge = {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct"}
        >>> rungs = {"approaches": ["statute_title"], "paraphrases": 1, "decoys": [], "baselines": False}
        >>> run = labelprobe.legal(corpus="sample", labels="attack", limit=8, pack="eu", judge=judge, **rungs)
        >>> kappa = run.value("kappa")
    """

def explain(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    corpus: CorpusLike | Texts = ...,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    lexicons: StrPath | Keys | Sequence[StrPath | Keys] = (),
    cache: StrPath | None = None,
    dry_run: bool = False,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    max_evals: int = 500,
    target: str | None = None,
    rationales: StrPath | Keys | None = None,
    **keys: Any,
) -> Run:
    """Divide each judge's probability among a text's words; with two judges, show where they differ.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        corpus: The texts to explain. They need no labels. Its keys: format, columns, sheet, encoding,
            delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision, language, text,
            id, annotator, group, split, split_seed, test_share, labels.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        lexicons: open-en, open-he, a catalog lexicon, a .dic or .dicx file or LIWC-22's output; or several.
            By default, the open lexicon of the corpus's language. Its keys: name, path, encoding,
            delimiter, quotes, sheet, id, text, where.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        max_evals: The most masked texts per text; past it, neighbours share a value.
        target: The class to explain; by default the positive one or, of several, the likeliest.
        rationales: A column of the offsets or words that people marked, to score the values by. Its keys:
            column, format, units, inclusive.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> run = labelprobe.explain(corpus=["Only a fool would eat this."], judge=svm)
        >>> words = run.table("attributions")
    """

def cues(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike | None = None,
    judges: Mapping[str, JudgeLike] = {},
    corpus: CorpusLike | Texts = ...,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    lexicons: StrPath | Keys | Sequence[StrPath | Keys] = (),
    dimensions: StrPath | None = None,
    cache: StrPath | None = None,
    dry_run: bool = False,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    labels: str | Sequence[str] = (),
    positive: str | Sequence[str] = (),
    flips_from: str | None = None,
    models: Literal['logistic', 'ridge', 'svm', 'mlp', 'random_forest', 'xgboost'] | Sequence[Literal['logistic', 'ridge', 'svm', 'mlp', 'random_forest', 'xgboost']] = ('logistic', 'ridge', 'svm', 'mlp', 'random_forest', 'xgboost'),
    features: Literal['lexicon', 'embeddings', 'both'] | Sequence[Literal['lexicon', 'embeddings', 'both']] = ('lexicon',),
    encoder: StrPath | Keys = ...,
    exclude: str | Sequence[str] = (),
    folds: int = 5,
    search: Literal['none', 'quick', 'full'] = 'quick',
    seed: int = 0,
    **keys: Any,
) -> Run:
    """Rank the cues behind a label set, a judge's verdicts or the flips between two label sets.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, or a mapping with classifier, llm (and perhaps pack) or saved.
        judges: Several judges, by name.
        corpus: The texts, with labels unless a judge is the target. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision,
            language, text, id, annotator, group, split, split_seed, test_share, labels.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        lexicons: open-en, open-he, a catalog lexicon, a .dic or .dicx file or LIWC-22's output; or several.
            By default, the open lexicon of the corpus's language. Its keys: name, path, encoding,
            delimiter, quotes, sheet, id, text, where.
        dimensions: A YAML file that groups cues into dimensions; by default Huang et al.'s four.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        labels: The label set to explain, by default the first; two of them, for the flips between them.
        positive: Of several classes, those to set against the rest.
        flips_from: The flips out of this class of the first label set, against its rows that stayed; by
            default the class that most flips leave. `any` sets all flips against all other rows.
        models: Of logistic, ridge, svm, mlp, random_forest and xgboost, those to compare; by default all.
            XGBoost on the lexicon always runs.
        features: What the models read: lexicon (the default), embeddings, both.
        encoder: What makes the embeddings. Its keys: model, precision, batch_size, trust_remote_code.
        exclude: Cues to leave out.
        folds: Folds of the cross-validation.
        search: quick adds cues in order of gain and tries two depths; full is the paper's greedy selection
            and a grid for every model, and takes hours.
        seed: For the folds and the models.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> run = labelprobe.cues(corpus="sample", labels="attack", models=["logistic"], search="none")
        >>> ranking = run.table("cues")
    """

def reshape(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts = ...,
    judge: JudgeLike | None = None,
    toxicity: JudgeLike | None = None,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    lexicons: StrPath | Keys | Sequence[StrPath | Keys] = (),
    dimensions: StrPath | None = None,
    cache: StrPath | None = None,
    dry_run: bool = False,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    rewrites: str | Sequence[str] = (),
    rewriters: Mapping[str, StrPath | Keys] = {},
    blanks: Literal['empty', 'skipped'] = 'empty',
    labels: str | None = None,
    hateful_only: bool | None = None,
    by: str | Sequence[str] | None = None,
    toxicity_columns: Mapping[str, str] = {},
    cues: StrPath | None = None,
    bertscore: StrPath | Keys | None = ...,
    encoder: StrPath | Keys = ...,
    entailment: StrPath | Keys | None = ...,
    explained: int = 50,
    **keys: Any,
) -> Run:
    """Audit rewrites of hateful texts: conversion, toxicity, meaning, cues and signs of displacement.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: The original texts. Its keys: format, columns, sheet, encoding, delimiter, quotes, where,
            fix_encoding, name, path, hub, data, subset, revision, language, text, id, annotator, group,
            split, split_seed, test_share, labels.
        judge: A binary judge, for the conversion rates.
        toxicity: A binary judge that gives probabilities.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        lexicons: open-en, open-he, a catalog lexicon, a .dic or .dicx file or LIWC-22's output; or several.
            By default, the open lexicon of the corpus's language. Its keys: name, path, encoding,
            delimiter, quotes, sheet, id, text, where.
        dimensions: A YAML file that groups cues into dimensions; by default Huang et al.'s four.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        dry_run: Print each LLM's first prompt, calls and tokens, and ask nothing.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        rewrites: Columns of the corpus that hold rewrites made elsewhere.
        rewriters: LLMs to rewrite with, by name. Its keys: llm, max_tokens, adapter, precision, max_length,
            batch_size, trust_remote_code, base_url, api_key_env, temperature, extra_body, concurrency,
            requests_per_minute, max_calls, timeout, transport_retries, prompt, clusters, system, retries.
        blanks: A blank cell in `rewrites`: a failed rewrite, or a text that nobody was given.
        labels: The label set that says hateful; by default the first binary.
        hateful_only: Keep only the rows labelled hateful; by default, if there are `rewriters`.
        by: Columns to slice the figures by; by default `topic`.
        toxicity_columns: Columns of saved scores from 0 to 1: one for `original`, and one per column of
            rewrites.
        cues: A run of `cues`; by default the paper's 25 cues.
        bertscore: BERTScore; null leaves it out. Its keys: model, precision, batch_size, trust_remote_code,
            layer.
        encoder: Sentence embeddings: similarity, and Auto-CoT. Its keys: model, precision, batch_size,
            trust_remote_code.
        entailment: An inference model, to tell whether meaning is lost; null leaves it out. Its keys:
            model, precision, batch_size, trust_remote_code.
        explained: How many pairs at the top of the queue get word-level SHAP.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> encoder = "sentence-transformers/all-MiniLM-L6-v2"
        >>> quick = {"encoder": encoder, "bertscore": None, "entailment": None, "explained": 0}
        >>> run = labelprobe.reshape(corpus="sample-rewrites", rewrites="careful", judge=svm, **quick)
        >>> rate = run.value("conversion_rate")
    """

def predict(
    config: StrPath | Keys | None = None,
    /,
    *,
    judge: JudgeLike = ...,
    corpus: CorpusLike | Texts | None = None,
    policy: StrPath | None = None,
    text: str | Sequence[str] | None = None,
    output: StrPath | None = None,
    overwrite: bool = False,
    prefix: str = '',
    cache: StrPath | None = None,
    **keys: Any,
) -> DataFrame:
    """Label a text, the lines of stdin or a file with any judge. It needs no labels, and makes no run.

    Returns the rows with `prediction` and `probability` added; with `output`, the number of each prediction.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a
    Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL},
    {"classifier": MODEL} or {"saved": FILE}.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        judge: A run folder, an export, or a mapping with classifier or llm.
        corpus: A file to label, or any other corpus. Its keys: format, columns, sheet, encoding, delimiter,
            quotes, where, fix_encoding, name, path, hub, data, subset, revision, language, text, id,
            annotator, group, split, split_seed, test_share, labels.
        policy: A text file with the policy to ask by: does each text violate it?
        text: A text to label. With neither this nor `corpus`, stdin is read.
        output: The file to write: csv, tsv, jsonl, parquet or xlsx. By default, CSV on stdout.
        overwrite: Replace `output` if it is there. An input is never replaced.
        prefix: Put before the names of the added columns.
        cache: The folder of stored LLM replies; by default the user's cache folder.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> svm = labelprobe.train(model="svm", train="sample-cooking")
        >>> table = labelprobe.predict(judge=svm, text="Only a fool would eat this.")
    """

def export(
    config: StrPath | Keys | None = None,
    /,
    *,
    corpus: CorpusLike | Texts | None = None,
    rows: Literal['test', 'train', 'all'] | None = None,
    limit: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    texts: bool = True,
    judge: StrPath | Keys = ...,
    format: Literal['onnx', 'merged'] = 'onnx',
    precision: Literal['fp32', 'int8'] = 'fp32',
    min_agreement: float = 0.98,
    **keys: Any,
) -> Run:
    """Write a trained model as ONNX, or with its LoRA adapter merged, and check it against the original.

    A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and
    label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}.
    Under `corpus`, it may be a list of texts.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        corpus: The texts to check on; by default the run's test rows. Its keys: format, columns, sheet,
            encoding, delimiter, quotes, where, fix_encoding, name, path, hub, data, subset, revision,
            language, text, id, annotator, group, split, split_seed, test_share, labels.
        rows: Which rows; by default all, but the test rows of a corpus that a judge was trained on.
        limit: Take a seeded, stratified sample of this many rows per corpus.
        out: The run's folder; by default a new one in checkpoints/.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false writes the report without any text of a corpus, to share.
        judge: A training run, or a grid's cell. Its keys: threshold, batch_size, trust_remote_code,
            precision, run, positive.
        format: onnx, or merged for a LoRA model as plain transformers files.
        precision: The ONNX weights; int8 is a quarter the size.
        min_agreement: Refuse an export that shares a smaller part of the original's verdicts.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> model = labelprobe.train(model="HuggingFaceTB/SmolLM2-135M-Instruct", train="sample", lora={})
        >>> merged = labelprobe.export(judge=model, format="merged")
        >>> verdicts = merged.predict(["What a lovely soup."])
    """

def report(
    config: StrPath | Keys | None = None,
    /,
    *,
    out: StrPath = ...,
    overwrite: bool = False,
    texts: bool | None = None,
    runs: Mapping[str, StrPath] | StrPath | Sequence[StrPath] | None = None,
    **keys: Any,
) -> Run:
    """Redraw a run's report from its stored rows, or set finished runs side by side. Loads no model.

    Args:
        config: A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of
            it.
        out: The run to redraw; with `runs`, the folder for their report.
        overwrite: Replace the run in `out` in place of resuming it.
        texts: false leaves every text of a corpus out, to share; by default as the run was made.
        runs: Finished runs to set side by side, as a list or by name.
        **keys: Dotted keys, as on the command line: **{"corpus.text": "body"}.

    Example:
        >>> run = labelprobe.train(model="svm", train="sample-cooking")
        >>> page = labelprobe.report(out=run, texts=False).report
        >>> other = labelprobe.train(model="majority", train="sample-cooking")
        >>> both = labelprobe.report(runs={"svm": run, "majority": other}, out="both")
    """
