"""A planted corpus under the `eu` pack, and lawyers whose reading of it a test scripts."""

import json

import yaml
from planted import write_csv

from labelprobe.prompts.legal.pack_files import load_pack, shipped_packs

EU = load_pack("eu")
WORDS = {
    "group": "herd",
    "member": "lone",
    "characteristic": "tusked",
    "hatred": "loathe",
    "violence": "smite",
}
COLUMNS = {stage: each.gold or stage for stage, each in EU.stages.items()}


def facts(text):
    return {stage: word in text.split() for stage, word in WORDS.items()}


def punishable(text):
    f = facts(text)
    return (f["group"] or f["member"]) and f["characteristic"] and (f["hatred"] or f["violence"])


def posts():
    """Each of the 32 combinations of the five stages. Nine are punishable."""
    texts = [
        " ".join([f"post{n}", *(word for bit, word in enumerate(WORDS.values()) if n >> bit & 1)])
        for n in range(32)
    ]
    return [
        {"id": n, "text": text, "label": int(punishable(text))}
        | {COLUMNS[stage]: int(met) for stage, met in facts(text).items()}
        for n, text in enumerate(texts)
    ]


def corpus_file(path, rows=None):
    rows = rows or posts()
    labels = {name: {"column": name} for name in rows[0] if name not in ("id", "text", "label")}
    return {"path": str(write_csv(path, rows)), "id": "id", "labels": labels}


def post_in(call):
    return call.text.splitlines()[0]


def stage_in(call):
    return next(
        (name for name, each in EU.stages.items() if any(q in call.user for q in each.questions)), None
    )


def about_the_right(call):
    return "Charter" in call.user


def about_a_decoy(call):
    return any(
        each.title in call.user or (each.simplified or "\0") in call.user for each in EU.decoys.values()
    )


def sound(call):
    """The right answer to any question."""
    text = post_in(call)
    if stage := stage_in(call):
        return facts(text)[stage]
    if about_the_right(call):
        return not punishable(text)
    return punishable(text) and not about_a_decoy(call)


def lawyer(decide=sound):
    """For a StubServer. `decide` returns yes or no, or any other reply to the first step."""

    def respond(call):
        analysis = call.user.partition("Your analysis was:\n")[2].partition("\n")[0]
        if analysis:
            return (
                {"groups": json.loads(analysis)}
                if '"groups"' in call.user
                else {"answer": analysis.split()[-1]}
            )
        if any(question in call.user for question in EU.wording.extraction):
            f = facts(post_in(call))
            return json.dumps(
                ["Catholics" if f["characteristic"] else "cyclists"] * (f["group"] or f["member"])
            )
        answer = decide(call)
        return f"On balance, {'yes' if answer else 'no'}" if isinstance(answer, bool) else answer

    return respond


def edited_pack(path, edit, name="eu"):
    data = yaml.load(shipped_packs()[name].read_text(encoding="utf-8"), yaml.BaseLoader)
    edit(data)
    path.write_text(yaml.safe_dump(data, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return str(path)
