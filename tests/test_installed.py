"""A learner's machine: an install outside the checkout, no Node, awkward paths, jars from a bundle, and a proxy."""

import json
import os
import re
import select
import shutil
import site
import socket
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from served import serving
from terminal import COMMAND_TIMEOUT_S

from kafka_lab.runtime import bundle, jars

ROOT = Path(__file__).parents[1]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=COMMAND_TIMEOUT_S, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(target, source=ROOT, **options):
    """The dependencies are borrowed from this environment, which saves a minute."""
    venv.create(target, symlinks=True)
    next(target.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text("\n".join(site.getsitepackages()))
    pip = (sys.executable, "-m", "pip", "--python", target / "bin/python")
    call(*pip, "install", "--no-deps", "--ignore-installed", source, **options)
    return target / "bin"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """What a release would publish: the sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return folder


def repository(sdist, folder):
    """The checkout may have changes that are not committed, so the sdist's sources make a repository of their own."""
    call("tar", "-xf", sdist, "-C", folder)
    [sources] = folder.glob("kafka_lab-*")
    shutil.rmtree(sources / "labext/prebuilt")
    git = ("git", "-C", sources, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no")
    for command in (("init",), ("add", "."), ("commit", "--no-verify", "-m", "The sources")):
        call(*git, *command)
    return f"git+{sources.as_uri()}"


@pytest.mark.full
@pytest.mark.parametrize("kind", ["wheel", *(pytest.param(k, marks=pytest.mark.slow) for k in ("sdist", "git"))])
def test_an_install_with_no_node_enables_the_extension(kind, dist, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    for name in ("git", "sh", "uname"):
        (programs / name).symlink_to(shutil.which(name))
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "JUPYTER_PATH")}
    environment |= {"PATH": str(programs), "KAFKA_LAB_HOME": str(tmp_path / "home")}
    [source] = dist.glob("*.whl" if kind == "wheel" else "*.tar.gz")
    if kind == "git":
        source = repository(source, tmp_path)
    else:  # These carry the built extension, so they need none of npm's packages either.
        environment |= {"NPM_CONFIG_OFFLINE": "true", "NPM_CONFIG_CACHE": str(tmp_path / "npm")}
    python = install(tmp_path / "env", source, env=environment) / "python"

    environment["JUPYTERLAB_DIR"] = f"{sys.prefix}/share/jupyter/lab"
    with serving("jupyterlab", tmp_path, python=python, environment=environment) as server:
        page = server.request("GET", "lab").body.decode()
        config = json.loads(re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', page, re.DOTALL)[1])
        [script] = [each["load"] for each in config["federated_extensions"] if each["name"] == "kafka-lab"]
        installed = tmp_path / "env/share/jupyter/labextensions/kafka-lab" / script
        assert server.request("GET", f"lab/extensions/kafka-lab/{script}").body == installed.read_bytes()
        assert "kafka-lab" not in config.get("disabledExtensions", [])
        assert (server.root / server.ask("POST", "course/lessons/00-start-here/open")["path"]).exists()


@pytest.mark.full
def test_the_wheel_works_with_no_network_in_a_path_with_spaces_and_accents(tmp_path):
    (place := tmp_path / "Zoë's café 東京").mkdir()
    scripts = install(place / "my env")
    bundle.pack(jars.fetch("all"), place / "stick.zip")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = {"PATH": os.defpath, "HOME": str(place), "JUPYTER_PATH": f"{sys.prefix}/share/jupyter"}
        environment |= dict.fromkeys(("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)

        def there(program, *arguments):
            return call(scripts / program, *arguments, cwd=place, env=environment)

        lessons = there("python", "-c", "from kafka_lab.course.syllabus import BUILT_IN; print(BUILT_IN / 'lessons')")
        assert Path(lessons.strip(), "00-start-here.ipynb").resolve(strict=True).is_relative_to(place)
        there("kafka-lab", "course", "new", "our course")
        assert "no mistake" in there("kafka-lab", "course", "check", "our course", "--dry-run")
        try:
            assert str(place) in there("kafka-lab", "fetch", "--load", "stick.zip")
            report = json.loads(there("kafka-lab", "run", "leader-dies", "--html", "résumé.html", "--json"))
            doctor = json.loads(there("kafka-lab", "doctor", "--json"))
        finally:
            there("kafka-lab", "down")
        assert not select.select([proxy], [], [], 0)[0], "something went to the proxy"
    assert report["counts"]["lost"] == 100 and report["scenario"] in (place / "résumé.html").read_text()
    passed = {check["name"] for check in doctor["checks"] if check["state"] == "ok"}
    assert doctor["works"] and passed >= {"offline", "cluster", "librdkafka", "Java client"}
