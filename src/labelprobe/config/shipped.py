"""The configs that come with labelprobe: inside the installed package, or at the top of a checkout."""

import os
from pathlib import Path

from labelprobe.errors import UserError, suggestion

_PACKAGE = Path(__file__).parent.parent
FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent.parent / "configs"


def shipped_configs() -> dict[str, Path]:
    """The file of each shipped config, by name."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}


def config_file(source: str | os.PathLike[str]) -> Path:
    """The path of a config. A bare name that is no file of the user's means a shipped config."""
    path = Path(source).expanduser()
    name = os.fspath(source)
    if path.is_file() or path.suffix or path.name != name:
        return path
    shipped = shipped_configs()
    if name not in shipped:
        raise UserError(f"There is no file or shipped config '{name}'. {suggestion(name, shipped)}")
    return shipped[name]
