import gc
import os
import shutil
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from kafka_lab.errors import BadInput, LabError
from kafka_lab.runtime import jars


class MirrorAndProxy(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        """A request to a proxy has the whole address for its path."""
        return super().translate_path(urlsplit(path).path)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven mirror with the client's jars, and an empty cache. Gives the served files by name."""
    served = {}
    for jar, original in zip(jars.listed("client"), jars.fetch("client"), strict=True):
        folder = tmp_path.joinpath("mirror", *jar.group.split("."), jar.artifact, jar.version)
        folder.mkdir(parents=True)
        served[jar.name] = shutil.copy(original, folder / jar.name)
    handler = partial(MirrorAndProxy, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("KAFKA_LAB_MAVEN", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("KAFKA_LAB_CACHE", str(tmp_path / "cache"))
        yield served
        server.shutdown()


def test_a_damaged_jar_is_fetched_again_and_a_sound_one_is_not(mirror):
    fractions = []
    first, *others = jars.fetch("client", lambda text, fraction: fractions.append(fraction))
    assert (fractions[0], fractions[-1]) == (0, 1)
    first.write_bytes(first.read_bytes()[:1000])
    for jar in others:
        mirror[jar.name].unlink()
    jars.fetch("client")
    assert first.read_bytes() == mirror[first.name].read_bytes()


def test_a_corrupt_download_is_not_kept(mirror, tmp_path):
    name, path = next(iter(mirror.items()))
    sound = path.read_bytes()
    path.write_bytes(sound[:-1] + b"!")
    with pytest.raises(LabError, match=f"{name}.*corrupt.*kafka-lab fetch"):
        jars.fetch("client")
    assert not list((tmp_path / "cache").rglob(name))
    assert not jars.are_cached("client")
    path.write_bytes(sound)
    assert jars.fetch("client")[0].read_bytes() == sound
    assert jars.are_cached("client")


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # jgo leaves the socket of a 404 to the garbage collector.
def test_a_failed_download_says_what_to_do(mirror):
    name, path = next(iter(mirror.items()))
    path.unlink()
    with pytest.raises(LabError, match=f"Could not download {name}.*KAFKA_LAB_MAVEN"):
        jars.fetch("client")
    gc.collect()


def test_downloads_go_through_the_proxy_that_the_environment_names(mirror, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy, unreachable = os.environ["KAFKA_LAB_MAVEN"], f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("KAFKA_LAB_MAVEN", unreachable)
        with pytest.raises(LabError, match=r"the server cannot be reached.*HTTPS_PROXY"):
            jars.fetch("client")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", unreachable)
        with pytest.raises(LabError, match="the proxy cannot be reached"):
            jars.fetch("client")
        monkeypatch.setenv("http_proxy", proxy)
        assert [path.name for path in jars.fetch("client")] == list(mirror)


def test_a_mirror_is_an_address(mirror, monkeypatch):
    monkeypatch.setenv("KAFKA_LAB_MAVEN", "127.0.0.1/maven")
    with pytest.raises(BadInput, match="beginning with https://"):
        jars.fetch("client")
