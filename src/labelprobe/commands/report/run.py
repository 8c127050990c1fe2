"""`report`: redraw a run from its stored rows."""

from pathlib import Path
from typing import Any

from labelprobe.commands import COMMANDS, part_of
from labelprobe.commands.report.config import Config
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.errors import UserError
from labelprobe.runner.running import finish, holding
from labelprobe.store.run import Run


def report(config: ConfigSource = None, /, **keys: Any) -> Run:
    """Compute a run's figures again from its stored rows, and redraw its report. Loads no model."""
    if isinstance(config, str | Path) and Path(config).is_dir():
        config = {"out": config}
    run = Run(load_config(Config, config, keys).out)
    command, status = run.info["command"], run.info["status"]
    if command not in COMMANDS:
        raise UserError(f"{run.path} is a run of '{command}', which this labelprobe does not have.")
    if status != "incomplete":
        run.finished()
    with holding(run.path, command) as writer:
        return finish(writer, part_of(command, "page").present, status)
