"""One grammar for every command: a YAML file, then `dotted.key=value` on top of it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from labelprobe.config.schema import SHORTHAND, S, validate
from labelprobe.config.shipped import config_file
from labelprobe.config.yamltext import NULLS, parse_yaml, read_yaml
from labelprobe.errors import UserError

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None


def parse_overrides(words: Iterable[str]) -> dict[str, Any]:
    """Split each word at its first `=`. The value is text, unless it opens a list, a mapping or a quote."""
    keys: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or not all(key.split(".")) or key.startswith("-"):
            raise UserError(f"Expected key=value, found '{word}'. Quote a value that holds spaces.")
        keys.pop(key, None)
        if value.startswith(("[", "{", '"', "'")):
            keys[key] = parse_yaml(value, f"The value of {key}")
        else:
            keys[key] = None if value in NULLS else value
    return keys


def load_config(schema: type[S], source: ConfigSource, keys: Mapping[str, Any]) -> S:
    if source is None or isinstance(source, Mapping):
        data = dict(source or {})
    elif schema.folder_key and Path(source).is_dir():
        data = {schema.folder_key: source}
    else:
        data = read_yaml(config_file(source))
    for pair in schema.all_alternatives():
        for given, other in (pair, pair[::-1]):
            if given in keys:
                data.pop(other, None)
    # Shorter keys first, so that `corpus.text=body corpus=file.csv` works in either order.
    for key in sorted(keys, key=lambda key: key.count(".")):
        data = _assign(data, key.split("."), keys[key], key)
    return validate(schema, data)


def _assign(node: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(node, str) and head == "0":
        node = [node]  # A list's only item may be given bare.
    if isinstance(node, list | tuple):
        given = [item.get(SHORTHAND) if isinstance(item, Mapping) else item for item in node]
        names = [Path(item).stem if isinstance(item, str) else None for item in given]
        head = str(names.index(head)) if head in names and not head.isdecimal() else head
        if not head.isdecimal() or int(head) >= len(node):
            raise UserError(f"{key}: '{head}' must be a position in a list of {len(node)}, counted from 0.")
        return [_assign(item, rest, value, key) if i == int(head) else item for i, item in enumerate(node)]
    if not isinstance(node, Mapping):
        node = {} if node is None else {SHORTHAND: node if isinstance(node, str) else str(node)}
    return {**node, head: _assign(node.get(head), rest, value, key)}
