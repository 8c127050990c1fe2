import json
import re
import shutil

import pytest
from planted import ROOT, value

import labelprobe
from labelprobe.cli import reference
from labelprobe.commands import COMMANDS
from labelprobe.metrics.records import KEYS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_python_example_runs():
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"))
    names = {}
    exec(example, names)
    assert names["both"].value("accuracy", judge="rule") == 1


def test_the_reference_is_what_the_schemas_give():
    written = {path.name: path.read_text(encoding="utf-8") for path in ROOT.glob("docs/reference/*")}
    assert written == reference.pages(), "run: make reference"
    assert all(f"\n## {command}\n" in written["keys.md"] for command in COMMANDS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                anchor
            )


@pytest.mark.parametrize("folder", sorted(ROOT.glob("tests/data/run-v1*")), ids=lambda folder: folder.name)
def test_a_run_of_format_1_opens_and_gives_the_same_figures(folder):
    """Each keeps a few of the figures that it had when it was made."""
    shutil.copytree(folder, "run")
    then = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    run = labelprobe.report(out="run")
    assert then
    assert len(run.rows) == len((folder / "rows.jsonl").read_text(encoding="utf-8").splitlines())
    for old in then:
        keys = {key: each for key, each in old.items() if key in KEYS}
        assert value(run, old["metric"], **keys) == pytest.approx(old["value"])
