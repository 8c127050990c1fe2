"""`corpora`: list and download the catalog."""

from typing import Any

import pandas as pd

from labelprobe.commands.corpora.config import Config
from labelprobe.config.overrides import ConfigSource, load_config
from labelprobe.corpus.catalog import catalog, fetch, local_path
from labelprobe.terminal import say, show_table


def corpora(config: ConfigSource = None, /, **keys: Any) -> pd.DataFrame:
    """List the public corpora with their label sets and licences, and download any of them."""
    for name in load_config(Config, config, keys).download:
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
