"""The runs that the checklist and the instructor's guide name can be played."""

import re
from pathlib import Path

from built_in import material_of

from kafka_lab.course.trials import cite

DOCS = Path(__file__).parents[2] / "docs"


def test_each_line_of_the_checklist_links_to_a_claim_and_its_file():
    page = (DOCS / "checklist.md").read_text()
    files = dict(re.findall(r"^\[([\w-]+)\]: (\S+)$", page, re.MULTILINE))
    rows = [line for line in page.splitlines() if line.startswith("| ") and not line.endswith("| Run |")]
    assert rows
    for row in rows:
        links = re.findall(r"\[([\w/-]+)\]\[([\w-]+)\]", row)
        assert links, row
        for claim, label in links:
            file = (DOCS / files[label]).resolve(strict=True)
            assert file.stem.partition("-")[2] == cite(claim).scenario.name


def test_the_instructor_verifies_the_scenarios_that_the_workshop_plays():
    (named,) = re.findall(r"`scripts/start verify ([^`]+)`", (DOCS / "instructors.md").read_text())
    played = [cite(each.claim).scenario.name for each in material_of("workshop-90").predictions.values()]
    assert named.split() == played
