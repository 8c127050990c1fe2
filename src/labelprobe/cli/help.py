"""`--help`, written from a command's settings class."""

from collections.abc import Iterator
from textwrap import fill
from typing import get_origin

from pydantic.fields import FieldInfo

from labelprobe.commands import COMMANDS, described, part_of
from labelprobe.config.schema import Schema, nested_schemas
from labelprobe.config.shipped import shipped_configs


def general_help(program: str) -> str:
    """The program's help: its commands and its shipped configs."""
    commands = "\n".join(f"  {name:<12} {summary}" for name, summary in COMMANDS.items())
    configs = fill(f"In place of a file, name a shipped config: {', '.join(shipped_configs())}.", 110)
    return (
        f"usage: {program} COMMAND [CONFIG.yaml] [key=value ...]\n\n{commands}\n\n{configs}\n\n"
        f"`{program} COMMAND --help` lists a command's keys, and `{program} --configs` prints the "
        f"configs' folder."
    )


def command_help(program: str, command: str) -> str:
    """One command's help: what it does, an example, and its keys."""
    module = part_of(command, "config")
    keys = "\n".join(
        fill(text, 110, initial_indent=f"  {key:<33} ", subsequent_indent=" " * 36)
        for key, text in described_keys(module.Config)
    )
    summary, _ = described(command)
    return (
        f"usage: {program} [CONFIG.yaml] [key=value ...]\n\n{summary}\n\n"
        f"example:\n  {program} {module.EXAMPLE}\n\nkeys:\n{keys}"
    )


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
