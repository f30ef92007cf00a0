"""The docs say what the code does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from kafka_lab.scenarios import library

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")), ROOT / "course/README.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_what_is_made_from_the_code_is_fresh():
    done = subprocess.run([sys.executable, ROOT / "scripts/make_docs.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_pages_that_messages_point_to_exist():
    named = {
        name for file in ROOT.glob("kafka_lab/**/*.py") for name in re.findall(r"docs/[\w-]+\.md", file.read_text())
    }
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_example_scenario_reads(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(blocks("docs/scenario-files.md", "yaml")[0])
    assert len(library.load(file).claims) == 2
