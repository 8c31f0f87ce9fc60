import re
import shlex
from pathlib import Path

import pytest

from tandem.advice import read_advice
from tandem.attempts import read_task
from tandem.planning import read_problem
from tandem.preferences import read_weights

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [each for each in PAGES if blocks(each, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), scope)  # noqa: S102


def test_the_tutorials_commands_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(ROOT / "docs" / "tutorial.md", "console")).splitlines():
        program, *arguments = shlex.split(line)
        run = cli(*arguments)
        assert (program, run.code) == ("tandem", 0), f"{line}\n{run.err}"
    assert (tmp_path / "report.html").is_file()
    assert len(read_advice(tmp_path / "refined.yaml").fingerprints) == 60


@pytest.mark.parametrize(
    ("page", "read"),
    [
        ("files.md", read_task),
        ("deployment.md", read_task),
        ("advice.md", read_advice),
        ("planning.md", read_problem),
        ("preferences.md", read_weights),
    ],
)
def test_the_files_shown_load(page, read, tmp_path):
    shown = blocks(ROOT / "docs" / page, "yaml")
    assert shown
    for block in shown:
        (tmp_path / "shown.yaml").write_text(block, encoding="utf-8")
        read(tmp_path / "shown.yaml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
