"""The keys of `legal`, and the judges that they name."""

from typing import Literal

from pydantic import Field

from labelprobe.config.schema import Many
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.corpus.types import Corpus
from labelprobe.errors import UserError, suggestion
from labelprobe.judges.base import Judge
from labelprobe.judges.building import JudgeBuilder, ladder_spec
from labelprobe.judges.chain.judge import check_paraphrases
from labelprobe.judges.chain.ladder import Ladder
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.spec import title_of
from labelprobe.prompts.legal.ladder import APPROACHES, EXTRACTION, Approach, paraphrase_counts
from labelprobe.prompts.legal.pack_files import PackKeys
from labelprobe.prompts.legal.packs import Pack
from labelprobe.runner.judge_keys import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=legal-de pack=eu judge.llm=HuggingFaceTB/SmolLM2-135M-Instruct paraphrases=2"


class Config(RunConfig, RowKeys, JudgeKeys, PackKeys):
    """Measure how an LLM applies an offence, from a right's title down to case law. No legal advice.

    Example:
        >>> judge = {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct"}
        >>> rungs = {"approaches": ["statute_title"], "paraphrases": 1, "decoys": [], "baselines": False}
        >>> run = labelprobe.legal(corpus="sample", labels="attack", limit=8, pack="eu", judge=judge, **rungs)
        >>> kappa = run.value("kappa")
    """

    corpus: CorpusSpec = Field(description="A corpus in which positive means punishable. It needs no labels.")
    labels: Many[str] | None = Field(
        None,
        description="The label sets of the final verdict, one per annotator, where * matches any. "
        "Default: the main binary ones that answer no stage.",
    )
    gold: dict[str, Many[str]] = Field(
        {},
        description="The label sets of a stage or of `target`, as gold.STAGE=[A,B], in place of the pack's.",
    )
    approaches: Many[Literal[Approach, "extraction"]] = Field(
        (*APPROACHES, "extraction"), description=f"Default: all of {', '.join(APPROACHES)} and {EXTRACTION}."
    )
    decoys: Many[str] | None = Field(
        None, description="Which of the pack's decoy norms to ask about; [] for none. Default: all."
    )
    paraphrases: int | None = Field(
        None, gt=0, description="How many wordings of each question to ask. Default: all, which is six."
    )
    baselines: bool = Field(True, description="Score the majority class and an SVM under leave-one-out.")

    def chosen_decoys(self, pack: Pack) -> list[str]:
        """The names of the decoy norms to ask about, in the pack's order."""
        if unknown := [name for name in self.decoys or () if name not in pack.decoys]:
            raise UserError(
                f"decoys: {self.pack} has no decoy '{unknown[0]}'. {suggestion(unknown[0], pack.decoys)}"
            )
        return [name for name in pack.decoys if self.decoys is None or name in self.decoys]

    def build_all(self, pack: Pack, corpus: Corpus) -> tuple[dict[str, Judge], dict[str, Judge]]:
        """The judges that climb the ladder, and the others, which are scored beside it."""
        ladders: dict[str, Judge] = {}
        others: dict[str, Judge] = {}
        for spec, key, name in self.keyed_specs():
            if chain_spec := ladder_spec(spec, self, key):
                ladders[name or title_of(spec)] = self._ladder(chain_spec, pack)
            else:
                others |= JudgeBuilder(corpus, self.cache).build(spec, key, name)
        return ladders, others

    def _ladder(self, spec: ChainSpec, pack: Pack) -> Ladder:
        if not self.approaches:
            raise UserError(
                "approaches: the list is empty. Name some, as in approaches=[statute_title,stages]"
            )
        paraphrases = self.paraphrases or min(paraphrase_counts(pack).values())
        check_paraphrases(pack, paraphrases, "paraphrases")
        approaches = [approach for approach in (*APPROACHES, EXTRACTION) if approach in self.approaches]
        return Ladder(spec, self.cache, approaches, self.chosen_decoys(pack), paraphrases)
