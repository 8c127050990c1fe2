"""What loading any transformers model has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging
from transformers.utils.hub import cached_file

from labelprobe.errors import UserError, first_line, listing
from labelprobe.files import folder_digest


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' warnings and progress bars inside the block."""
    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keep transformers quiet while it loads `name`, and turn its failure into a message."""
    if name.startswith(("/", ".")) and not Path(name).is_dir():
        raise UserError(f"There is no model folder {name}.")
    try:
        with quietly():
            yield
    except UnpicklingError:
        raise UserError(f"Can't load the model {name}: its weights are damaged, or would run code.") from None
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        hint = "Give a model's folder or its Hugging Face id."
        if "trust_remote_code" in str(error):
            hint = "It needs its author's code to run; if you trust that, set trust_remote_code=true."
        raise UserError(f"Can't load the model {name}: {first_line(error)} {hint}") from None


def load_tokenizer(name: str, **options: Any) -> Any:
    """Load a model's tokenizer, and give it a padding token if it has none."""
    with loading(name):
        tokenizer: Any = AutoTokenizer.from_pretrained(name, **{"trust_remote_code": False, **options})
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        # transformers builds an empty tokenizer when the files are missing, and every word becomes unknown.
        raise UserError(f"{name} has no tokenizer files. Save the tokenizer beside the model.")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token
    return tokenizer


def token_limit(config: Any, tokenizer: Any) -> int | None:
    """The most tokens that the model takes, or None if neither it nor its tokenizer states a limit."""
    positions = getattr(config, "max_position_embeddings", None) or 0
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet", "longformer"):
        positions -= 2  # These count positions from after the padding index.
    stated = [limit for limit in (positions, tokenizer.model_max_length) if 0 < limit < 10**7]
    return min(stated, default=None)


def revision(name: str, marker: str = "config.json") -> str:
    """What pins the weights: a hash of a folder's files, or the Hub commit from which `marker` comes."""
    if Path(name).is_dir():
        return f"sha256:{folder_digest(Path(name))}"
    with loading(name):
        return Path(str(cached_file(name, marker))).parent.name


def load_body(name: str, config: Any, trust: bool) -> Any:
    """Load a model without any head; of an encoder-decoder, only its encoder."""
    with loading(name):
        model, report = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True, trust_remote_code=trust
        )
    unused = ("pooler", "decoder")
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(unused))
    if missing:
        raise UserError(
            f"{name} can't embed texts: it lacks {listing(missing, 3)}. Name a pretrained encoder."
        )
    return model.get_encoder() if config.is_encoder_decoder else model
