import json
import sys
from pathlib import Path

import pytest

STYLES = Path(__file__).with_name("styles")


@pytest.fixture
def service(tmp_path):
    """Writes a service file for one of the programs in `styles`. JSON is YAML too."""

    def write(program, *arguments, **changes):
        content = {
            "run": [sys.executable, str(STYLES / program), *map(str, arguments)],
            "env": {"BROKERS": "${bootstrap_servers}", "OUT": "${scratch}/out.txt"} | changes.pop("env", {}),
            "input": {"topic": "orders", "value": '{"id": "${uuid}"}'},
            "effects": {"shipped": {"file": "${scratch}/out.txt"}},
        }
        (file := tmp_path / "shipping.yaml").write_text(json.dumps(content | changes, indent=1))
        return file

    return write
