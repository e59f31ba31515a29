"""Runs the manual's examples, a page at a time, in a folder that has the example data.

Blocks marked `console` hold shell commands after `$ `, and blocks marked `python` are one program.
Blocks marked `sh` or `py` need something that a test lacks, and are not run.
"""

import re
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def commands(text):
    """A command goes on after a backslash. Other lines are its output."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)", "".join(blocks(text, "console")), re.MULTILINE)


def steps(page):
    """The page's commands in order, and then its program."""
    text = page.read_text(encoding="utf-8")
    program = "".join(blocks(text, "python"))
    shell = [["bash", "-c", line] for line in commands(text)]
    return [*shell, [sys.executable, "-c", program]] if program else shell


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for step in steps(page):
        done = subprocess.run(step, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode == 0, f"{step[-1]}\n{done.stderr}"


def test_only_prompted_lines_of_console_blocks_are_commands():
    page = "```sh\n$ no\n```\n```console\n$ one \\\n  two\noutput\n$ three\n```\n"
    assert commands(page) == ["one \\\n  two", "three"]
