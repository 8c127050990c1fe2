"""`corpora`: list and download the catalog."""

import pandas as pd

from labelprobe.commands.corpora.config import Config
from labelprobe.corpus.catalog import catalog, fetch, local_path
from labelprobe.terminal import say, show_table


def run(settings: Config) -> pd.DataFrame:
    """Download the corpora that were named, then print the catalog and return it as a table."""
    for name in settings.download:
        entry = catalog()[name]
        say(f"{name}: {entry.credit} Licence: {entry.licence}.")
        for file in entry.files.values():
            fetch(file)
    table = _catalog_table()
    rows = (
        [row.name, row.language, row.labels, row.licence, "yes" if row.on_disk else "no", row.about]
        for row in table.itertuples()
    )
    show_table("The catalog", ["name", "language", "label sets", "licence", "on disk", "about"], rows)
    return table


def _catalog_table() -> pd.DataFrame:
    rows = []
    for name, entry in catalog().items():
        label_sets = [title for title in entry.spec.get("labels", ()) if not entry.is_on_request(title)]
        rows.append(
            {
                "name": name,
                "language": entry.spec.get("language", "en, he"),
                "labels": ", ".join(label_sets),
                "licence": entry.licence,
                "on_disk": all(local_path(file).exists() for file in entry.files.values()),
                "about": entry.about,
                "credit": entry.credit,
            }
        )
    return pd.DataFrame(rows)
