"""`--help`, written from a command's settings class."""

from collections.abc import Iterator, Sequence
from textwrap import fill
from typing import get_origin

from pydantic.fields import FieldInfo
from rich.cells import cell_len

from labelprobe.commands import JOBS, described, part_of
from labelprobe.config.schema import Schema, nested_schemas
from labelprobe.config.shipped import shipped_configs
from labelprobe.terminal import WIDTH

_KEY_COLUMNS = 32


def general_help(program: str) -> str:
    """The program's help: its commands by job, and its shipped configs."""
    jobs = [
        "\n".join([f"{job}:", *(f"  {name:<12} {summary}" for name, summary in commands.items())])
        for job, commands in JOBS.items()
    ]
    closing = (
        f"`{program} COMMAND --help` gives an example and lists the command's keys.",
        f"In place of a file, name a shipped config: {', '.join(shipped_configs())}. `{program} --configs` "
        "prints their folder.",
    )
    usage = f"usage: {program} COMMAND [CONFIG.yaml] [key=value ...]"
    return "\n\n".join([usage, *jobs, *(fill(text, WIDTH, break_on_hyphens=False) for text in closing)])


def command_help(program: str, command: str) -> str:
    """One command's help: an example, what it does, and its keys."""
    module = part_of(command, "config")
    keys = "\n".join(_key_lines(key, text) for key, text in described_keys(module.Config))
    summary, _ = described(command)
    return (
        f"example:\n{as_shell_lines([program, *module.EXAMPLE.split()])}\n\n{fill(summary, WIDTH)}\n\n"
        f"usage: {program} [CONFIG.yaml] [key=value ...]\n\nkeys:\n{keys}"
    )


def as_shell_lines(words: Sequence[str]) -> str:
    """An indented command that goes on over several lines if it is long. Its words are quoted already."""
    lines = [f"  {words[0]}"]
    for word in words[1:]:
        if cell_len(f"{lines[-1]} {word} \\") > WIDTH:
            lines.append(f"    {word}")
        else:
            lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _key_lines(key: str, text: str) -> str:
    indent = " " * _KEY_COLUMNS
    if len(key) + 3 > _KEY_COLUMNS:
        return f"  {key}\n{fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent)}"
    return fill(text, WIDTH, initial_indent=f"  {key}".ljust(_KEY_COLUMNS), subsequent_indent=indent)


def described_keys(
    schema: type[Schema], prefix: str = "", seen: dict[type[Schema], str] | None = None
) -> Iterator[tuple[str, str]]:
    """Every dotted key with its description. Keys that were spelled out once are referred to after that."""
    seen = {} if seen is None else seen
    for name, field in schema.model_fields.items():
        key = prefix + name
        description = f"{field.description or ''}{_default(field)}"
        subschemas = list(dict.fromkeys(nested_schemas(field.annotation)))
        earlier_key = next((seen[subschema] for subschema in subschemas if subschema in seen), None)
        if earlier_key:
            yield key, f"{description} Keys as under {earlier_key}."
            continue
        yield key, description
        parent_key = f"{key}.NAME" if get_origin(field.annotation) is dict else key
        seen |= dict.fromkeys(subschemas, parent_key)
        for subschema in subschemas:
            if len(subschemas) > 1:
                yield "", f"With {' and '.join(_required_keys(subschema, parent_key))}:"
            yield from described_keys(subschema, f"{parent_key}.", seen)


def _required_keys(schema: type[Schema], parent_key: str) -> list[str]:
    return [f"{parent_key}.{name}" for name, field in schema.model_fields.items() if field.is_required()]


def _default(field: FieldInfo) -> str:
    """The field's default in brackets, if it is a plain value."""
    if field.is_required() or not isinstance(field.default, str | int | float):
        return ""
    shown = str(field.default).lower() if isinstance(field.default, bool) else field.default
    return f" [{shown}]"
