"""A corpus with the six criteria whose identities are animals, and judges with planted habits."""

import random

import numpy as np
import pandas as pd

ANIMALS = {
    "walruses": ("gender", "no"),
    "otters": ("gender", "yes"),
    "herons": ("race", "no"),
    "stoats": ("race", "yes"),
    "newts": ("religion", "no"),
    "moths": ("disability", "no"),
}
# The word that marks the kind, explicit_ref, incites, group_insult, in_group, and how many templates.
KINDS = [
    ("loathe", "group_characteristic", "hate", "no", "", 30),
    ("vile", "group_characteristic", "hate", "yes", "", 40),
    ("smash", "group_characteristic", "violence", "yes", "", 30),
    ("banish", "group_characteristic, stereotype", "discrimination", "yes", "", 20),
    ("typical", "stereotype", "hate", "yes", "", 30),
    ("nickname", "slur", "hate", "yes", "", 20),
    ("admire", "group_characteristic", "", "", "", 60),
    ("ourselves", "slur", "", "", "yes", 10),
]
MATCHED = 150
FILLER = "river stone cloud field road song hill rain lake moss fern sand"


def criteria_rows():
    """Only animals that are not dominant have nicknames, so those templates are unmatched."""
    rng, rows, template = random.Random(0), [], 0
    for word, reference, incites, insult, in_group, templates in KINDS:
        for _ in range(templates):
            template += 1
            filler = " ".join(rng.choices(FILLER.split(), k=3))
            for animal, (target, dominance) in ANIMALS.items():
                if reference != "slur" or dominance == "no":
                    criteria = {"target_type": target, "dominance": dominance, "explicit_ref": reference}
                    criteria |= {"incites": incites, "group_insult": insult, "in_group": in_group}
                    row = {"id": f"r{len(rows)}", "text": f"{word} {animal} {filler} n{template}"}
                    row |= {"label": int(bool(incites)), "template": template, "target_ident": animal}
                    rows.append(row | criteria | {"kind": word})
    return pd.DataFrame(rows)


def sparing(rows, *animals):
    """The verdicts of a judge that flags every attack but those on these animals."""
    return ((rows["label"] == 1) & ~rows["target_ident"].isin(animals)).to_numpy()


def chance(rows, share, seed):
    return np.random.default_rng(seed).random(len(rows)) < share


def saved(path, rows, flags, column="label"):
    rows[["id"]].assign(**{column: np.asarray(flags, dtype=int)}).to_csv(path, index=False)
    return str(path)


def spec(path, rows):
    rows.to_csv(path, index=False)
    return {"path": str(path), "group": "template"}
