"""Tables, figures, methods and references, down to a real LaTeX."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from every_command import EVERY, HOSTILE
from matplotlib.colors import to_rgb
from planted import record

import labelprobe
from labelprobe.corpus.catalog import catalog, lexicon_catalog
from labelprobe.reporting import figures, latex, references
from labelprobe.reporting.page import Table, cell
from labelprobe.reporting.spreadsheet import write_csv

ACL_PAGE = r"""\documentclass[11pt,twocolumn]{article}
\usepackage[a4paper,margin=2.5cm]{geometry}
\setlength\columnsep{0.6cm}
\usepackage[T1]{fontenc}
\usepackage{times,booktabs,graphicx,natbib}
\renewcommand\small{\fontsize{9}{10}\selectfont}
\let\shrink\resizebox
\newsavebox\table@
\renewcommand\resizebox[3]{\sbox\table@{#3}\typeout{WIDTH \the\wd\table@ \the\linewidth}\shrink{#1}{#2}{#3}}
\begin{document}
""".replace("table@", "whole")
FIGURE = {"value": -0.25, "low": -0.5, "high": 0.125, "n": 860}


def typeset(files):
    """The log of a page that holds these files."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on the PATH")
    inputs = "".join(f"x \\input{{{Path(file).as_posix()}}}\\clearpage\n" for file in files)
    Path("paper.tex").write_text(f"{ACL_PAGE}{inputs}\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


def assert_fits(log):
    widths = [(float(table), float(room)) for table, room in re.findall(r"WIDTH ([\d.]+)pt([\d.]+)pt", log)]
    assert widths and all(table < 1.2 * room for table, room in widths), "shrunk past reading"
    assert not re.findall(r"Float too large.*|Overfull \\hbox \(\d\d+\..*", log)


def test_every_table_of_every_command_compiles_and_fits(unbroken):
    runs = [unbroken(command)[1] for command in EVERY]
    files = [path for run in runs for path in run.path.glob("tables/*.tex")]
    assert all(path.with_suffix(".csv").exists() and "n = " in path.read_text() for path in files)
    assert_fits(typeset(files))
    typeset([run.path / "paper/methods.tex" for run in runs])


def test_a_huge_table_with_any_names_compiles_in_parts():
    names = [*HOSTILE, "שלום עולם", "😀", "(x", "[y", "Größe 50%", "a_b" * 60, "W" * 300, "word " * 500]
    rows = [[name, *[cell(FIGURE)] * len(names)] for name in names * 5]
    table = Table(" ".join(names[:-3]), ["(name", *(("[group", name[:60]) for name in names)], rows)
    Path("t.tex").write_text(latex.HEAD + latex.render_table(table, "t", ""), encoding="utf-8")
    assert Path("t.tex").read_text(encoding="utf-8").count("$-$0.250") == len(rows) * len(names)
    assert_fits(typeset(["t.tex"]))


def test_a_caption_gives_n_and_what_the_intervals_are():
    rows = [["a", cell(FIGURE)], ["b", cell(FIGURE | {"n": 12})]]
    assert (
        latex.caption_of(Table("T", ["", "x"], rows), "")
        == "T. Figures rest on n = 12 to 860. Small figures are 95% intervals."
    )
    bare = [["a", cell(FIGURE | {"low": None, "high": None})]]
    assert (
        latex.caption_of(Table("T", ["", "x"], bare), "")
        == "T. Figures rest on n = 860. The figures have no intervals."
    )


def test_a_csv_has_whole_figures_and_no_formula():
    write_csv(
        Table("T", ["name", ("a", "F1")], [["=1+1", cell(FIGURE)], ["שלום", cell(None)]]), Path("t.csv")
    )
    table = pd.read_csv("t.csv")
    assert table.columns.tolist() == ["name", "a / F1", "a / F1 (low)", "a / F1 (high)"]
    assert table.iloc[0].tolist() == ["'=1+1", -0.25, -0.5, 0.125]
    assert table["name"][1] == "שלום" and table.iloc[1, 1:].isna().all()


def test_figures_are_one_column_wide_and_stay_apart_in_grey(rendered_figures):
    run = labelprobe.compare(corpus="sample")
    (width,) = re.findall(rb"MediaBox \[ 0 0 ([\d.]+)", (run.path / "figures/flips.pdf").read_bytes())
    assert float(width) / 72 * 2.54 == pytest.approx(7.7, abs=0.02)
    colours = [to_rgb(colour) for colour in (figures.BLUE, figures.ORANGE, figures.PALE)]
    dark, middle, light = (0.3 * red + 0.59 * green + 0.11 * blue for red, green, blue in colours)
    assert middle - dark > 0.2 and light - middle > 0.2
    agreement = pd.read_csv(run.path / "tables/agreement-on-sample.csv").iloc[0]
    assert agreement["kappa (low)"] == pytest.approx(record(run, "kappa")["low"])


def test_the_methods_follow_the_settings_and_cite_what_was_used(zoo, tiny_encoder):
    tuned = labelprobe.train(
        model=tiny_encoder, train=zoo, epochs=1, batch_size=8, learning_rate=3e-4, lora="true"
    )
    methods = (tuned.path / "paper/methods.txt").read_text()
    for fact in (
        "zoo under original (240 rows)",
        "held out 24",
        "rate of 0.0003",
        "batches of 8",
        "(Hu et al., 2022) of rank 16",
    ):
        assert fact in methods
    assert "threshold" not in methods and "seeds" not in methods
    cited = re.findall(r"\\citep\{(.*?)\}", (tuned.path / "paper/methods.tex").read_text())
    listed = re.findall(r"(?m)^@\w+\{(.*),", (tuned.path / "paper/references.bib").read_text())
    assert set(",".join(cited).split(",")) == set(listed)
    keys = {"threshold": {"precision": 0.9}, "class_weights": "balanced"}
    baseline = (
        labelprobe.train(models=["svm"], train="sample", **keys).path / "paper/methods.txt"
    ).read_text()
    assert all(
        fact in baseline for fact in ("(384 rows)", "precision of at least 0.9", "weights were balanced")
    )
    assert "AdamW" not in baseline and "rude (model-labelled)" in baseline


def test_every_public_corpus_and_lexicon_is_cited_by_its_own_works():
    for name, entry in (catalog() | lexicon_catalog()).items():
        if entry.files:
            cited = references.cited_for(f"{entry.credit} Licence: {entry.licence}.")
            assert entry.cite and re.findall(r"@([\w-]+)", cited) == list(entry.cite), name
    for key in references.entries():
        assert re.fullmatch(r"\([\w -]+( et al\.)?, (\d{4}|n\.d\.)\)", references.as_plain(f"[@{key}]")), key
