"""`labelprobe/__init__.pyi`, from which editors and type checkers read the commands' signatures."""

from pathlib import Path
from textwrap import indent

from labelprobe.api.signatures import arguments_of, docstring_of, returned_by
from labelprobe.commands import COMMANDS

STUB = Path(__file__).parent.parent / "__init__.pyi"
_HEAD = """\
# Written by `make stub` from each command's Config. Edit that, and not this file.
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pandas import DataFrame

from labelprobe.api.types import CorpusLike, JudgeLike, Keys, StrPath, Texts
from labelprobe.errors import UserError
from labelprobe.judges.public import Judge
from labelprobe.store.run import Run
"""


def stub_text() -> str:
    exported = "".join(f"    {name!r},\n" for name in ["Judge", "Run", "UserError", *COMMANDS])
    return "\n".join([_HEAD, f"__all__ = [\n{exported}]\n", *map(_function, COMMANDS)])


def _function(command: str) -> str:
    lines = ["config: StrPath | Keys | None = None,", "/,", "*,"]
    for argument in arguments_of(command):
        default = "..." if argument.default is ... else repr(argument.default)
        lines.append(f"{argument.name}: {argument.annotation} = {default},")
    lines.append("**keys: Any,")
    parameters = indent("\n".join(lines), " " * 4)
    docstring = indent(f'"""{docstring_of(command)}\n"""', " " * 4)
    return f"def {command}(\n{parameters}\n) -> {returned_by(command)}:\n{docstring}\n"


if __name__ == "__main__":
    STUB.write_text(stub_text(), encoding="utf-8")
