import hashlib
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import labelprobe
from labelprobe import UserError
from labelprobe.corpus.catalog import PinnedFile, catalog, fetch
from labelprobe.corpus.loading import load_corpus
from labelprobe.corpus.spec import CorpusSpec

COUNTS = {
    "olid": (14_100, {"original": 4_640, "abuseval": 2_927}),
    "davidson": (24_783, {"hate": 1_430, "offensive": 20_620}),
    "hebrew-facebook": (5_217, {"original": 2_066}),
    "hebrew-twitter": (15_881, {"original": 1_200}),
    "hatecheck": (3_728, {"original": 2_563}),
    "hatecheck-de": (3_645, {"original": 2_550, "annotators": 2_495}),
    "extended-hatecheck": (3_634, {"original": 2_277}),
    "hatecheck-criteria": (3_728, {"original": 2_563}),
    "legal-de": (157, {"punishable": 23}),
    "latent-hatred": (21_480, {"implicit": 7_100, "hate": 8_189}),
    "annotation-paradigms": (200, {"original": 100, "g1": 141, "g2": 115, "g3": 156}),
    "paradetox": (11_927, {}),
    "hebrew-detox": (600, {}),
    "detox-ratings": (1_410, {}),
    "kern": (3_000, {"hate": 744, "offensive": 1_791}),
    "md-agreement": (10_753, {"offensive": 1_962 + 388 + 1_018}),
    "textclass": (5_000, {"original": 2_500}),
    "toxic-chat": (2_000, {"original": 160}),
    "toxic-spans": (2_690, {}),
}


@cache
def public(name):
    return load_corpus(CorpusSpec(name=name))


@pytest.mark.parametrize("name", COUNTS)
def test_published_counts(mirror, name):
    rows, positives = COUNTS[name]
    assert len(public(name)) == rows
    assert {each: (public(name).labels[each].values == "positive").sum() for each in positives} == positives
    assert "Licence" in public(name).credit


def test_what_trips_a_loader(mirror):
    assert public("detox-ratings").label_set().values.value_counts().to_dict() == {"kept": 1_132, "lost": 254}
    assert public("olid").rows["split"].value_counts().tolist() == [13_240, 860]
    assert public("davidson").rows["text"].str.contains("\n").sum() == 917
    assert public("hebrew-twitter").dropped == {"blank label": 113, "blank text": 2}
    assert public("latent-hatred").labels["implicit"].covered.sum() == 21_480 - 1_089
    assert public("hatecheck").rows["group"].nunique() == 845
    assert (
        sum(each.covered.astype(int) for each in public("hatecheck").label_sets(["annotator_*"])) == 5
    ).all()
    assert len(public("annotation-paradigms").label_sets(["g?_*"])) == 60
    criteria = public("hatecheck-criteria").columns
    assert criteria["group_insult"].value_counts().to_dict() == {"": 1_925, "yes": 1_635, "no": 168}
    spelling = criteria[criteria["functionality"].str.startswith("spell_")]
    assert (len(spelling), set(spelling["dominance"]), "" in set(spelling["target_type"])) == (
        760,
        {"no"},
        False,
    )
    assert "race " not in set(criteria["target_type"])


def test_the_votes_and_the_models_labels(mirror):
    kern = public("kern").labels
    assert [int((~labels.covered).sum()) for labels in kern.values()] == [17, 3]
    assert len(kern["offensive"].flat_votes.voters) == 917
    tweets = public("md-agreement")
    assert tweets.rows["split"].value_counts().to_dict() == {
        "train": 6_592,
        "test": 3_057,
        "validation": 1_104,
    }
    assert len(tweets.label_set().flat_votes.voters) == 819
    for group in ("g1", "g2", "g3"):  # The first release cut this column at 0.5.
        shares = public("annotation-paradigms").columns[f"{group}_share"].astype(float)
        assert public("annotation-paradigms").labels[group].shares()[:, 1] == pytest.approx(shares)
    people, *models = public("textclass").labels.values()
    assert [(labels.model_labelled, labels.covered.sum()) for labels in models] == [(True, 750)] * 9
    assert [(labels.codes() != people.codes())[labels.covered].sum() for labels in models[:2]] == [27, 54]
    _, *policies = public("toxic-chat").labels.values()
    assert [(labels.model_labelled, (~labels.covered).sum()) for labels in policies] == [
        (True, 16),
        (True, 4),
    ]
    spans = public("toxic-spans")
    assert (spans.columns["spans"][spans.rows["split"] == "test"] == "[]").sum() == 394


def test_the_suites_share_one_split_by_template(mirror):
    sides = {}
    for name in ("hatecheck", "hatecheck-de", "extended-hatecheck", "hatecheck-criteria"):
        for template, split in public(name).rows[["group", "split"]].itertuples(index=False):
            assert sides.setdefault(template, split) == split
    assert list(sides.values()).count("test") / len(sides) == pytest.approx(0.2, abs=0.01)


def test_the_sample_needs_no_download_and_says_that_a_model_made_it():
    sample = public("sample")
    assert len(sample) == sample.rows["key"].nunique() == 480
    assert all(labels.model_labelled for labels in sample.labels.values())
    assert not (
        (sample.labels["attack"].values == "positive") & (sample.labels["rude"].values == "negative")
    ).any()
    assert set(labelprobe.corpora()["name"]) == set(catalog()) > set(COUNTS)


@pytest.fixture
def host(tmp_path, monkeypatch):
    (tmp_path / "host/a b").mkdir(parents=True)
    (tmp_path / "host/a b/c.csv").write_bytes(b"text\nhello\n")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "host")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("LABELPROBE_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.delenv("LABELPROBE_DATA", raising=False)
    yield PinnedFile(path="a b/c.csv", sha256=hashlib.sha256(b"text\nhello\n").hexdigest())
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(host, tmp_path):
    assert fetch(host).resolve() == tmp_path / "data/a b/c.csv"
    (tmp_path / "host/a b/c.csv").unlink()
    assert fetch(host).read_bytes() == b"text\nhello\n"


@pytest.mark.parametrize(
    ("change", "cause"), [({"sha256": "0" * 64}, "checksum"), ({"path": "gone.csv"}, "404")]
)
def test_a_failed_download_says_where_to_put_the_file(host, tmp_path, change, cause):
    with pytest.raises(UserError, match=rf"(?s){cause}.*put it at {tmp_path}/data/"):
        fetch(host.model_copy(update=change))
    assert not list(tmp_path.glob("data/**/*.csv"))


def test_a_mirror_folder_is_checked_too(host, tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPROBE_MIRROR", str(tmp_path / "host"))
    fetch(host).write_text("changed")
    with pytest.raises(UserError, match="pinned checksum"):
        fetch(host)
