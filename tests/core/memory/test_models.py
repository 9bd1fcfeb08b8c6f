"""The first run, in real processes with empty caches, against a hub on loopback."""

import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

from tests import encoders
from triagedesk.core.config.memory import DEFAULT_MODEL
from triagedesk.core.memory import hub as hubs
from triagedesk.core.memory import models
from triagedesk.storage import vectors


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path.rpartition("/")[2]))
        content = self.server.files.get(self.server.requests[-1][1], b"")
        self.server.paths.add(self.path)
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", self.path.split("/")[4] if content else "")
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    model = models.find(DEFAULT_MODEL, Path())
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.paths = [], set()
        server.files = {
            "tokenizer.json": model.tokenizer.to_str().encode(),
            "model.safetensors": save({"embeddings.word_embeddings.weight": model.embedding}),
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def port():
    """A socket of our own that refuses connections, or ignores them once it listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.fixture
def start(desk, tmp_path):
    def start(address, *arguments):
        home = str(tmp_path / "home")
        environment = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
        environment |= {"HOME": home, "XDG_CACHE_HOME": home, "NO_PROXY": "*", "no_proxy": "*"}
        environment["HF_ENDPOINT"] = "http://{}:{}".format(*address)
        main = "from triagedesk.cli.main import main; main()"
        return subprocess.Popen(
            [sys.executable, "-c", main, "-w", desk.workspace.root, *arguments],
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    return start


def said(process):
    output = process.communicate()[0]
    assert process.returncode == 0, output
    return output


def test_offline_it_says_so_once_then_fetches_once_and_stays_off_the_network(
    desk, start, hub, port, write
):
    note = write("car.txt", "The car will not start\n\nIts engine makes no sound.")
    assert said(start(port.getsockname(), "add", note)).count("No embedding model") == 1
    again = said(start(port.getsockname(), "search", "engine"))
    assert "The car" in again and "No embedding model" not in again
    assert vectors.count(desk.store) == 0

    both = [start(hub.server_address, "search", "engine") for _ in range(2)]
    assert "".join(map(said, both)).count("Fetching the model") == 1
    assert hub.requests.count(("GET", "model.safetensors")) == 1
    assert f"/{models.SOURCE.name}/resolve/{models.SOURCE.revision}/model.safetensors" in hub.paths
    assert vectors.count(desk.store) == 1

    hub.requests.clear()
    assert "The car" in said(start(hub.server_address, "search", "automobile"))
    assert hub.requests == []


def test_an_encoder_is_fetched_by_name_with_the_weights_beside_its_graph(
    add, reopen, start, hub, tmp_path
):
    add("Printer jammed")
    encoders.export(tmp_path / "export", weights_beside=True)
    hub.files |= {path.name: path.read_bytes() for path in tmp_path.glob("export/*.*")}
    reopen(f'[memory]\nencoder = "someone/tiny@{"a" * 40}"')
    assert said(start(hub.server_address, "catch-up")).endswith("1 of 1 item encoded\n")


def test_a_name_that_the_hub_refuses_is_not_blamed_on_the_network(add, reopen, start, hub):
    add("Printer jammed")
    hub.files.clear()
    reopen('[memory]\nencoder = "someone/mistyped"')
    assert "the hub answered 404; check the name" in said(start(hub.server_address, "catch-up"))


def test_a_silent_network_is_waited_for_only_once(port, tmp_path, monkeypatch):
    port.listen()
    monkeypatch.setattr(
        "huggingface_hub.constants.ENDPOINT", "http://{}:{}".format(*port.getsockname())
    )
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hubs, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(hubs, "PATIENCE_SECONDS", 0.05)
    for reason in ("timed out", "a few minutes ago"):
        with pytest.raises(hubs.Unavailable, match=reason):
            models.find("default", tmp_path)


def test_the_default_model_gives_unit_vectors_that_follow_meaning(desk):
    rows = desk.embedder.encode(["the server crashed", "a host failure", "quarterly invoice", ""])
    assert np.allclose(np.linalg.norm(rows, axis=1), [1, 1, 1, 0], atol=1e-5)
    assert rows[0] @ rows[1] > rows[0] @ rows[2] + 0.2
