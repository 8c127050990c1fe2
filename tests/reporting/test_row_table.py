"""The table of rows in a real browser."""

import html
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from every_command import EVERY, HOSTILE
from openpyxl import load_workbook
from playwright.sync_api import expect

import labelprobe
from labelprobe.reporting import row_table

ODD = [
    *HOSTILE[:5],
    "</script><script>document.title='x'</script>",
    "</template></td></tr></table><img src=x onerror=\"document.title='x'\">",
    "@dana שָׁלוֹם לך",
    "long" * 300,
]
ROWS = "#row-table tbody > tr"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """`a` is wrong on every tenth row, and `b` right or silent. The odd texts stand first and last."""
    folder = tmp_path_factory.mktemp("rows")
    texts = [
        *ODD,
        *(f"plain {number}" for number in range(250 - 2 * len(ODD))),
        *(f"{text} 2" for text in ODD),
    ]
    frame = pd.DataFrame({"id": range(250), "text": texts, "label": [0, 1] * 125})
    frame["kind"] = [HOSTILE[0], "", "x", "y", "z"] * 50
    frame["a"] = frame["label"] ^ (frame["id"] % 10 == 0)
    frame["b"] = frame["label"].astype(str).mask(frame["id"] < 20, "")
    frame.to_csv(folder / "c.csv", index=False)
    judges = {name: {"saved": folder / "c.csv", "column": name} for name in "ab"}
    return labelprobe.evaluate(corpus=folder / "c.csv", judges=judges, by="kind", out=folder / "run")


def opened(browser, run, **options):
    page = browser.new_context(offline=True, **options).new_page()
    page.goto(run.report.resolve().as_uri())
    return page


def test_rows_are_searched_filtered_and_sorted_and_stay_text(browser, run):
    page = opened(browser, run, viewport={"width": 360, "height": 700})
    count = page.locator("#count")
    expect(count).to_have_text("250 of 250 rows match. The first 100 are shown.")
    page.click("#more")
    texts = page.locator(f"{ROWS} td.text").all_text_contents()
    assert texts[: len(ODD)] == ODD and texts[-len(ODD) :] == [f"{text} 2" for text in ODD]
    assert page.title() != "x" and page.locator("#row-table img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.fill("#search", "שלום")
    assert [cell.get_attribute("dir") for cell in page.locator(f"{ROWS} td.text").all()] == ["rtl", "rtl"]
    page.fill("#search", "")
    for shown, rows in {"mistakes of a under original": 25, "the judges disagree": 23}.items():
        page.select_option("#show", label=shown)
        expect(count).to_have_text(f"{rows} of 250 rows match.")
    assert "mistakes of b" not in page.text_content("#show")
    kinds = page.locator("#filters label", has_text="kind").locator("select")
    kinds.select_option(label="(blank)")
    expect(count).to_have_text("0 of 250 rows match.")
    kinds.select_option(label=HOSTILE[0])
    for first in ("20", "240"):
        page.click("#row-table th:last-child button")
        assert page.locator(f"{ROWS} td.id").first.text_content() == first


def test_no_other_script_can_run(browser, run):
    page = opened(browser, run)
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), "
        "{text: 'document.title = `x`'}))"
    )
    assert page.title() != "x"


def test_with_scripts_off_the_first_rows_show_and_one_switch_blurs_every_text(browser, run):
    page = opened(browser, run, java_script_enabled=False)
    assert page.locator(ROWS).count() == 100
    assert "The first 100 of 250 rows" in page.text_content("#count")
    assert not page.is_visible("#filters")
    texts = [page.locator(f"{ROWS} td.text").first, page.locator("ul.texts p").first]
    assert all("blur" in text.evaluate("text => getComputedStyle(text).filter") for text in texts)
    page.uncheck("#blur")
    assert all(text.evaluate("text => getComputedStyle(text).filter") == "none" for text in texts)


def test_a_sample_says_that_it_is_one(run, monkeypatch):
    assert "random sample" not in run.report.read_text().partition('id="rows"')[2].partition("<table")[0]
    monkeypatch.setattr(row_table, "MAX_ROWS", 30)
    page = labelprobe.compare(corpus="sample").report.read_text()
    assert "a random sample of 30 of the 480 rows" in page
    assert page.count("<tr data-marks") == 30


@pytest.mark.parametrize("command", EVERY)
def test_a_report_without_texts_has_no_word_of_them(command, unbroken, written_workbooks):
    keys, reference, _ = unbroken(command)
    copy = shutil.copytree(reference, "copy")
    words = "|".join(["river", "walrus"] if "hatecheck" not in str(keys) else ["Muslims spread", "locusts"])
    if keys.get("by"):  # The values of that column are words of the texts too.
        words = "river"

    def report_of(folder):
        files = [
            folder / "report.html",
            folder / "tables.tex",
            *folder.glob("tables/*"),
            *folder.glob("paper/*"),
        ]
        cells = [
            str(cell.value)
            for sheet in load_workbook(folder / "tables.xlsx")
            for row in sheet
            for cell in row
        ]
        return re.sub('"data:image[^"]*', "", " ".join([*(path.read_text() for path in files), *cells]))

    shared = report_of(labelprobe.report(out=copy, texts=False).path)
    assert not re.search(words, shared)
    assert not [text for text in reference.rows["text"] if text[-25:] in shared]
    assert "<script" not in (Path(copy) / "report.html").read_text()
    assert labelprobe.Run(copy).metrics.equals(reference.metrics)
    if command != "review":
        assert reference.rows["text"].iloc[-1][-12:] in html.unescape(
            report_of(labelprobe.report(out=copy).path)
        )


def test_a_run_keeps_its_folder_and_remembers_to_leave_texts_out():
    shown = labelprobe.compare(corpus="sample")
    text = html.escape(shown.rows["text"][1])
    assert text in shown.report.read_text()
    hidden = labelprobe.compare(corpus="sample", texts=False)
    assert hidden.path == shown.path
    assert text not in labelprobe.report(out=hidden).report.read_text()
