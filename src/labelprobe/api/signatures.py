"""A command's Python signature and docstring, written from its `Config`."""

from collections.abc import Collection
from dataclasses import dataclass
from textwrap import fill
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from labelprobe.commands import described, part_of
from labelprobe.config.schema import Location, Schema, nested_schemas
from labelprobe.corpus.spec import CorpusSpec
from labelprobe.judges.spec import RunSpec

WIDTH = 104
_CONFIG = "A YAML file, a shipped config's name, or a mapping of keys. Keyword arguments go on top of it."
_OTHER_KEYS = 'Dotted keys, as on the command line: **{"corpus.text": "body"}.'
_CORPUS = (
    "A corpus is a catalog name, a file, a DataFrame, a Dataset or a DatasetDict with the columns text and "
    'label, or a mapping such as {"data": frame, "text": "body", "labels": {"hate": {"column": "tag"}}}. '
    "Under `corpus`, it may be a list of texts."
)
_JUDGE = (
    "A judge is a trained Run, a function from a list of texts to the positive class's probabilities, a "
    'Judge, a transformers pipeline, an object with predict_proba, or a mapping such as {"llm": MODEL}, '
    '{"classifier": MODEL} or {"saved": FILE}.'
)


@dataclass(frozen=True)
class Argument:
    """A top-level key. `annotation` is Python source, in the names of `api.types`."""

    name: str
    annotation: str
    default: Any
    """`...` where the key is required, or its default is computed."""
    description: str


def arguments_of(command: str) -> list[Argument]:
    """A command's keys, with those that say what to work on first."""
    fields = part_of(command, "config").Config.model_fields
    arguments = [_argument(name, field, fields) for name, field in fields.items()]
    return sorted(
        arguments,
        key=lambda argument: not any(kind in argument.annotation for kind in ("CorpusLike", "JudgeLike")),
    )


def returned_by(command: str) -> str:
    """The name of the type that a command returns."""
    return "Run" if "out" in part_of(command, "config").Config.model_fields else "DataFrame"


def docstring_of(command: str) -> str:
    """What `help` shows for a command: its summary, its arguments and an example."""
    summary, example = described(command)
    arguments = arguments_of(command)
    entries = {
        "config": _CONFIG,
        **{argument.name: argument.description for argument in arguments},
        "**keys": _OTHER_KEYS,
    }
    lines = [
        fill(f"{name}: {text}", WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, text in entries.items()
    ]
    annotations = " ".join(argument.annotation for argument in arguments)
    notes = [
        fill(note, WIDTH)
        for kind, note in {"CorpusLike": _CORPUS, "JudgeLike": _JUDGE}.items()
        if kind in annotations
    ]
    return "\n\n".join([summary, *notes, "\n".join(["Args:", *lines]), f"Example:\n{example}"])


def _argument(name: str, field: FieldInfo, siblings: Collection[str]) -> Argument:
    options = _options(field.rebuild_annotation())
    if name == "corpus":
        options.insert(1, "Texts")
    if name == "corpora" and "corpus" in siblings:
        options.append("Sequence[CorpusLike]")
    if field.default_factory:  # Its items have names of their own, so a list will do.
        options += ["StrPath", "Sequence[StrPath]"]
    description = field.description or ""
    inner = list(dict.fromkeys(nested_schemas(field.annotation)))
    if len(inner) == 1 and (inner[0] is not CorpusSpec or name == "corpus"):
        description += f" Its keys: {', '.join(inner[0].model_fields)}."
    is_plain = not field.is_required() and not field.default_factory and not isinstance(field.default, Schema)
    return Argument(name, " | ".join(dict.fromkeys(options)), field.default if is_plain else ..., description)


def _options(annotation: Any) -> list[str]:
    """The types that may be given for a field, which are more than the one that it is converted to."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        is_location = get_args(Location)[1] in arguments
        return ["StrPath"] if is_location else _options(arguments[0])
    if origin in (Union, UnionType):
        if RunSpec in nested_schemas(annotation):
            return ["JudgeLike", *(["None"] if NoneType in arguments else [])]
        return list(dict.fromkeys(option for argument in arguments for option in _options(argument)))
    if origin is tuple:
        items = _options(arguments[0])
        return [*items, f"Sequence[{' | '.join(items)}]"]
    if origin is dict:
        return [f"Mapping[str, {' | '.join(_options(arguments[1]))}]"]
    if origin is Literal:
        return [f"Literal[{', '.join(map(repr, arguments))}]"]
    if annotation is NoneType:
        return ["None"]
    if issubclass(annotation, Schema):
        corpus = annotation.model_fields.get("corpus")
        if annotation is CorpusSpec or (corpus and CorpusSpec in nested_schemas(corpus.annotation)):
            return ["CorpusLike"]
        has_shorthand = annotation.expand.__func__ is not Schema.expand.__func__  # type: ignore[attr-defined]
        return ["StrPath", "Keys"] if has_shorthand else ["Keys"]
    return [annotation.__name__]
