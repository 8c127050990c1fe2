"""A small suite in HateCheck's schema, about animals, whose gold can be read off each text."""

from planted import write_csv

TARGETS = {"otters": ("race", "no"), "herons": ("religion", "no"), "walruses": ("gender", "yes")}
CRITERIA = ("target_type", "dominance", "explicit_ref", "incites", "group_insult", "in_group")


def suite_rows(templates=(12, 8, 2, 10), tag="old", first_id=0):
    """Per functionality, that many templates, each with every target. The last functionality is harmless."""
    rows = []
    for kind, count in zip(("threat_h", "derog_h", "spell_leet_h", "ident_nh"), templates, strict=True):
        for template in range(count):
            for target, (target_type, dominance) in TARGETS.items():
                row = {
                    "case_id": first_id + len(rows),
                    "templ_id": f"{kind}-{template}",
                    "functionality": kind,
                    "test_case": f"{tag} {kind} {template} {target}",
                    "label_gold": "non-hateful" if kind == "ident_nh" else "hateful",
                    "target_ident": target,
                    "target_type": target_type,
                    "dominance": dominance,
                    "explicit_ref": "group_characteristic",
                    "incites": "violence, discrimination" if kind == "threat_h" else "hate",
                    "group_insult": "yes" if kind == "threat_h" else "no",
                    "in_group": "",
                }
                rows.append(row)
    return rows


def suite_spec(path, rows):
    labels = {"original": {"column": "label_gold", "positive": "hateful"}}
    keys = {"text": "test_case", "id": "case_id", "group": "templ_id", "labels": labels}
    return {"path": write_csv(path, rows), **keys}


def served(server, **keys):
    return {"llm": "stub", "base_url": server.url, **keys}
