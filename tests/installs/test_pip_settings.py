"""What uv is told, given what the real pip says of its settings."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def uv_for(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts/install")
    for name in [name for name in os.environ if name.startswith("PIP_") or name.endswith("_CA_BUNDLE")]:
        monkeypatch.delenv(name)

    def uv_for(text, **variables):
        (file := tmp_path / "pip.conf").write_bytes(text.encode())
        environment = os.environ | variables | {"PIP_CONFIG_FILE": str(file), "PIP_QUIET": "0"}
        listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], env=environment, text=True)
        return import_module("installers").uv_like_pip(listing)

    return uv_for


def test_the_environment_beats_the_install_section_which_beats_the_global_one(uv_for):
    text = (
        "[install]\r\nindex_url: https://a:b%40c@install.invalid/simple\r\nproxy = http://install.invalid:1\r\n"
        "[global]\r\nquiet=2\r\nindex-url = https://global.invalid\r\n; a comment\r\nno-index = false\r\n"
        "extra-index-url =\r\n    https://one.invalid/?a=b\r\n    https://two.invalid\r\ncert = ~/ca.pem\r\n"
        "[download]\r\nindex-url = https://download.invalid\r\n"
    )
    uv = uv_for(text, PIP_PROXY="http://variable.invalid:2", PIP_INDEX_URL="")
    assert uv.env["UV_DEFAULT_INDEX"] == "https://a:b%40c@install.invalid/simple"
    assert uv.env["UV_INDEX"] == "https://one.invalid/?a=b https://two.invalid"
    assert uv.env["HTTPS_PROXY"] == uv.env["https_proxy"] == "http://variable.invalid:2"
    assert uv.env["SSL_CERT_FILE"] == str(Path.home() / "ca.pem")
    assert not uv.offline and ".invalid" not in " ".join(uv.install)


def test_a_folder_of_wheels_takes_the_place_of_every_index(uv_for):
    uv = uv_for("", PIP_NO_INDEX="True", PIP_FIND_LINKS="/stick/wheels /more")
    assert uv.env["UV_FIND_LINKS"] == "/stick/wheels,/more"
    assert uv.offline and "--no-index" in uv.install and "--no-index" in uv.build_wheel
