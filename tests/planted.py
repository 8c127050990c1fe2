"""Corpora with planted answers, tiny real models that can learn them, and reading a run's figures."""

import csv
import json
import random
import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent
FILLER = (
    "the a river stone cloud walks sees near under green slow small field road bird song hill rain old new"
)
WORDS = [*FILLER.split(), "walrus", "otter", "heron", "שלום", "user", "url", "@"]
FAST = {"epochs": 6, "batch_size": 16, "learning_rate": 1e-2, "max_length": 32}


def planted_rows(count, seed=0):
    rng, rows = random.Random(seed), {}
    while len(rows) < count:
        animal = ("walrus", "otter", "heron")[len(rows) % 3]
        words = rng.choices(FILLER.split(), k=rng.randint(3, 12))
        words.insert(rng.randrange(len(words)), animal)
        row = {"id": f"{seed}-{len(rows)}", "text": " ".join(words), "animal": animal}
        rows.setdefault(row["text"], row | {"label": int(animal == "walrus"), "wide": int(animal != "heron")})
    return list(rows.values())


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def record(run, metric, **keys):
    """The one record with these keys. `class`, `slice` and `of` must be null unless they are given."""
    wanted = {"metric": metric, "class": None, "slice": None, "of": None}
    wanted |= {key.rstrip("_"): value for key, value in keys.items()}
    records = json.loads((run.path / "metrics.json").read_text(encoding="utf-8"))
    found = [each for each in records if all(each[key] == value for key, value in wanted.items())]
    assert len(found) == 1, f"{len(found)} records match {wanted}"
    return found[0]


def value(run, metric, **keys):
    return record(run, metric, **keys)["value"]


def card_code(run):
    """What the model card's own example defines."""
    names = {"FOLDER": str(run.path / "model")}
    exec((run.path / "model/README.md").read_text().split("```python")[1].split("```")[0], names)
    return names


def build_encoder(folder, architecture="bert", **options):
    """Saved as a masked language model, so it has neither pooler nor head, and no stated maximum length."""
    import torch
    from transformers import AutoConfig, AutoModelForMaskedLM, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *(f"unused{i}" for i in range(20))]
    BertTokenizer({token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 40,
    }
    sizes |= {"hidden_dim" if architecture == "distilbert" else "intermediate_size": 32}
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, vocab_size=len(tokens), pad_token_id=0, **sizes | options)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return folder


def build_decoder(folder, width=32):
    """In bf16 and with no padding token, as most published decoders are."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    tokens = ["<unk>", "<eos>", *WORDS]
    words = Tokenizer(models.WordLevel({token: i for i, token in enumerate(tokens)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, unk_token="<unk>", eos_token="<eos>")
    tokenizer.padding_side = "left"
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokens),
        hidden_size=width,
        intermediate_size=width,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    LlamaForCausalLM(config).to(torch.bfloat16).save_pretrained(folder)
    return folder


def without_its_list_of_files(model):
    """As the first release saved a model, and as whoever tampers with one can make it."""
    about = json.loads((model / "labelprobe.json").read_text())
    del about["files"]
    (model / "labelprobe.json").write_text(json.dumps(about))
    return model


def without_later_files(run):
    """The first release wrote no file for each table, no methods, and other figures."""
    for name in ("figures", "tables", "paper"):
        shutil.rmtree(Path(run, name))
