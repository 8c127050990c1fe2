"""Going on with a run that was begun when training wrote every handle as @USER."""

from labelprobe.commands.train.config import Config
from labelprobe.config.schema import validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.corpus.cleaning import TrainingCleaning
from labelprobe.store.run import Run


def as_begun(settings: Config) -> Config | None:
    """The settings with the cleaning that they once meant, if such a run is there to be resumed."""
    cleaning = settings.cleaning
    folder = settings.folder("train")
    if cleaning.handles is True and not folder.exists():
        # That was the default, so the run is in the default's folder.
        default = cleaning.model_copy(update={"handles": "remove"})
        folder = settings.model_copy(update={"cleaning": default}).folder("train")
    if settings.overwrite or not all((folder / name).is_file() for name in ("run.json", "config.yaml")):
        return None
    run = Run(folder)
    first_cleaning = cleaning.under_first_defaults()
    if "defaults" in run.info or run.info["command"] != "train":
        return None
    path = folder / "config.yaml"
    stored = validate(TrainingCleaning, read_yaml(path).get("cleaning", {}), str(path))
    if stored.model_dump() != first_cleaning.model_dump():
        return None
    return settings.model_copy(update={"cleaning": first_cleaning, "out": str(folder)})
