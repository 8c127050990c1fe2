"""`report`: redraw a run from its stored rows."""

from labelprobe.commands import COMMANDS, part_of
from labelprobe.commands.report.config import Config
from labelprobe.errors import UserError, listing
from labelprobe.runner.running import finish
from labelprobe.runner.writer import holding
from labelprobe.store.run import Run
from labelprobe.terminal import say


def run(settings: Config) -> Run:
    """Work out a stored run's figures and page again, without asking any judge."""
    stored = Run(settings.out)
    command = stored.info["command"]
    if command not in COMMANDS:
        raise UserError(f"{stored.path} is a run of '{command}', which this labelprobe does not have.")
    is_complete = stored.info["status"] != "incomplete"
    if is_complete:
        stored.done()
    stored.check()
    with holding(stored.path) as writer:
        redrawn = finish(writer, part_of(command, "page").present, is_complete)
        if missing := [name for name in writer.info["manifest"] if not (writer.path / name).exists()]:
            say(f"Warning: {stored.path} has lost {listing(missing, 4)}. Its figures do not rest on that.")
        return redrawn
