import json
import os
import re
import shutil
import subprocess

import pytest

from symstein.report import render


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def typeset(tmp_path):
    """Compile LaTeX, check that nothing runs off the page, and give the text of the pages."""

    def run(source):
        (tmp_path / "report.tex").write_text(source, encoding="utf-8")
        command = [
            program("pdflatex"),
            "-interaction=nonstopmode",
            "-no-shell-escape",
            "report.tex",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-2000:]
        assert [w for w in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(w) > 1] == []
        command = [program("pdftotext"), "report.pdf", "-"]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8", timeout=60)

    return run


_PROBE = """<script>
const math = [...document.querySelectorAll("math")];
document.title = JSON.stringify({
  formulas: math.length,
  unseen: math.filter(m => m.getBoundingClientRect().width == 0).length,
  clipped: [...document.querySelectorAll(".piece")].filter(
    e => e.scrollWidth > e.clientWidth + 4).length,
  overflow: document.documentElement.scrollWidth > window.innerWidth,
});
</script>"""
_OFFLINE = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def browse(tmp_path):
    """Lay a report out in Chromium, and give what a script measures there."""

    def run(document):
        page = tmp_path / "report.html"
        # The whole page forbids scripts, so the probe goes beside the fragment.
        head = '<!DOCTYPE html><meta charset="utf-8"><title></title>'
        page.write_text(head + render(document, "html", fragment=True) + _PROBE, encoding="utf-8")
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        own = [f"--user-data-dir={tmp_path / 'profile'}", "--window-size=1000,800", "--dump-dom"]
        command = [program("chromium"), *_OFFLINE, *as_root, *own, page.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        return json.loads(re.search("<title>(.*?)</title>", done.stdout)[1])

    return run
