"""Files from a Hugging Face hub or mirror.

huggingface_hub does the talking: tokens, retries and ranges. Its own `hf_hub_download` neither resumes after a stop nor
compares checksums, so those two are here.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, logging

from offline_agent.catalog.progress import Progress
from offline_agent.errors import UserError
from offline_agent.units import MIB

_REFUSED = (401, 403, 404)  # Without a token the hub answers 401 for a repository that does not exist.
_PATIENCE = 120  # seconds: a caching mirror can be silent while it fetches a large file itself
_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError)
logging.set_verbosity_error()  # its warnings quote addresses, which can hold a password


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    """0 when the hub does not say."""
    checksum: str | None
    """SHA-256 for a large file, git's SHA-1 for a small one."""


def find(repository: str, name: str) -> RemoteFile | None:
    """What the hub says of a file, or None when it refuses it."""
    try:
        url = hf_hub_url(repository, name, endpoint=_endpoint())
        told = get_hf_file_metadata(url, timeout=_PATIENCE, endpoint=_endpoint(), retry_on_errors=True)
    except _FAULTS as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in _REFUSED:
            return None
        raise UserError(
            f"Cannot get models from {host()} ({_reason(error)}): check the connection and HF_ENDPOINT, "
            "or bring a GGUF file and run `offline-agent models add PATH`."
        ) from error
    is_checksum = re.fullmatch("[0-9a-f]{64}|[0-9a-f]{40}", told.etag or "")
    return RemoteFile(name, url, told.size or 0, told.etag if is_checksum else None)


def host() -> str:
    """The hub's address without any password in it, for messages and records."""
    return re.sub(r"[^/]*@", "", _endpoint())


def download(remote: RemoteFile, folder: Path, progress: Progress) -> Path:
    """Fetch a file into `folder`, continuing from whatever an earlier call left there."""
    target = folder / remote.name
    if target.exists() and remote.checksum and _is_intact(remote, target):
        return target
    # Named after the content, so that a file which has changed on the hub is not spliced onto the old one.
    part = folder / f"{remote.name}.{remote.checksum or remote.size}.part"
    for stale in folder.iterdir():
        if stale != part and stale.name.startswith(remote.name) and stale.suffix == ".part":
            stale.unlink()
    part.touch()
    _transfer(remote, part, progress)
    if remote.size > 64 * MIB:
        progress(f"Verifying {remote.name}", 0, 0)
    if not _is_intact(remote, part):
        part.unlink()
        raise UserError(
            f"{remote.name} from {host()} does not match its size or checksum, and was discarded: "
            "run this again, or set HF_ENDPOINT to another mirror."
        )
    return part.replace(target)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Bar:
    """Stands where huggingface_hub expects a tqdm."""

    def __init__(self, progress: Progress, remote: RemoteFile, *, initial: int, **_: object) -> None:
        self._tell, self._done = partial(progress, f"Downloading {remote.name}"), initial
        self._size = remote.size
        self.update(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, count: int) -> None:
        self._done += count
        self._tell(self._done, self._size)


def _transfer(remote: RemoteFile, part: Path, progress: Progress) -> None:
    done = part.stat().st_size if part.stat().st_size <= remote.size else 0
    # Sizes and ranges must count the file's own bytes.
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    try:
        with part.open("ab" if done else "wb") as file:
            bar = partial(_Bar, progress, remote)
            http_get(
                remote.url, file, resume_size=done, headers=headers, expected_size=remote.size or None, tqdm_class=bar
            )
    except _FAULTS as error:
        if isinstance(error, OSError) and error.errno:  # the disk's fault, which the caller explains
            raise
        raise UserError(
            f"The download of {remote.name} from {host()} stopped ({_reason(error)}): run this again to resume it."
        ) from error


def _is_intact(remote: RemoteFile, path: Path) -> bool:
    size = path.stat().st_size
    if remote.size not in (0, size):
        return False
    if remote.checksum is None:
        return True
    if len(remote.checksum) == 64:
        return sha256(path) == remote.checksum
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False))
    return digest.hexdigest() == remote.checksum


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _reason(error: Exception) -> str:
    """A few words. The exception's own text is long, and can hold a token or a signed address."""
    if isinstance(error, HfHubHTTPError):
        return f"HTTP {error.response.status_code}"
    if "CERTIFICATE" in str(error):
        return "its certificate is not trusted; SSL_CERT_FILE names a site's own"
    if isinstance(error, ValueError | httpx2.InvalidURL | httpx2.UnsupportedProtocol | httpx2.LocalProtocolError):
        return "HF_ENDPOINT or HF_TOKEN is malformed"
    return "timed out" if isinstance(error, httpx2.TimeoutException) else "the connection failed"
