"""`review.html` in a real browser."""

from pathlib import Path

from every_command import HOSTILE
from planted import value, write_csv
from playwright.sync_api import expect
from reviewing import POLICY, tasks_of

import labelprobe

TEXTS = [*HOSTILE, "</script><script>document.title='x'</script>", "@dana שלום לך", "long" * 200]


def started(context, name):
    page = context.new_page()
    page.goto(Path("run/review.html").resolve().as_uri())
    page.fill("#name", name)
    page.keyboard.press("Enter")
    return page


def test_a_reviewer_answers_by_key_on_a_phone_and_loses_nothing(browser):
    Path("policy.md").write_text(POLICY)
    corpus = write_csv("c.csv", [{"text": text} for text in TEXTS])
    texts = [
        task["text"]
        for task in tasks_of(labelprobe.review(corpus=corpus, budget=10, policy="policy.md", out="run"))
    ]
    phone = browser.new_context(viewport={"width": 340, "height": 640}, offline=True)
    page = started(phone, "Ann")
    assert page.text_content("#policy") == POLICY
    for text in texts:
        assert page.text_content("#text") == text
        assert page.get_attribute("#text", "dir") == ("rtl" if "שלום" in text else "ltr")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.keyboard.press("ArrowRight")
    page.close()
    page = started(phone, "Ann")
    for key in ("y", "n", "y", "z", "u", "Control+y"):
        page.keyboard.press(key)
    page.fill("#note", "yes, no")
    page.click("#choices button[value=no]")
    page.reload()
    page.click("#start button")
    expect(page.locator("#progress")).to_have_text("Text 5 of 10. 4 answered.")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as("saved.json")
    assert page.title() == "Review" and "שלום" not in page.evaluate("JSON.stringify(localStorage)")

    someone_else = started(phone, "Bo")
    someone_else.set_input_files("#file", "saved.json")
    expect(someone_else.locator("#message")).to_contain_text('answers of "Ann"')
    expect(someone_else.locator("#progress")).to_contain_text("0 answered")
    elsewhere = started(browser.new_context(offline=True), "Ann")
    elsewhere.set_input_files("#file", "saved.json")
    expect(elsewhere.locator("#progress")).to_contain_text("4 answered")

    run = labelprobe.review(out="run", answers="saved.json")
    assert run.table("labels").set_index("text")["label"].to_dict() == {
        texts[0]: "positive",
        texts[1]: "negative",
        texts[3]: "negative",
    }
    assert (value(run, "unsure"), set(run.table("answers")["reviewer"])) == (1, {"ann"})
    assert run.table("answers")["note"].dropna().tolist() == ["yes, no"]
