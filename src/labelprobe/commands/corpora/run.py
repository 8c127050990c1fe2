"""`corpora`: list and download the catalog."""

import pandas as pd

from labelprobe.commands.corpora.config import Config
from labelprobe.corpus.catalog import catalog, fetch, local_path
from labelprobe.terminal import say, show_table


def run(settings: Config) -> pd.DataFrame:
    for name in settings.download:
        say(f"{name}: {catalog()[name].credit} Licence: {catalog()[name].licence}.")
        for file in catalog()[name].files.values():
            fetch(file)
    table = pd.DataFrame(
        {
            "name": name,
            "language": entry.spec.get("language", "en, he"),
            "labels": ", ".join(
                title for title in entry.spec.get("labels", ()) if not entry.is_on_request(title)
            ),
            "licence": entry.licence,
            "on_disk": all(local_path(file).exists() for file in entry.files.values()),
            "about": entry.about,
            "credit": entry.credit,
        }
        for name, entry in catalog().items()
    )
    rows = (
        [row.name, row.language, row.labels, row.licence, "yes" if row.on_disk else "no", row.about]
        for row in table.itertuples()
    )
    show_table("The catalog", ["name", "language", "label sets", "licence", "on disk", "about"], rows)
    return table
