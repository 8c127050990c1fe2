"""`report`: redraw a run from its stored rows, or set several side by side."""

from labelprobe.commands import COMMANDS, part_of
from labelprobe.commands.report.config import Config
from labelprobe.commands.report.joining import join, named_runs
from labelprobe.commands.report.page import present
from labelprobe.errors import UserError, listing
from labelprobe.runner.rows import store_rows
from labelprobe.runner.running import RunRequest, finish, open_run, shows_texts
from labelprobe.runner.writer import holding
from labelprobe.store.run import Run
from labelprobe.terminal import say


def run(settings: Config) -> Run:
    """Work out figures and a page from what runs have stored, without asking any judge."""
    return _side_by_side(settings) if settings.runs else _redraw(settings)


def _side_by_side(settings: Config) -> Run:
    """Make a run of the common rows and the verdicts on them, which then needs the others no more."""
    assert settings.runs
    runs = named_runs(settings.runs, settings.folder("report"))
    if settings.texts is None:
        settings = settings.model_copy(update={"texts": all(map(shows_texts, runs.values()))})
    joined = join(runs)
    with open_run(RunRequest("report", settings, {}, growing=("runs",))) as writer:
        store_rows(writer, joined.selections)
        writer.write_lines("verdicts", joined.verdicts())
        writer.update(judges=joined.judges, runs=joined.runs, warnings=joined.warnings)
        return finish(writer, present)


def _redraw(settings: Config) -> Run:
    stored = Run(settings.out)
    command = stored.info["command"]
    if command not in COMMANDS:
        raise UserError(f"{stored.path} is a run of '{command}', which this labelprobe does not have.")
    is_complete = stored.info["status"] != "incomplete"
    if is_complete:
        stored.done()
    stored.check()
    with holding(stored.path) as writer:
        redrawn = finish(writer, part_of(command, "page").present, is_complete, texts=settings.texts)
        if missing := [name for name in writer.info["manifest"] if not (writer.path / name).exists()]:
            say(f"Warning: {stored.path} has lost {listing(missing, 4)}. Its figures do not rest on that.")
        return redrawn
