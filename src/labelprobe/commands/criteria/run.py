"""`criteria`: ask how hateful texts are hateful, by the six Hate Speech Criteria."""

from collections.abc import Mapping

from labelprobe.commands.criteria.config import Config
from labelprobe.commands.criteria.gold import hateful_rows
from labelprobe.commands.criteria.page import present
from labelprobe.corpus.suites import OF_THE_TARGET
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, listing
from labelprobe.judges.base import Judge
from labelprobe.judges.criteria.judge import CriteriaJudge, CriteriaQuestions
from labelprobe.judges.spec import title_of
from labelprobe.metrics.variants import INJECTED
from labelprobe.prompts.criteria import load_questionnaire
from labelprobe.runner.assignments import Assignment, fingerprints, print_plans
from labelprobe.runner.checks import Work, add_paraphrases, pool_of, with_other_predictions
from labelprobe.runner.control import in_suite_schema, open_control
from labelprobe.runner.rows import Selection, check_names, choose, hashes
from labelprobe.runner.running import RunRequest, finish, open_run
from labelprobe.store.run import Run


def run(settings: Config) -> Run:
    """Ask each judge for the criteria of the hateful rows, and report its answers against the gold."""
    if not settings.specs:
        raise UserError("Name a judge: judge.llm=MODEL or judge.saved=FILE")
    unasked = [name for name in settings.inject if name not in (*settings.asked, "all")]
    if unasked:
        raise UserError(f"inject: {listing(unasked)} is not among the criteria that are asked.")
    questionnaire = load_questionnaire(settings.questionnaire)
    corpora = _load_corpora(settings)
    check_names(corpora, settings.by or ())
    control = open_control(settings.control, corpora) if settings.control else None
    all_corpora = [*corpora, control] if control else corpora
    questions = CriteriaQuestions(questionnaire, settings.asked, settings.ask, all_corpora, settings.cache)
    judges = {
        name or title_of(spec): CriteriaJudge(spec, key, questions)
        for spec, key, name in settings.keyed_specs()
    }
    work = _plan(settings, questions, judges, corpora, control)
    work.check_ids(all_corpora)
    if settings.dry_run:
        print_plans(work.assignments)
        return Run(settings.folder("criteria"))
    data = hashes([selection.corpus for selection in work.selections], [*work.slices, *settings.columns])
    inputs = list(settings.inputs)
    if settings.questionnaire:
        inputs.append(settings.questionnaire)
    with open_run(RunRequest("criteria", settings, data | fingerprints(work.assignments), inputs)) as writer:
        criteria = questions.criteria
        writer.update(
            criteria={
                "multiple": [name for name, criterion in criteria.items() if criterion.multiple],
                "injected": settings.with_definitions,
                "together": [name for name, judge in judges.items() if judge.asks_together],
            }
        )
        work.do(writer, {"classes_by_task": {name: criterion.labels for name, criterion in criteria.items()}})
        return finish(writer, present)


def _plan(
    settings: Config,
    questions: CriteriaQuestions,
    judges: Mapping[str, Judge],
    whole_corpora: list[Corpus],
    control: Corpus | None,
) -> Work:
    """Choose the hateful rows, and list what each judge is to be asked, the checks included."""

    def select(corpus: Corpus, rows: str) -> Selection:
        return choose(corpus, rows, settings.limit, settings.slices_of(corpus, settings.by, True), ["*"])

    injected = _with_definitions(settings, judges)
    corpora = [hateful_rows(corpus, settings.labels, questions.criteria) for corpus in whole_corpora]
    work = Work([select(corpus, settings.rows or "all") for corpus in corpora])
    pools = [pool_of(corpus, chosen) for corpus, chosen in zip(corpora, work.selections, strict=True)]
    with_gold = {name for corpus in corpora for name in corpus.labels if name in settings.asked}
    columns = f"in a column named {listing(settings.asked)}"
    if control:
        labels = settings.labels if settings.labels in control.labels else None
        novel = hateful_rows(control, labels, questions.criteria)
        if with_gold.isdisjoint(novel.labels):
            raise UserError(f"control: it and the benchmark need gold for the same criterion, {columns}.")
        work.selections.append(select(novel, "all"))
        work.control = novel.name
    for name, judge in judges.items():
        for chosen in work.selections:
            work.assignments.append(Assignment(name, judge, chosen.corpus))
            if name in injected:
                work.assignments.append(Assignment(name, injected[name], chosen.corpus, INJECTED))
    if settings.paraphrases:
        if not with_gold:
            raise UserError(f"paraphrases compares scores, which need gold {columns}.")
        add_paraphrases(work, settings, judges, pools)
    if not any(_asks_about_any_row(assignment) for assignment in work.assignments):
        raise UserError(f"The rows are all spelling cases, which count only for {listing(OF_THE_TARGET)}.")
    return work


def _asks_about_any_row(assignment: Assignment) -> bool:
    judge = assignment.judge
    return any(judge.rows_for(output, assignment.corpus).any() for output in judge.outputs)


def _with_definitions(settings: Config, judges: Mapping[str, Judge]) -> dict[str, Judge]:
    """By name, the judges that are asked a second time, with definitions in the prompt."""
    injected = with_other_predictions(judges, settings.injected, "injected") if settings.injected else {}
    for name, judge in judges.items():
        if settings.inject and judge.can_replace("inject"):
            injected[name] = judge.replace(inject=settings.with_definitions)
    if settings.inject and not injected:
        raise UserError("inject needs an LLM. For a saved judge, name those predictions: injected=FILE")
    return injected


def _load_corpora(settings: Config) -> list[Corpus]:
    """Open the corpora. A file with the suites' columns needs no keys to name them."""
    named = {name: in_suite_schema(spec, f"corpora.{name}") for name, spec in settings.corpora.items()}
    single = in_suite_schema(settings.corpus, "corpus") if settings.corpus else None
    return settings.model_copy(update={"corpus": single, "corpora": named}).load()
