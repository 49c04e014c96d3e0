"""The examples in the README and the manual are run, page by page, in a scratch directory.

A `pycon` block is a doctest. In a `console` block each `$` command must print the lines under it,
where `...` stands for anything. A block that follows `<!-- file: NAME -->` is written to that file,
and one that follows `<!-- from: PATH -->` must stand in that file of the project.
The examples in the docstrings of the source are run too.
"""

import doctest
import os
import re
import shlex
import subprocess
import sysconfig
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import StringIO
from pathlib import Path

import pytest

from symstein.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "symstein").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(
    r"^(?:<!-- (?:file: (?P<file>\S+)|from: (?P<source>\S+)) -->\n+)?"
    r"```(?P<kind>\w*)\n(?P<body>.*?)^```$",
    re.M | re.S,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
# Setting up and installing belong in `sh` blocks, which are not run.
PROGRAMS = {"symstein", "python", "cat", "echo", "head"}
# The README tries the installed command. A proof file needs workers that began in its folder.
IN_A_SHELL = {"README.md", "proofs.md"}


def run_here(command):
    """In this process, so that the workers stay warm."""
    with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
        status = main(shlex.split(command)[1:])
    return int(status), printed.getvalue()


def run_in_a_shell(command, last_status):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["sh", "-c", f"(exit {last_status}); {command}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "PATH": path, "PYTHONUTF8": "1"},
        timeout=300,
    )
    return done.returncode, done.stdout


def console_faults(body, page):
    before, *parts = COMMAND.split(body)
    assert not before.strip(), f"a console block begins with a command, not {before!r}"
    status = 0
    for command, wanted in zip(parts[::2], parts[1::2], strict=True):
        program = command.split()[0]
        assert program in PROGRAMS, f"the tests do not run {command!r}"
        is_here = program == "symstein" and page not in IN_A_SHELL
        status, printed = run_here(command) if is_here else run_in_a_shell(command, status)
        if not doctest.OutputChecker().check_output(wanted, printed, FLAGS):
            yield f"$ {command}\nexpected:\n{wanted}got:\n{printed}"


def pycon_faults(body, names, page, line):
    test = doctest.DocTestParser().get_doctest(body, names, page, page, line)
    faults = []
    doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(test, None, faults.append, False)
    names.update(test.globs)
    return faults


def faults_of(text, page):
    names, faults = {"__name__": "__main__"}, []
    for block in BLOCK.finditer(text):
        if block["file"]:
            Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["file"]).write_text(block["body"], encoding="utf-8")
        elif block["source"]:
            if block["body"] not in (ROOT / block["source"]).read_text(encoding="utf-8"):
                faults.append(f"{block['source']} does not hold:\n{block['body']}")
        elif block["kind"] == "console":
            faults += console_faults(block["body"], page)
        elif block["kind"] == "pycon":
            line = text.count("\n", 0, block.start("body"))
            faults += pycon_faults(block["body"], names, page, line)
    return faults


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_are_true(page):
    if faults := faults_of(page.read_text(encoding="utf-8"), page.name):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("module", MODULES)
def test_the_docstring_examples_are_true(module):
    failed, attempted = doctest.testmod(import_module(module), verbose=False, optionflags=FLAGS)
    assert attempted
    assert not failed


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        yield page.parent / (path or page.name), anchor


def broken_links(page):
    return [
        (target.name, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_the_readme_lists_every_page():
    readme, *manual = PAGES
    assert set(manual) <= {target for target, _ in links(readme)}


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("## What `it` is\n[1](#what-it-is) [2](a.md) [3](a.md#what) [4](b.md)")
    assert broken_links(page) == [("a.md", "what"), ("b.md", "")]


def test_a_false_example_is_caught():
    page = "<!-- file: a -->\n```text\n2\n```\n"
    page += "```console\n$ cat a\n{0}\n```\n```pycon\n>>> 2\n{0}\n```"
    assert faults_of(page.format(2), "page") == []
    assert len(faults_of(page.format(3), "page")) == 2
