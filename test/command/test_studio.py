"""What `spl studio` does without its page. The workbench itself is tested in studio/test."""

import shutil
import subprocess

import pytest

from bench.esplanade import PROGRAM


def test_without_its_page_it_says_how_to_build_one(tmp_path):
    (tmp_path / "bin").mkdir()
    alone = shutil.copy(PROGRAM, tmp_path / "bin")
    done = subprocess.run([alone, "studio", "--no-browser"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "make studio" in done.stderr


@pytest.mark.parametrize("words", [["missing"], ["--port", "70000"], ["--format", "csv"]])
def test_a_wrong_call_is_refused(spl, words):
    done = spl.run("studio", "--no-browser", *words)
    assert done.returncode == 2
    assert "spl studio --help" in done.stderr
