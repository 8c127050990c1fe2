"""The keys of `legal`, and the judges that they name."""

from typing import Literal

from pydantic import Field

from labelprobe.config.schema import Many
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.errors import UserError, suggestion
from labelprobe.judges.base import Judge
from labelprobe.judges.building import build_judges, title_of
from labelprobe.judges.chain.judge import Ladder, check_paraphrases
from labelprobe.judges.chain.spec import ChainSpec
from labelprobe.judges.llm.spec import LLMSpec
from labelprobe.prompts.legal.ladder import (
    APPROACHES,
    EXTRACTION,
    Approach,
    paraphrase_counts,
)
from labelprobe.prompts.legal.pack_files import PackKeys
from labelprobe.prompts.legal.packs import Pack
from labelprobe.runner.asking import JudgeKeys
from labelprobe.runner.rows import RowKeys
from labelprobe.runner.running import RunConfig

EXAMPLE = "corpus=legal-de pack=eu judge.llm=HuggingFaceTB/SmolLM2-135M-Instruct paraphrases=2"

_NEEDS_A_PROMPT = ("definition", "examples", "context", "paraphrase")


class Config(RunConfig, RowKeys, JudgeKeys, PackKeys):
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
        if unknown := [name for name in self.decoys or () if name not in pack.decoys]:
            raise UserError(
                f"decoys: {self.pack} has no decoy '{unknown[0]}'. {suggestion(unknown[0], pack.decoys)}"
            )
        return [name for name in pack.decoys if self.decoys is None or name in self.decoys]

    def build_all(self, pack: Pack) -> tuple[dict[str, Ladder], dict[str, Judge]]:
        """An LLM with no prompt or pack of its own climbs the ladder. Any other judge is scored beside it."""
        ladders: dict[str, Ladder] = {}
        others: dict[str, Judge] = {}
        for name, spec in ({"": self.judge} if self.judge else self.judges).items():
            key = f"judges.{name}" if name else "judge"
            if isinstance(spec, ChainSpec) and "approach" not in spec.model_fields_set:
                raise UserError(
                    f"{key}.pack: for the ladder, write pack={spec.pack} in its place. "
                    f"To score one chain beside the ladder, add {key}.approach=NAME"
                )
            if isinstance(spec, LLMSpec) and spec.prompt is None:
                ladders[name or title_of(spec)] = self._ladder(spec, pack, key)
            else:
                others |= build_judges(None if name else spec, {name: spec}, self.cache)
        return ladders, others

    def _ladder(self, spec: LLMSpec, pack: Pack, key: str) -> Ladder:
        for name in _NEEDS_A_PROMPT:
            if getattr(spec, name) != LLMSpec.model_fields[name].default:
                raise UserError(
                    f"{key}.{name} has no place on the ladder, whose prompts come from the pack. Remove it, "
                    f"or add {key}.prompt=NAME to score this judge beside the ladder."
                )
        if not self.approaches:
            raise UserError(
                "approaches: the list is empty. Name some, as in approaches=[statute_title,stages]"
            )
        paraphrases = self.paraphrases or min(paraphrase_counts(pack).values())
        check_paraphrases(pack, paraphrases, "paraphrases")
        keys = spec.model_dump(include=set(ChainSpec.model_fields)) | self.model_dump(
            include=set(PackKeys.model_fields)
        )
        approaches = [each for each in (*APPROACHES, EXTRACTION) if each in self.approaches]
        return Ladder(
            ChainSpec.model_validate(keys), self.cache, approaches, self.chosen_decoys(pack), paraphrases
        )
