import shutil

import pytest
from served import own_lab, serving

from kafka_lab.runner import histories
from kafka_lab.runtime import directories

CONFIG = """
from jupyter_server.auth import Authorizer

class OnlookersOnlyRead(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        role = handler.request.headers.get("Role")
        return role is None or (role, action, resource) == ("onlooker", "read", "kafka-lab")

c.ServerApp.authorizer_class = OnlookersOnlyRead
c.ServerApp.jpserver_extensions = {"kafka_lab.server": True}
"""


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "config").mkdir()
    (folder / "config/jupyter_server_config.py").write_text(CONFIG)
    with own_lab(folder / "home"), serving("jupyter_server", folder) as server:
        yield server


@pytest.fixture
def server(jupyter):
    """Each test finds no files, no progress and no runs."""
    yield jupyter
    for path in (*jupyter.root.iterdir(), *directories.home().glob("progress*.json"), *histories.kept()):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
