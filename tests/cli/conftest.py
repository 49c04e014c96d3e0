import subprocess
import sys
from types import SimpleNamespace

import pytest

from symstein.cli.main import main


@pytest.fixture
def lanes():
    """Here work is spread over the cores, as it is for a user."""


@pytest.fixture
def cli(capsys):
    """The command, run in this process so that the workers stay warm."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def script(tmp_path):
    """Run a program in an interpreter of its own, and give the words that it prints."""

    def run(source):
        path = tmp_path / "program.py"
        path.write_text(source)
        command = [sys.executable, "-W", "error::ResourceWarning", path]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run
