"""What a verdict's or a record's `variant` stands for. Each is stored as plain text."""

from typing import NewType

Wording = NewType("Wording", str)
"""Which paraphrase of its question the judge was asked, in the paraphrase check and on the legal ladder."""
PromptChange = NewType("PromptChange", str)
"""What was taken out of the prompt, or added to it."""
DefinitionName = NewType("DefinitionName", str)
"""In `definitions`: the definition that the judge was under."""
RewriterName = NewType("RewriterName", str)
"""In `reshape`: whose rewrites were judged. The originals have no variant."""
Annotator = NewType("Annotator", str)
"""In `legal`: the label set that a reference was fitted on, where there are several."""
Ablation = NewType("Ablation", str)
"""In `cues`: what was left out of the fit."""
ShiftSource = NewType("ShiftSource", str)
"""In a study: the source of a shift, where two shifts differ in nothing else."""

Variant = Wording | PromptChange | DefinitionName | RewriterName | Annotator | Ablation | ShiftSource

NO_SYSTEM = PromptChange("no-system")
INJECTED = PromptChange("injected")
"""The criteria's definitions are in the prompt. With the vocabulary only, there is no variant."""
WITHOUT_CUES = Ablation("without_artefacts")
WITHOUT_BLOCK = Ablation("without_block")


def check_wording(number: int) -> Wording:
    """The variant of a wording in the paraphrase check. Number 0 is the prompt's own wording."""
    return Wording(f"paraphrase-{number}")


def ladder_wording(number: int) -> Wording:
    """The variant of a wording on the legal ladder, where every verdict has one."""
    return Wording(str(number))
