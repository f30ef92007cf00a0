"""What a check came to, as data, as text and as a page."""

from contextlib import suppress
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from rich.text import Text

from kafka_lab.config_check import limits, showing
from kafka_lab.config_check.configuration import SECTIONS, Configuration
from kafka_lab.config_check.trying import Finding
from kafka_lab.errors import BadInput
from kafka_lab.views.page_file import write_page

HARMS = ("lost", "duplicated")


class Check:
    """The effective settings of a team's files, and what the faults did under them. It displays itself."""

    def __init__(self, reading: Configuration, results: list[Finding] | None = None) -> None:
        self._reading = reading
        self.client = reading.client
        """None if the files describe only a topic."""
        self.settings = {
            f"{section}.{key}": value.value
            for section, values in reading.settings.items()
            for key, value in values.items()
        }
        """Under `section.key`. An unknown value is None."""
        self.warnings = reading.warnings
        self.tried = results is not None
        self._results = results or []
        harmed = [each for each in self._results if each.harmed]
        self.findings = [each for each in harmed if each.harm in HARMS]
        """The faults that lost or duplicated messages, where the safe baseline does not."""
        self.cautions = [each for each in harmed if each.harm not in HARMS]
        """Those that did other harm: failed sends, a changed order, aborted messages that were processed."""
        self.passed = [each for each in self._results if not each.harmed and not each.doubt]
        self.unsettled = [each for each in self._results if not each.harmed and each.doubt]
        """Runs that prove nothing either way."""

    def save(self, file: str | PathLike[str]) -> Path:
        """Writes one HTML file that opens offline. It replaces only a page."""
        path = Path(file).expanduser()
        check_is_no_input(path, self._reading)
        return write_page(path, showing.as_html(self, self._reading, self._notes, page=True))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        data: dict[str, Any] = {"client": self.client}
        for section in SECTIONS:
            values = self._reading.settings.get(section, {})
            data[section] = {key: {"value": value.value, "origin": value.origin} for key, value in values.items()}
        data["warnings"] = self.warnings
        if self.tried:
            data |= {
                kind: list(map(_as_dict, getattr(self, kind)))
                for kind in ("findings", "cautions", "passed", "unsettled")
            }
        return data | self._notes

    def __repr__(self) -> str:
        return self.__rich__().plain

    def __rich__(self) -> Text:
        return showing.as_text(self, self._reading, self._notes)

    def _repr_html_(self) -> str:
        return showing.as_html(self, self._reading, self._notes)

    @property
    def _notes(self) -> dict[str, list[str]]:
        if not self.tried:
            return {}
        void = [f"{each.scenario}: {text}" for each in self._results for text in each.void]
        return {
            **({"void": void} if void else {}),
            "beyond_settings": list(limits.beyond_settings(self._reading, self._results)),
            "assumed": list(limits.assumptions(self._reading)),
            "not_tried": list(limits.not_tried(self._reading)),
        }


def check_is_no_input(path: Path, reading: Configuration) -> None:
    for source in reading.request.sources:
        with suppress(OSError):
            if source.path and path.samefile(source.path):
                raise BadInput(
                    f"{path} is one of the files to check. Give the page a name of its own, such as check.html."
                )


def _as_dict(finding: Finding) -> dict[str, Any]:
    data = {"scenario": finding.scenario, "counts": asdict(finding.counts), "history": str(finding.report.history)}
    if not finding.harmed:
        return data | {"reason": finding.doubt}
    after, story = finding.report_after_fix, showing.story_of(finding)
    return data | {
        "harm": finding.harm,
        "assuming": finding.assuming,
        "story": {"id": story.id, "headline": story.headline, "lines": story.lines},
        "fix": finding.fix,
        "edits": [
            {key: getattr(edit, key) for key in ("file", "line", "action", "where", "text")} for edit in finding.edits
        ],
        "counts_after_fix": after and asdict(after.counts),
        "history_after_fix": after and str(after.history),
        "proved": finding.proved,
    }
