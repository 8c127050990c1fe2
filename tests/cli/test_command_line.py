import re
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import ROOT, value

import labelprobe
from labelprobe import UserError
from labelprobe.cli import main
from labelprobe.cli.help import described_keys
from labelprobe.commands import COMMANDS, part_of
from labelprobe.commands.train.config import Config
from labelprobe.config.overrides import load_config, parse_overrides
from labelprobe.config.schema import resolved
from labelprobe.config.yamltext import parse_yaml


def configured(*words, source=None):
    return load_config(Config, source or {"model": "svm", "train": "olid"}, parse_overrides(words))


def test_scalars_stay_text_until_the_schema_reads_them(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "\ufeffmodel: svm\ntrain: a\nlearning_rate: 2e-5\nlora: null\n"
        "corpora: {a: {path: a.csv, labels: {x: {positive: [yes, 007], negative: [no, null, OFF]}}}}"
    )
    config = configured(source=tmp_path / "c.yaml")
    rule = config.corpora["a"].labels["x"]
    assert (config.learning_rate, config.lora, rule.positive, rule.negative) == (
        2e-5,
        None,
        ("yes", "007"),
        ("no", "null", "OFF"),
    )


@settings(derandomize=True, deadline=None)
@given(st.text().map("Answer: {}".format))
def test_an_override_is_split_at_its_first_equals_sign_only(text):
    assert parse_overrides([f"prompt={text}=x"]) == {"prompt": f"{text}=x"}


def test_overrides_refine_shorthands_lists_and_alternatives():
    assert configured("corpora.a.split_seed=3", "corpora.a=olid").corpora["a"].split_seed == 3
    assert configured("train=a.csv", "train.corpus.text=body").train[0].corpus.text == "body"
    assert configured("train=a.csv", "train.0.corpus.text=body").train[0].corpus.text == "body"
    listed = load_config(
        part_of("audit", "config").Config,
        None,
        parse_overrides(["corpora=[a.csv,c.csv]", "corpora.c.text=x", "corpora.c.id=y"]),
    )
    assert (listed.corpora["c"].text, listed.corpora["c"].id) == ("x", "y")
    assert configured("train=[{corpus: olid}]", "train.0.limit=5").train[0].limit == 5
    config = configured("model=majority", "seed=4", source={"models": ["svm"], "seeds": [0], "train": "olid"})
    assert (config.model, config.seed, config.is_grid) == ("majority", 4, False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "epoch=2"], "Did you mean 'epochs'"),
        (
            ["train", "model=svm", "train=olid", "lora.rnak=2"],
            "lora: unknown key 'rnak'. Did you mean 'rank'",
        ),
        (["train", "model=svm", "train=olid", "epochs=two"], "epochs: .*found 'two'"),
        (["train", "olidd"], "no file or shipped config 'olidd'. Did you mean 'olid'"),
        (["train", "nowhere.yaml"], "Can't read nowhere.yaml"),
        (["train", "model=svm", "train=olid", "mixes={../x: olid}"], "'train' or 'mixes'|names a folder"),
        (["compair"], "Did you mean 'compare'"),
        (["compare", "corpus=olidd"], "Did you mean 'olid'"),
        (["compare", "corpus=sample", "by=[langauge]"], "Did you mean 'language'"),
        (["compare", "corpus=sample", "--by", "x"], "Expected key=value"),
        (["evaluate", "corpus=sample"], "Name a judge"),
        (["evaluate", "corpus=sample", "judge=org/model"], "judge.classifier=NAME"),
        (["shift", "source=sample", "target=sample"], "'target.aligned' is required"),
        (["report", "out=."], "not a run folder"),
    ],
)
def test_a_mistake_exits_2_with_one_message(words, message, capsys):
    assert main(words) == 2
    assert re.search(message, capsys.readouterr().err.splitlines()[-1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "line 2: the key 'a' is given twice"),
        ("a: " + "[" * 40 + "]" * 40, "nested deeper"),
        ("a: &a [*a]", "nested deeper"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 25)),
            "expands to more",
        ),
    ],
    ids=["twice", "deep", "circular", "aliases"],
)
def test_unreasonable_yaml_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        parse_yaml(text, "c.yaml")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_describes_every_key_and_its_example_is_valid(command, capsys, monkeypatch):
    module = part_of(command, "config")
    assert main([command, "--help"]) == 0
    shown = capsys.readouterr().out
    assert re.sub(r" \\\n +", " ", shown).startswith(f"example:\n  labelprobe {command} {module.EXAMPLE}\n")
    assert max(map(len, shown.splitlines())) <= 100
    assert [key for key, text in described_keys(module.Config) if not re.match(r"\w", text)] == []
    assert getattr(labelprobe, command).__name__ == command


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_config_loads_and_survives_being_written_down(path):
    named = re.search(r"probe\.py (\w+)", path.read_text())
    schema = part_of(named[1] if named else "train", "config").Config
    config = load_config(schema, path, {})
    assert load_config(schema, parse_yaml(yaml.safe_dump(resolved(config)), "copy"), {}) == config


def test_help_a_typo_and_analysis_never_import_torch():
    script = (
        "import sys; from labelprobe.cli import COMMANDS, main\n"
        "assert not any(main([command, '--help']) for command in COMMANDS)\n"
        "assert main(['train', 'epoch=2']) == 2\n"
        "assert main(['compare', 'corpus=sample', 'out=run']) == main(['report', 'run']) == 0\n"
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_demo_runs_as_configured_and_prints_its_table(tiny_encoder, rendered_figures, capsys):
    assert main(["train", str(ROOT / "configs/demo.yaml"), f"model={tiny_encoder}", "epochs=1"]) == 0
    printed = capsys.readouterr()
    assert re.search(
        r"(?s)trained on.*\nsvm +rude +0\.\d{3}.*Report: checkpoints/demo/report.html", printed.out
    )
    assert "rude: 0 -> negative; 1 -> positive" in printed.err
    run, keys = labelprobe.Run("checkpoints/demo"), {"judge": "svm/rude", "corpus": "football"}
    assert value(run, "macro_f1", labels="rude", **keys) > value(run, "macro_f1", labels="attack", **keys)
