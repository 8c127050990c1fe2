"""`help` and an editor's completion are enough to use the package."""

import doctest
import inspect
import pickle
import pydoc

import pytest

import labelprobe
from labelprobe.api.stub import STUB, stub_text
from labelprobe.commands import COMMANDS, part_of


def test_the_stub_is_what_the_schemas_give():
    assert STUB.read_text(encoding="utf-8") == stub_text(), "Run `make stub`."
    compile(stub_text(), STUB.name, "exec")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_key_is_a_typed_and_described_keyword(command):
    function = getattr(labelprobe, command)
    parameters = inspect.signature(function).parameters
    shown = pydoc.render_doc(function)
    for key in part_of(command, "config").Config.model_fields:
        assert parameters[key].kind is inspect.Parameter.KEYWORD_ONLY
        assert f"{key}: {parameters[key].annotation}" in shown
        assert f"\n    {key}: " in function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function


def test_the_example_of_every_public_name_runs(random_decoder, tiny_encoder, capsys):
    documented = [getattr(labelprobe, name) for name in labelprobe.__all__]
    for each in [*documented, labelprobe.Run.value, labelprobe.Run.predict, labelprobe.Run.table]:
        source = "".join(
            example.source for example in doctest.DocTestParser().get_examples(inspect.getdoc(each))
        )
        assert "labelprobe." in source, each
        source = source.replace("HuggingFaceTB/SmolLM2-135M-Instruct", str(random_decoder))
        exec(
            source.replace("sentence-transformers/all-MiniLM-L6-v2", str(tiny_encoder)),
            {"labelprobe": labelprobe},
        )
