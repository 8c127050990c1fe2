"""Loading a language model and its adapter, with no weight left at random."""

import warnings
from typing import Any

from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, GenerationConfig

from labelprobe.errors import UserError, first_line, listing
from labelprobe.models.hardware import DTYPES, start
from labelprobe.models.llm.settings import LLMSettings
from labelprobe.models.loading import loading


def load_weights(settings: LLMSettings, config: Any, tokenizer: Any, precision: str) -> Any:
    """Load a language model and any adapter onto this process's device, set to generate greedily."""
    auto_class: Any = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    with loading(settings.llm):
        model, report = auto_class.from_pretrained(
            settings.llm,
            dtype=DTYPES[precision],
            device_map=start(),
            trust_remote_code=settings.trust_remote_code,
            output_loading_info=True,
        )
    if missing := sorted(report["missing_keys"]):
        raise UserError(f"{settings.llm} is not a whole language model: it lacks {listing(missing, 3)}.")
    if settings.adapter:
        model = _with_adapter(model, settings.adapter)
    # A model's own settings may sample or penalise repeats, which greedy text must not.
    shipped = model.generation_config
    end_tokens = shipped.eos_token_id if isinstance(shipped.eos_token_id, list) else [shipped.eos_token_id]
    model.generation_config = GenerationConfig(
        do_sample=False,
        eos_token_id=sorted({*end_tokens, tokenizer.eos_token_id} - {None}) or None,
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=shipped.bos_token_id,
        decoder_start_token_id=shipped.decoder_start_token_id,
    )
    return model.eval()


def _with_adapter(model: Any, adapter: str) -> Any:
    from peft import PeftConfig, PeftModel

    with loading(adapter), warnings.catch_warnings():
        config = PeftConfig.from_pretrained(adapter)
        if config.is_prompt_learning or config.task_type not in (None, "CAUSAL_LM", "SEQ_2_SEQ_LM"):
            raise UserError(f"adapter: {adapter} is not a LoRA adapter for generating text.")
        # peft only warns of this, and the model would then answer as if it had no adapter.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        try:
            # Left unmerged: adding a small update to half-precision weights would round much of it away.
            return PeftModel.from_pretrained(model, adapter).get_base_model()
        except (RuntimeError, UserWarning) as error:
            raise UserError(
                f"adapter: {adapter} does not fit {model.name_or_path}: {first_line(error)}"
            ) from None
