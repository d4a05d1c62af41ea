"""Downloads, from a hub that the tests serve on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

FILES = {"config.json": b"{}", "model.safetensors": b"weights" * 1000}
COMMIT = "a" * 40


def etag(name):
    data = FILES[name]
    return (hashlib.sha1(b"blob 2\0" + data) if name.endswith("json") else hashlib.sha256(data)).hexdigest()


class Hub(BaseHTTPRequestHandler):
    is_down = False

    def do_HEAD(self):
        if self.is_down:
            self.send_error(403)
            return b""
        name = self.path.partition("?")[0].rpartition("/")[2]
        listing = [{"type": "file", "path": each, "size": len(FILES[each]), "oid": etag(each)} for each in FILES]
        about = {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": each} for each in FILES]}
        body = FILES.get(name) or json.dumps(listing if "/tree/" in self.path else about).encode()
        self.send_response(200)
        headers = {"Content-Length": len(body), "X-Repo-Commit": COMMIT, "ETag": etag(name) if name in FILES else "x"}
        for key, value in headers.items():
            self.send_header(key, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def loaded(tmp_path):
    """Runs an expression that gives a model's file, in a process with empty caches, and gives the file's bytes."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        places = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "L2SIM_CACHE"), str(tmp_path))
        environment = (
            os.environ | places | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "L2SIM_MODELS": ""}
        )

        def load(expression):
            program = (
                f"import sys; from l2sim.runtime.hub import *; sys.stdout.buffer.write(({expression}).read_bytes())"
            )
            return subprocess.check_output([sys.executable, "-c", program], env=environment)

        yield load
        server.shutdown()


@pytest.mark.parametrize("expression", ["model_folder('a/b') / '{}'", "ModelFile('a/b', '{}').fetch()"])
def test_a_half_downloaded_or_damaged_file_is_fetched_again(loaded, tmp_path, expression):
    assert [loaded(expression.format(name)) for name in FILES] == list(FILES.values())
    for name, damage in (("model.safetensors", b"weights" * 500), ("config.json", b"[]")):
        next(tmp_path.glob(f"*/blobs/{etag(name)}")).write_bytes(damage)
        assert loaded(expression.format(name)) == FILES[name]


def test_a_failed_download_leaves_nothing_that_passes_for_the_model(loaded, tmp_path, monkeypatch):
    loaded("ModelFile('a/b', 'model.safetensors').fetch()")
    with monkeypatch.context() as patch, pytest.raises(subprocess.CalledProcessError):
        patch.setattr(Hub, "is_down", True)
        loaded("model_folder('a/b') / 'model.safetensors'")
    assert loaded("model_folder('a/b') / 'config.json'") == FILES["config.json"]


def test_a_receipt_for_a_partial_folder_is_not_believed(loaded, tmp_path):
    loaded("ModelFile('a/b', 'model.safetensors').fetch()")
    (tmp_path / "snapshots").mkdir()
    partial = next(tmp_path.glob("*/snapshots/*"))
    (tmp_path / "snapshots/a--b.json").write_text(json.dumps([str(partial), "model.safetensors"]))
    assert loaded("model_folder('a/b') / 'config.json'") == FILES["config.json"]


def test_what_another_program_cached_serves_while_the_hub_is_down(loaded, tmp_path, monkeypatch):
    for name in FILES:
        loaded(f"ModelFile('a/b', '{name}').fetch()")
    monkeypatch.setattr(Hub, "is_down", True)
    assert loaded("model_folder('a/b') / 'config.json'") == FILES["config.json"]
    assert not list(tmp_path.glob("snapshots/*"))
