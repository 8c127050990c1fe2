"""`--help`, written from a command's settings class."""

from collections.abc import Iterator
from textwrap import fill
from typing import get_origin

from pydantic.fields import FieldInfo

from labelprobe.commands import COMMANDS, described, part_of
from labelprobe.config.schema import Schema, nested_schemas
from labelprobe.config.shipped import shipped_configs


def general_help(program: str) -> str:
    commands = "\n".join(f"  {name:<12} {summary}" for name, summary in COMMANDS.items())
    configs = fill(f"In place of a file, name a shipped config: {', '.join(shipped_configs())}.", 110)
    return (
        f"usage: {program} COMMAND [CONFIG.yaml] [key=value ...]\n\n{commands}\n\n{configs}\n\n"
        f"`{program} COMMAND --help` lists a command's keys, and `{program} --configs` prints the "
        f"configs' folder."
    )


def command_help(program: str, command: str) -> str:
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
        inner = key + ".NAME" * (get_origin(field.annotation) is dict)
        nested = list(dict.fromkeys(nested_schemas(field.annotation)))
        earlier = next((seen[each] for each in nested if each in seen), None)
        yield (
            key,
            f"{field.description or ''}{_default(field)}" + (f" Keys as under {earlier}." if earlier else ""),
        )
        if not earlier:
            seen |= dict.fromkeys(nested, inner)
            for each in nested:
                if len(nested) > 1:
                    needed = [
                        f"{inner}.{own}" for own, about in each.model_fields.items() if about.is_required()
                    ]
                    yield "", f"With {' and '.join(needed)}:"
                yield from described_keys(each, f"{inner}.", seen)


def _default(field: FieldInfo) -> str:
    if field.is_required() or not isinstance(field.default, str | int | float):
        return ""
    return f" [{str(field.default).lower() if isinstance(field.default, bool) else field.default}]"
