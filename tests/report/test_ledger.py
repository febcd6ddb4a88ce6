import itertools
import os
import signal
import subprocess
import sys

import pytest

from linksel import InputError
from linksel.report.ledger import LEDGER, replace_report
from linksel.report.swap import STAGE


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    files = (path for path in files if STAGE not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_an_earlier_reports_files_go_and_the_users_stay(tmp_path):
    replace_report(tmp_path, {"report.html": b"old", "tables/stale.csv": b"old", "tables/edited.tex": b"old"})
    (tmp_path / "tables" / "edited.tex").write_text("mine")
    (tmp_path / "tables" / "own.csv").write_text("mine")
    replace_report(tmp_path, {"report.html": b"new"})
    assert contents(tmp_path) == {"report.html": "new", "tables/edited.tex": "mine", "tables/own.csv": "mine"}


def test_a_file_that_no_report_wrote_is_not_replaced(cli, tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(InputError, match="not from an earlier report"):
        replace_report(tmp_path, {"report.html": b"new", "results.json": b"new"})
    assert "not from an earlier report" in cli("run", "--out", tmp_path).err
    assert "is a file" in cli("run", "--out", tmp_path / "results.json").err
    assert contents(tmp_path) == {"results.json": "mine"}


def test_an_unwritable_place_is_refused_before_any_fit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: False)  # permissions do not bind root
    assert f"{tmp_path} cannot be written to" in cli("run", "--out", tmp_path / "new").err


OLD = {"report.html": "old", "results.json": "old", "tables/both.csv": "old", "tables/stale.csv": "old"}
NEW = {"report.html": "new", "results.json": "new", "tables/both.csv": "new", "figures/fresh.svg": "new"}
OWN = {"fits.sqlite": "fits", "tables/own.csv": "mine"}
KILLED = f"""
import itertools, os, signal, sys
from pathlib import Path
from linksel.report.ledger import replace_report

steps = itertools.count()
def kill(event, arguments):
    if event in ("os.rename", "os.remove", "os.rmdir") and next(steps) == int(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
replace_report(Path(sys.argv[1]), {{name: text.encode() for name, text in {NEW}.items()}})
"""


def encoded(files):
    return {name: text.encode() for name, text in files.items()}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such swap")
def test_a_kill_at_any_step_leaves_the_old_report_or_the_new(tmp_path):
    seen = []
    for step in itertools.count():
        out = tmp_path / str(step)
        replace_report(out, encoded(OLD))
        for name, text in OWN.items():
            (out / name).write_text(text)
        code = subprocess.run([sys.executable, "-c", KILLED, out, str(step)], check=False).returncode
        if code == 0:
            break
        assert code == -signal.SIGKILL
        seen.append(contents(out))
        assert seen[-1] in (OLD | OWN, NEW | OWN)
        replace_report(out, {"report.html": b"next", "results.json": b"next"})
        assert contents(out) == {"report.html": "next", "results.json": "next"} | OWN
        assert not any(path.is_symlink() or path.name == STAGE for path in out.rglob("*"))
    assert OLD | OWN in seen and NEW | OWN in seen


def test_a_report_is_replaced_where_there_are_no_symbolic_links(tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    replace_report(tmp_path, encoded(OLD))
    replace_report(tmp_path, encoded(NEW))
    assert contents(tmp_path) == NEW
