import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from linksel import InputError, run_study, write_report
from linksel._display import Chart, Document, Heading, Section, Table
from linksel.report.folder import write_folder
from linksel.report.latex import latex_table
from linksel.report.study.charts import draw
from linksel.study.conclusions.findings import Lines

LABELS = ["<script>alert(1)</script>", "=cmd()", r"\input{x} 5% & $a_b^ #", "../x"]
LARGE = pd.DataFrame(np.geomspace(1e-20, 0.1, 1200).reshape(100, 12)).add_prefix("Outage probability ")
LARGE.insert(0, "Name", "kernel-pca/logistic-regression")
KINDS = ["comparison", "significance", "classes", "overview", "loadings", "projection", "ranks", "cost", "ablation"]


@pytest.fixture(scope="module")
def result():
    codes = np.arange(120) % 4
    rows = np.random.default_rng(0).normal(size=(120, 3)) + codes[:, None]
    table = pd.DataFrame(rows, columns=["[a]_% \N{GREEK SMALL LETTER SIGMA} ≥ 3\x01", "*/ & <b>", "$\\frac$"]).assign(
        y=np.array(LABELS)[codes]
    )
    study = {
        "title": "<script>",
        "features": ["original", "../pca"],
        "spaces": {"../pca": {"like": "pca"}},
        "models": ["decision-tree", "knn"],
        "experiments": [{"kind": kind, "name": f"../{kind}"} for kind in [*KINDS, "sweep"]],
    }
    return run_study(study, data=table, label="y", quick=True, jobs=1)


@pytest.fixture(scope="module")
def out(result, tmp_path_factory):
    return write_report(result, tmp_path_factory.mktemp("report") / "out").parent


def test_the_page_is_offline_and_names_stay_text(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert all(target.startswith(("#", "data:")) for target in re.findall(r'(?:src|href)="([^"]*)', page))


def test_files_stay_inside_the_folder_in_every_format(out):
    assert [path.name for path in out.parent.iterdir()] == ["out"]
    for folder, first, second in [("tables", "csv", "tex"), ("figures", "svg", "pdf")]:
        stems = [{path.stem for path in (out / folder).glob(f"*.{kind}")} for kind in (first, second)]
        assert stems[0] == stems[1] != set()


def test_no_csv_cell_is_a_formula(out):
    cells = pd.read_csv(out / "tables" / "overview-classes.csv").iloc[:, 0]
    assert "'=cmd()" in set(cells)


def test_results_hold_the_study_seed_and_versions(out):
    results = json.loads((out / "results.json").read_text(), parse_constant=pytest.fail)
    assert (results["seed"], results["study"]["models"]) == (42, ["decision-tree", "knn"])
    assert {"linksel", "numpy", "scikit-learn"} <= set(results["versions"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_tables_compile(out, tmp_path):
    tables = "\\clearpage\n".join(path.read_text(encoding="utf-8") for path in (out / "tables").glob("*.tex"))
    tables += latex_table(Table("large", "Large.", LARGE, formats=dict.fromkeys(LARGE, "probability")))
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.search("Overfull|Float too large", done.stdout)


def test_a_latex_table_too_large_for_a_page_is_continued_with_every_cell():
    floats = latex_table(Table("large", "Large.", LARGE, formats=dict.fromkeys(LARGE, "probability"))).split(
        r"\begin{table}"
    )[1:]
    assert len(floats) > 4
    assert all("Name" in each for each in floats)
    assert sum(each.count(r"${\times}10^{-") for each in floats) == 100 * 12


def test_the_result_shows_its_main_table_and_figure(result, out):
    frame = result.to_frame()
    assert list(frame) == [
        "Features",
        "Model",
        "Accuracy (%)",
        "From (%)",
        "To (%)",
        "Macro-F1 (%)",
        "Balanced accuracy (%)",
    ]
    assert frame["Accuracy (%)"].max() == pytest.approx(100 * result.main_comparison.tables["scores"].accuracy.max())
    assert repr(result) == f"<StudyResult: {result.answer[0]}>"
    assert result.plot(Figure().subplots()).get_xlabel() == "Accuracy (%)"
    assert all("<script" not in each._repr_html_() for each in [result, *result.experiments.values()])
    page = (out / "report.html").read_text(encoding="utf-8")
    assert page.index("Accuracy (%)") < page.index("<details")
    assert not re.search(r"macro_|_pct|holm_", page)


@pytest.mark.parametrize(
    ("kind", "values", "texts"),
    [
        ("percent", [97.5, 8.126, 100], ["97.50", "8.13", "100.00"]),
        ("percent", [99.9987, 99.5, 100 - 1e-9], ["99.99870", "99.50000", ">99.99999"]),
        ("percent", [0, 1e-9, 12.0], ["0.00000", "<0.00001", "12.00000"]),
        ("p-value", [1e-12, 0.04321, 1], ["<0.001", "0.043", "1.000"]),
        ("number", [12.345, -3.0, np.nan], ["12.3", "−3.0", "–"]),
        ("number", [1500.0, 20_000.0], ["1,500", "20,000"]),
        ("number", [1e-14, 2.5e-13], ["1.00e-14", "2.50e-13"]),
    ],
)
def test_a_column_has_one_number_of_decimals(kind, values, texts):
    assert [row[0] for row in Table.of("", "", {Heading("Any", kind): values}).text_rows()] == texts


def test_an_input_is_never_overwritten(result, out):
    before = (out / "report.html").stat().st_mtime_ns
    with pytest.raises(InputError, match="also an input"):
        write_report(result, out, inputs=[out / "tables" / "comparison-scores.csv"])
    assert (out / "report.html").stat().st_mtime_ns == before


@pytest.mark.filterwarnings("error")
def test_figures_show_every_name_in_any_script(tmp_path):
    block = Lines("lines", "", pd.DataFrame(np.eye(4), columns=["_first", "视距", "a\x01b", "long " * 90]), "y")
    write_folder(
        Document("", [], [Section("", [Chart("lines", "", lambda figure: draw(block, figure.subplots()))])], {}),
        tmp_path,
        [],
    )
    texts = set(ElementTree.parse(tmp_path / "figures" / "lines.svg").getroot().itertext())
    assert {"_first", "视距", "a b"} <= texts


def test_an_availability_is_never_rounded_up_to_its_target():
    columns = {Heading("Any", "availability"): [99.98996, 99.99871, 99.99999, 100.0]}
    assert [row[0] for row in Table.of("", "", columns).text_rows()] == ["99.989", "99.9987", "> 99.9999", "100"]
