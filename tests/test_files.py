import errno
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from linksel import InputError
from linksel._core.files import read_settings, write_files
from linksel._display.words import format_availability


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_earlier_output_whole(tmp_path, monkeypatch, failure):
    paths = [tmp_path / "a", tmp_path / "b"]
    write_files(dict.fromkeys(paths, b"old"))
    write_bytes = Path.write_bytes

    def fail_on_second(path, content):
        write_bytes(path, content[:2])
        if content == b"second":
            raise failure

    monkeypatch.setattr(Path, "write_bytes", fail_on_second)
    with pytest.raises(type(failure)):
        write_files(dict(zip(paths, [b"first", b"second"], strict=True)))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old", "b": b"old"}


def test_settings_as_windows_saves_them(tmp_path):
    (tmp_path / "s.toml").write_bytes('title = "Zürich"\r\n'.encode("utf-8-sig"))
    assert read_settings(tmp_path / "s.toml", "studies") == {"title": "Zürich"}


@pytest.mark.parametrize(
    ("content", "message"),
    [("a = 'é'".encode("cp1252"), "not UTF-8"), (b"a = 1,5", "line 1"), (b"#" * 1_000_001, "over the limit")],
    ids=["encoding", "syntax", "size"],
)
def test_bad_settings_files(tmp_path, content, message):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_settings(tmp_path / "s.toml", "studies")


def test_an_availability_is_never_rounded_up_to_100():
    assert format_availability(99.99971).startswith("99.99971")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has unnamed files")
@pytest.mark.parametrize(("name", "unnamed"), [("SIGKILL", True), ("SIGTERM", True), ("SIGTERM", False)])
def test_a_killed_writer_leaves_nothing(tmp_path, name, unnamed):
    (tmp_path / "out.csv").write_text("old")
    program = f"""import signal
from linksel._core.files import replacing
with replacing("out.csv", unnamed={unnamed}) as scratch:
    scratch.write_text("half")
    signal.raise_signal(signal.{name})"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -getattr(signal, name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "old"}
