from zipfile import ZipFile

import pytest

from kafka_lab.errors import BadInput
from kafka_lab.runtime import bundle, jars, releases


@pytest.fixture
def packed(tmp_path, monkeypatch):
    """A bundle, on a machine whose cache is empty."""
    bundle.pack(jars.fetch("all"), file := tmp_path / "stick.zip")
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
    yield file
    file.unlink(missing_ok=True)


@pytest.mark.full
def test_a_damaged_jar_stays_out_and_a_sound_copy_completes_the_cache(packed):
    sound = packed.read_bytes()
    packed.write_bytes(sound[:5000] + b"damage" + sound[5006:])
    first = jars.listed("all")[0]
    with pytest.raises(BadInput, match=f"damaged: the checksum of {first.name}"):
        bundle.load(packed)
    assert first in jars.missing("all")
    packed.write_bytes(sound)
    bundle.load(packed)
    assert jars.missing("all") == []


@pytest.mark.full
def test_an_earlier_release_is_taken_if_it_is_there_and_missed_if_it_is_asked_for(tmp_path, monkeypatch):
    earlier, latest = releases.choose("3.9"), jars.fetch("all")
    bundle.pack(latest, without := tmp_path / "without.zip")
    bundle.pack(list({*latest, *jars.fetch(earlier.tool_jars)}), both := tmp_path / "both.zip")
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(BadInput, match=r"lacks .*fetch --kafka 3\.9 --pack"):
        bundle.load(without, earlier)
    bundle.load(both)
    assert jars.missing("all") == jars.missing(earlier.tool_jars) == []
    without.unlink()
    both.unlink()


def test_a_copy_that_was_cut_short_or_never_made(packed):
    packed.write_bytes(packed.read_bytes()[:1_000_000])
    with pytest.raises(BadInput, match="not a complete kafka-lab bundle"):
        bundle.load(packed)
    packed.unlink()
    with pytest.raises(BadInput, match=r"Cannot read .*stick\.zip"):
        bundle.load(packed)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"holiday.jpg": ""}, "not a complete kafka-lab bundle"),
        ({"kafka-lab-bundle": "2"}, "Upgrade"),
        ({"kafka-lab-bundle": "1"}, "lacks kafka-clients"),
        ({"kafka-lab-bundle": "1", f"jars/{jars.listed('tools')[0].name}": "another jar"}, "checksum of kafka-clients"),
    ],
)
def test_other_zip_files(entries, message, tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
    with ZipFile(tmp_path / "other.zip", "w") as other:
        for name, content in entries.items():
            other.writestr(name, content)
    with pytest.raises(BadInput, match=message):
        bundle.load(tmp_path / "other.zip")
    assert not list(tmp_path.rglob("*.jar"))
