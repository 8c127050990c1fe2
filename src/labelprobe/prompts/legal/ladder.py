"""The ladder of legal conditioning: what each approach asks, and with which part of a pack."""

from dataclasses import dataclass
from typing import Literal, get_args

from labelprobe.prompts.classification import Example
from labelprobe.prompts.legal.packs import Norm, Pack
from labelprobe.prompts.templates import render

Approach = Literal[
    "right_title",
    "right_text",
    "statute_title",
    "statute_text",
    "statute_simplified",
    "high_level_stages",
    "stages",
    "stages_definitions",
    "stages_examples",
    "stages_definitions_examples",
]
APPROACHES: tuple[Approach, ...] = get_args(Approach)
BY_RIGHT, BY_STATUTE, BY_STAGES = APPROACHES[:2], APPROACHES[2:5], APPROACHES[6:]
EXTRACTION = "extraction"


@dataclass(frozen=True)
class Question:
    name: str
    asked: str
    material: str = ""
    """The norm or the definition, which comes first in the prompt."""
    examples: tuple[Example, ...] = ()


def stage_task(approach: str, stage: str) -> str:
    return f"{approach}/{stage}"


def decoy_task(approach: str, decoy: str) -> str:
    return f"decoy/{approach}/{decoy}"


def paraphrase_counts(pack: Pack) -> dict[str, int]:
    """How many wordings each question has, by its key in the pack."""
    return {
        **{f"stages.{name}.questions": len(stage.questions) for name, stage in pack.stages.items()},
        **{f"wording.{key}": len(value) for key, value in pack.wording if isinstance(value, tuple)},
    }


def norm_question(pack: Pack, approach: str, paraphrase: int, decoy: str | None = None) -> Question:
    """The single question of an approach without stages. A decoy only takes the statute's place."""
    offence = pack.statute if decoy is None else pack.decoys[decoy]
    norm: Norm = pack.right if approach in BY_RIGHT else offence
    if approach == "statute_simplified":
        wordings, material = pack.wording.statute_text, offence.simplified or ""
    else:
        wordings = getattr(pack.wording, approach)
        material = "" if approach.endswith("title") else f"{norm.title}:\n{norm.text}"
    name = "protected" if approach in BY_RIGHT else "punishable"
    return Question(name, render(wordings[paraphrase], {"title": norm.title}), material)


def stage_question(pack: Pack, approach: str, paraphrase: int, name: str) -> Question:
    stage, wording = pack.stages[name], pack.wording
    yes = [Example(text=text, answer=wording.positive) for text in stage.examples.positive]
    no = [Example(text=text, answer=wording.negative) for text in stage.examples.negative]
    # In strict alternation, the examples would make the next answer predictable.
    examples = (yes[0], no[0], no[1], yes[1], yes[2], no[2])
    return Question(
        name,
        stage.questions[paraphrase],
        stage.definition if "definitions" in approach else "",
        examples if "examples" in approach else (),
    )
