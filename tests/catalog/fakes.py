"""Tiny GGUF files, and a hub on loopback."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import gguf
import numpy as np

from offline_agent.catalog.entries import entries


def write_gguf(path, architecture="llama", template="{{ messages }}", fill=1, rows=8, split=0, keys=()):
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=split)
    writer.add_block_count(4)
    writer.add_context_length(2048)
    writer.add_embedding_length(64)
    writer.add_head_count(4)
    writer.add_token_list([f"token{n}" for n in range(50)])
    for key, value in dict(keys).items():
        (writer.add_array if isinstance(value, list) else writer.add_uint32)(f"{architecture}.{key}", value)
    if template:
        writer.add_chat_template(template)
    for layer in range(2):
        writer.add_tensor(f"blk.{layer}.attn_q.weight", np.full((rows, 64), fill, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


class Hub(ThreadingHTTPServer):
    """Answers as huggingface.co does: a redirect that describes the file, then storage with its own ETag."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.described, self.downloads, self.tokens = {}, {}, [], []
        self.pauses = []
        self.refusal, self.honours_ranges, self.drop_after = 403, True, None

    @classmethod
    @contextmanager
    def serving(cls, monkeypatch):
        with cls() as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
            monkeypatch.setenv("NO_PROXY", "127.0.0.1")
            monkeypatch.delenv("HF_TOKEN", raising=False)
            monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 1 << 20)
            for module in ("file_download", "utils._http"):
                monkeypatch.setattr(f"huggingface_hub.{module}.time", SimpleNamespace(sleep=server.pauses.append))
            yield server
            server.shutdown()

    def offer(self, repository, name, content, checksum=None, size=None):
        path = f"/{repository}/resolve/main/{name}"
        if name.endswith(".json"):
            checksum = checksum or hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        self.files[path] = content
        self.described[path] = (checksum or hashlib.sha256(content).hexdigest(), size or len(content))

    def offer_gguf(self, name, content, **described):
        self.offer(entries()[name].repository, entries()[name].file, content, **described)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.removeprefix("/storage")
        if path not in hub.files:
            self._answer(hub.refusal, {"Content-Length": 0, "Retry-After": 30})
        elif path == self.path:
            hub.tokens.append(self.headers["Authorization"])
            checksum, size = hub.described[path]
            linked = {"X-Linked-ETag": f'"{checksum}"', "X-Linked-Size": size}
            self._answer(302, {"Location": f"/storage{path}", "Content-Length": 0} | linked)
        else:
            wanted = self.headers["Range"] if hub.honours_ranges else None
            start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
            body = hub.files[path][start:]
            self._answer(206 if wanted else 200, {"Content-Length": len(body), "ETag": f'"{"0" * 64}"'})
            if self.command == "GET":
                hub.downloads.append((path.rpartition("/")[2], start))
                with suppress(ConnectionError):
                    self.wfile.write(body[: hub.drop_after])

    def do_HEAD(self):
        self.do_GET()

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
