"""Reading a legal pack: picking its language, filling in the shared wording and the official texts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from labelprobe.config.schema import SHORTHAND, Location, Many, Schema, validate
from labelprobe.config.yamltext import read_yaml
from labelprobe.errors import UserError, listing, suggestion
from labelprobe.prompts.legal.packs import Norm, Pack
from labelprobe.prompts.wording_files import read_wording

SHIPPED = Path(__file__).parent / "data" / "packs"
WORDING = SHIPPED.parent / "legal-wording.yaml"


def _by_norm(value: Any) -> Any:
    """The key `text_file` as paths by norm. A bare path is the statute's."""
    if not isinstance(value, Mapping):
        return {} if value is None else {"statute": value}
    return {"statute" if key == SHORTHAND else str(key): path for key, path in value.items()}


class PackKeys(Schema):
    """The settings that choose a legal pack, its language and its official texts."""

    pack: Location = Field("stgb-130", description="A shipped legal pack (stgb-130, eu) or a YAML file.")
    language: str | None = Field(
        None, description="The language of the prompts, such as en or de. Default: the pack's first."
    )
    text_file: Annotated[dict[str, Location], BeforeValidator(_by_norm)] = Field(
        {},
        description="A text file with the statute's official wording, in place of the pack's summary; "
        "or one per norm: text_file.statute, text_file.right, text_file.DECOY.",
    )

    def load_pack(self) -> Pack:
        return load_pack(self.pack, self.language, self.text_file)


class _Languages(Schema):
    """A pack's key `languages`, which is checked first because the rest is read by it."""

    languages: Many[str] = Field(min_length=1, description="The languages of the file's texts.")


def shipped_packs() -> dict[str, Path]:
    """The file of each pack that comes with labelprobe, by name."""
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def load_pack(name: str, language: str | None = None, text_files: Mapping[str, str] | None = None) -> Pack:
    """A shipped pack by name, or a YAML file. Each norm's `text` holds the wording that is to be used."""
    path = shipped_packs().get(name, Path(name).expanduser())
    if not path.is_file():
        raise UserError(f"pack: '{name}' is neither a file nor a shipped pack ({listing(shipped_packs())}).")
    data = read_yaml(path)
    head = {}
    if "languages" in data:
        head["languages"] = data.pop("languages")
    languages = validate(_Languages, head, name).languages
    language = language or languages[0]
    if language not in languages:
        raise UserError(f"language: {name} has no texts in '{language}', only in {listing(languages)}.")
    data = _localised(data, language, languages, f"{name}: ")
    shared_wording = read_yaml(WORDING)
    shared_languages = shared_wording.pop("languages")
    pack_wording = data.get("wording") or {}
    if language in shared_languages and isinstance(pack_wording, dict):
        data["wording"] = _localised(shared_wording, language, shared_languages, "") | pack_wording
    pack = validate(Pack, data | {"language": language}, name)
    return _with_texts(pack, name, path.parent, text_files or {})


def other_law(pack: Pack, corpus: str | None) -> str | None:
    """The law that a catalog corpus was labelled under, if that is known and is not the pack's."""
    if corpus is None or corpus in pack.corpora:
        return None
    for name in shipped_packs():
        other_pack = load_pack(name)
        if corpus in other_pack.corpora:
            return other_pack.name
    return None


def wording_used(norm: Norm) -> str:
    """Where a norm's wording comes from, as a phrase for the report."""
    if norm.text_file:
        return f"the file {norm.text_file}"
    return "the pack's own text" if norm.text else "none: the norm does not exist"


def _localised(node: Any, language: str, languages: Sequence[str], where: str) -> Any:
    """The YAML node with each mapping whose keys are languages replaced by the chosen one's value."""
    if isinstance(node, list):
        return [_localised(item, language, languages, f"{where}{i}.") for i, item in enumerate(node)]
    if not isinstance(node, dict):
        return node
    if node and set(node) <= set(languages) and where.endswith("."):
        if language not in node:
            raise UserError(f"{where[:-1]} has no text in '{language}'. Add the key {language} under it.")
        return node[language]
    return {key: _localised(item, language, languages, f"{where}{key}.") for key, item in node.items()}


def _with_texts(pack: Pack, name: str, folder: Path, text_files: Mapping[str, str]) -> Pack:
    """The pack with each norm's text read from its file, where the user or the pack names one."""
    with_text = [key for key, norm in pack.norms.items() if norm.text or norm.text_file]
    if unknown := [key for key in text_files if key not in with_text]:
        raise UserError(
            f"text_file: {name} has no norm '{unknown[0]}' with a text. {suggestion(unknown[0], with_text)}"
        )
    norms = pack.norms
    for key, norm in pack.norms.items():
        if key in text_files:
            path = Path(text_files[key]).expanduser()
            where = f"text_file.{key}"
        elif norm.text_file:
            path = folder / Path(norm.text_file).expanduser()
            full_key = f"decoys.{key}" if key in pack.decoys else key
            where = f"{name}: {full_key}.text_file"
        else:
            continue
        norms[key] = norm.model_copy(update={"text": _read_norm(path, where), "text_file": path.name})
    right = norms.pop("right")
    statute = norms.pop("statute")
    return pack.model_copy(update={"right": right, "statute": statute, "decoys": norms})


def _read_norm(path: Path, key: str) -> str:
    """Wording that is copied from a web page is full of no-break spaces, which become plain ones."""
    return "\n".join(" ".join(line.split()) for line in read_wording(path, key).splitlines())
