import pytest

import kafka_lab as kl


@pytest.fixture
def run(tmp_path):
    """Plays a scenario that is given as text."""

    def run(scenario, **options):
        path = tmp_path / "own.yaml"
        path.write_text(scenario)
        return kl.run(path, **options)

    return run
