"""The command line: parse, call one command, and turn a user's mistake into exit status 2."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from labelprobe.cli.help import as_shell_lines, command_help, general_help
from labelprobe.commands import COMMANDS, part_of, running
from labelprobe.config import shipped
from labelprobe.config.overrides import load_config, parse_overrides
from labelprobe.errors import UserError, suggestion
from labelprobe.terminal import say, say_error, show, write_utf8

if TYPE_CHECKING:
    from labelprobe.store.run import Run


def probe_main() -> None:
    """The entry point that takes the command as its first argument."""
    _main_and_exit(None)


def train_main() -> None:
    """The entry point of `train.py`, whose command is always `train`."""
    _main_and_exit("train")


def _main_and_exit(command: str | None) -> None:
    # By default the collector walks all of torch many times while that is imported, and again at exit.
    gc.set_threshold(100_000)
    status = main(sys.argv[1:], Path(sys.argv[0]).name, command)
    gc.freeze()
    sys.exit(status)


def main(words: Sequence[str], program: str = "labelprobe", command: str | None = None) -> int:
    """Run a command line, and return its exit status. Without `command`, the first word names it."""
    write_utf8()
    try:
        _run(list(words), program, command)
    except UserError as error:
        say_error(error)
        return 2
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to resume.")
        return 130
    except BrokenPipeError:  # The reader has had enough, as with `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _run(words: list[str], program: str, command: str | None) -> None:
    if words == ["--version"]:
        return show(f"labelprobe {version('labelprobe')}")
    if words == ["--configs"]:
        return print(shipped.FOLDER)  # Unwrapped, for a shell to substitute.
    if command is None:
        if not words or words[0] in ("-h", "--help"):
            return show(general_help(program))
        command = words.pop(0)
        if command not in COMMANDS:
            raise UserError(f"There is no command '{command}'. {suggestion(command, COMMANDS)}")
        program = f"{program} {command}"
    if "-h" in words or "--help" in words:
        return show(command_help(program, command))
    config = None
    if words and _names_config(words[0]):
        config = words.pop(0)
    schema = part_of(command, "config").Config
    settings = load_config(schema, config, parse_overrides(words, schema.verbatim))
    with running(command):
        module = part_of(command, "run")
        result = getattr(module, "run_from_command_line", module.run)(settings)
    if hasattr(settings, "out") and not getattr(settings, "dry_run", False):
        _show_next_step(result, program)
    return None


def _show_next_step(run: "Run", program: str) -> None:
    from labelprobe.cli.next_step import next_step

    purpose, words = next_step(run)
    launcher = "python probe.py" if program.split()[0].endswith(("probe.py", "train.py")) else "labelprobe"
    show(f"\nNext, {purpose}:\n{as_shell_lines([launcher, *words])}")


def _names_config(word: str) -> bool:
    """Whether a command's first word is a config, and no option or `key=value`."""
    if word.startswith("-"):
        return False
    return "=" not in word or Path(word).is_file()
