"""Prompts that ask for a rewrite."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from labelprobe.config.schema import validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.prompts.templates import Templates, variables

SHIPPED = Path(__file__).parent / "data"


class RewritePrompt(Templates):
    """The templates that ask for a rewrite.

    A prompt with a `conclusion` has the model reason first. One that uses `examples` is Auto-CoT.
    """

    conclusion: str | None = Field(
        None, description="Template of a second call, for a reply that reasons and never says 'Rewrite:'."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        Templates._check_syntax(self.conclusion)
        for key in RewritePrompt.model_fields:
            source = getattr(self, key)
            known = ("text", "reasoning") if key == "conclusion" else ("text", "examples")
            used = variables(source or "")
            if unknown := sorted(used - set(known)):
                raise ValueError(f"{key}: there is no value '{unknown[0]}'. {suggestion(unknown[0], known)}")
            if source is not None and key in ("user", "plain", "conclusion") and "text" not in used:
                raise ValueError(f"the template '{key}' has no {{{{ text }}}}, so the model would not see it")
        if self.demonstrated and not self.conclusion:
            raise ValueError("'examples' are the model's own reasoning, so the prompt needs a 'conclusion'")
        return self

    @property
    def demonstrated(self) -> bool:
        """Whether any template shows `examples`, which makes the prompt Auto-CoT."""
        return any("examples" in variables(getattr(self, key) or "") for key in Templates.model_fields)

    @property
    def instructions(self) -> str:
        """The text of all its templates, by which a reply that echoes the prompt is known."""
        return "\n".join(filter(None, (self.system, self.user, self.plain, self.conclusion, self.fallback)))

    def concluding(self) -> Templates:
        """The templates of the second call, which asks for the rewrite that the reasoning led up to."""
        return Templates(system=self.system, user=self.conclusion or "", fallback=self.fallback)


def load_rewrite_prompt(name: str, key: str = "prompt") -> RewritePrompt:
    """A shipped prompt by name, or a YAML file."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    path = shipped.get(name, Path(name).expanduser())
    if not path.is_file():
        raise UserError(f"{key}: '{name}' is neither a file nor a shipped prompt ({listing(shipped)}).")
    return validate(RewritePrompt, read_yaml(path), name)
