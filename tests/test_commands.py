"""`select`, `compare` and their result, held against the command line."""

import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import markersift as ms
from conftest import MARKERS, command, found, make_study
from markersift import _messages

QUICK = {"method": "anova", "size": 3, "quiet": True}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "keywords", "words"),
    [
        ("select", {"trees": 20, "seed": 5, "repeats": 2}, "--trees 20 --seed 5 --repeats 2"),
        (
            "select",
            {"method": "mi", "groups": "patient", "batch": "site", "keep": ["age"], "merge": {"x": ["a", "b"]}},
            "--method mi --groups patient --batch site --keep age --merge x=a+b",
        ),
        (
            "compare",
            {"method": ["mrmr", "svm-rfe"], "size": range(2, 7, 2), "fold_column": "site"},
            "--method mrmr,svm-rfe --size 2:6:2 --fold-column site",
        ),
    ],
)
def test_python_and_the_command_agree(study, tmp_path, name, keywords, words):
    X, y = study
    rows, path = np.arange(len(y)), tmp_path / "table.csv"
    extra = {"patient": rows // 2, "site": rows // 20, "age": 30 + rows % 7}
    table = X.assign(kind=y, **{column: values for column, values in extra.items() if column in words})
    table.to_csv(path, index_label="sample")
    done = command(name, path, "--label", "kind", "-o", tmp_path / "command", *words.split())
    assert done.returncode == 0, done.stderr

    result, theirs = getattr(ms, name)(table.iloc[::-1, ::-1], "kind", **keywords), ms.load(tmp_path / "command")
    assert found(result) == found(theirs) == found(getattr(ms, name)(path, "kind", **keywords))
    result.save(tmp_path / "python")
    ours, expected = files(tmp_path / "python"), files(tmp_path / "command")
    assert ours.keys() == expected.keys()
    assert {path.name for path in ours if ours[path] != expected[path]} <= {"results.json", "report.html"}
    if name == "select":
        pd.testing.assert_frame_equal(result.predict(table), theirs.predict(path).set_axis(table.index))


def test_a_result_has_tables_and_survives_pickling(study):
    result = pickle.loads(pickle.dumps(ms.select(*study, **QUICK)))
    assert set(result.panel.feature) == set(result.ranking.feature[:3]) == MARKERS
    assert (len(result.ranking), len(result.predictions), len(result.comparison)) == (40, 5 * 60, 0)
    right = result.predictions.predicted == result.predictions["class"]
    assert result.performance.estimate["accuracy"] == pytest.approx(right.mean())
    cohort, truth = make_study(seed=1)
    right = result.predict(cohort[["g1", "g2", "g0"]]).predicted == truth
    assert result.evaluate(cohort, truth).estimate["sensitivity_a"] == pytest.approx(right[truth == "a"].mean())
    assert "g1" in repr(result)
    assert result.record["command"] == "markersift.select(X=<DataFrame>, y=<Series>, method='anova', size=3)"


def test_a_notebook_shows_names_as_text(study):
    X, y = study
    html = ms.select(X.rename(columns={"g1": "<img src=x>"}), y, **QUICK)._repr_html_()
    assert "img src=x" in html
    assert "<img src=x" not in html


def test_a_comparison_has_its_winners_model(study, tmp_path):
    result = ms.compare(*study, method="anova", size=[1, 3], out=tmp_path, quiet=True)
    assert list(result.comparison.dropna(subset="size")["size"]) == [3, 1]
    assert ms.load(tmp_path).predict(study[0]).equals(ms.select(*study, **QUICK).predict(study[0]))


def test_an_earlier_result_is_replaced_only_by_force(study, tmp_path):
    result = ms.select(*study, out=tmp_path, **QUICK)
    with pytest.raises(FileExistsError, match="force=True"):
        result.save(tmp_path)
    ms.select(*study, out=tmp_path, force=True, **QUICK | {"size": 2})
    assert len(ms.load(tmp_path).panel) == 2
    (tmp_path / "results.json").write_text("{")
    with pytest.raises(ms.FormatError, match=r"results\.json"):
        ms.load(tmp_path)
    with pytest.raises(FileNotFoundError):
        ms.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"iner_folds": 5}, r"^iner_folds: there is no such option \(did you mean `inner_folds`"),
        ({"folds": 3, "no_validation": True}, "^folds: it does not go with no_validation=True$"),
        ({"method": "mi", "drop": 1}, '^drop: it does not apply to method="mi" with classifier="logistic"$'),
        ({"size": [3, 4]}, "^size: select takes one value"),
        ({"size": False}, "^size: "),
        ({"positive": "--size 3"}, '^positive: there is no class "--size 3"'),
        ({"groups": "G1x"}, '^groups: there is no column or row "G1x"'),
        ({"threads": 0}, "^threads: "),
    ],
)
def test_a_wrong_call_is_named_in_pythons_spelling(study, keywords, message):
    with pytest.raises(ms.SettingError, match=message):
        ms.select(*study, **keywords)


def test_a_warning_points_at_the_call(study):
    X, y = study
    with pytest.warns(ms.DataWarning, match="Left out for having no") as caught:
        result = ms.select(X, y.mask(y.index == "s0"), **QUICK)
    assert (caught[0].filename, len(result.predictions)) == (__file__, 5 * 59)
    assert result.warnings == [str(caught[0].message)]


def test_a_bar_appears_after_a_second(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(_messages, "monotonic", lambda: clock[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with _messages.progress_bar(quiet=False) as show:
        show(0.1)
        assert not capsys.readouterr().err
        clock[0] = 2
        show(0.4)
        assert "40%" in capsys.readouterr().err


def test_a_log_gets_a_plain_line_now_and_then(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(_messages, "monotonic", lambda: clock[0])
    with _messages.progress_bar(quiet=False) as show:
        for clock[0] in range(15):
            show(clock[0] / 15)
    assert capsys.readouterr().err == "40% done, about 0:00:09 left\n80% done, about 0:00:03 left\n"


def test_a_name_in_a_message_cannot_drive_the_terminal(study):
    X, y = study
    with pytest.raises(ms.DataError, match=r'"a \[2J b"'):
        ms.select(X.assign(**{"a\x1b[2J\x9bb": [*range(59), "word"]}), y, **QUICK)


def test_numpys_truth_values_are_pythons(study):
    plain = ms.select(*study, no_validation=True, **QUICK).record["settings"]
    assert ms.select(*study, no_validation=np.True_, tune_candidates=np.False_, **QUICK).record["settings"] == plain


ENDLESS = """
import numpy as np, markersift
rng = np.random.default_rng(0)
try:
    markersift.select(rng.normal(size=(100, 2000)), np.arange(100) % 2, permutations=100_000, threads=1)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_long_run_shows_progress_and_stops_at_ctrl_c():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as process:
        try:
            while (character := process.stderr.read(1)) != "%":
                assert character
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped\n"
        finally:
            process.kill()


def test_the_command_starts_without_numpy():
    code = "import sys, markersift.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert command("--version").stdout == f"markersift {ms.__version__}\n"
    assert command("select").returncode == 2
