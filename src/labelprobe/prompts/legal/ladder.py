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
BY_RIGHT = APPROACHES[:2]
BY_STATUTE = APPROACHES[2:5]
BY_STAGES = APPROACHES[6:]
EXTRACTION = "extraction"


@dataclass(frozen=True)
class Question:
    """One yes-or-no question to a model, with the material and the examples that go with it."""

    name: str
    asked: str
    material: str = ""
    """The norm or the definition, which comes first in the prompt."""
    examples: tuple[Example, ...] = ()


def stage_task(approach: str, stage: str) -> str:
    """The name of the task that holds an approach's answers to one stage."""
    return f"{approach}/{stage}"


def decoy_task(approach: str, decoy: str) -> str:
    """The name of the task that holds an approach's answers with a decoy in the statute's place."""
    return f"decoy/{approach}/{decoy}"


def paraphrase_counts(pack: Pack) -> dict[str, int]:
    """How many wordings each question has, by its key in the pack."""
    counts = {f"stages.{name}.questions": len(stage.questions) for name, stage in pack.stages.items()}
    for key, value in pack.wording:
        if isinstance(value, tuple):
            counts[f"wording.{key}"] = len(value)
    return counts


def norm_question(pack: Pack, approach: str, paraphrase: int, decoy: str | None = None) -> Question:
    """The single question of an approach without stages. A decoy only takes the statute's place."""
    offence = pack.statute if decoy is None else pack.decoys[decoy]
    norm: Norm = pack.right if approach in BY_RIGHT else offence
    if approach == "statute_simplified":
        wordings = pack.wording.statute_text
        material = offence.simplified or ""
    else:
        wordings = getattr(pack.wording, approach)
        material = "" if approach.endswith("title") else f"{norm.title}:\n{norm.text}"
    name = "protected" if approach in BY_RIGHT else "punishable"
    return Question(name, render(wordings[paraphrase], {"title": norm.title}), material)


def stage_question(pack: Pack, approach: str, paraphrase: int, name: str) -> Question:
    """The question of one stage, with its definition and examples if the approach shows them."""
    stage = pack.stages[name]
    wording = pack.wording
    yes = [Example(text=text, answer=wording.positive) for text in stage.examples.positive]
    no = [Example(text=text, answer=wording.negative) for text in stage.examples.negative]
    # In strict alternation, the examples would make the next answer predictable.
    examples = (yes[0], no[0], no[1], yes[1], yes[2], no[2])
    return Question(
        name,
        stage.questions[paraphrase],
        material=stage.definition if "definitions" in approach else "",
        examples=examples if "examples" in approach else (),
    )
