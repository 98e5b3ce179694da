"""Downloading files from a Hugging Face hub or mirror, with resume and checksums."""

import hashlib
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import requests

from offline_agent.catalog.progress import Progress
from offline_agent.errors import UserError
from offline_agent.units import MIB

_PAUSES = (0.0, 1.0, 4.0)  # Before each retry that follows a try with no progress.
_REFUSED = (401, 403, 404)  # Without a token the hub answers 401 for a repository that does not exist.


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
    url = f"{_endpoint()}/{repository}/resolve/main/{quote(name)}"
    try:
        response = requests.head(url, headers=_headers(), timeout=_timeout(), allow_redirects=True)
        if response.status_code in _REFUSED:
            return None
        response.raise_for_status()
    except (requests.RequestException, ValueError) as error:
        raise UserError(
            f"Cannot get models from {host()} ({_reason(error)}): check the connection and HF_ENDPOINT, "
            "or bring a GGUF file and run `offline-agent models add PATH`."
        ) from error
    # The hub describes a large file in its redirect; the storage behind it has an ETag of its own.
    linked = next((r.headers for r in [*response.history, response] if "X-Linked-ETag" in r.headers), None)
    tag = linked["X-Linked-ETag"] if linked else response.headers.get("ETag", "")
    size = (linked and linked.get("X-Linked-Size")) or response.headers.get("Content-Length", "")
    checksum = re.fullmatch(r'(?:W/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?', tag)
    return RemoteFile(name, url, int(size) if size.isdecimal() else 0, checksum[1] if checksum else None)


def host() -> str:
    """The hub's address without any password in it, for messages and records."""
    return re.sub(r"[^/]*@", "", _endpoint())


def download(remote: RemoteFile, folder: Path, progress: Progress) -> Path:
    """Fetch a file into `folder`, continuing from whatever an earlier call left there."""
    target = folder / remote.name
    if target.exists() and remote.checksum and _is_intact(remote, target):
        return target
    # Named after the content, so that a file which has changed on the hub is not spliced onto the old one.
    partial = folder / f"{remote.name}.{remote.checksum or remote.size}.part"
    for stale in folder.iterdir():
        if stale != partial and stale.name.startswith(remote.name) and stale.suffix == ".part":
            stale.unlink()
    partial.touch()
    _transfer_with_retries(remote, partial, progress)
    if remote.size > 64 * MIB:
        progress(f"Verifying {remote.name}", 0, 0)
    if not _is_intact(remote, partial):
        partial.unlink()
        raise UserError(
            f"{remote.name} from {host()} does not match its size or checksum, and was discarded: "
            "run this again, or set HF_ENDPOINT to another mirror."
        )
    return partial.replace(target)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _transfer_with_retries(remote: RemoteFile, partial: Path, progress: Progress) -> None:
    pauses, furthest = list(_PAUSES), partial.stat().st_size
    while True:
        try:
            return _transfer(remote, partial, progress)
        except requests.RequestException as error:
            if partial.stat().st_size > furthest:
                pauses, furthest = list(_PAUSES), partial.stat().st_size
            if not pauses:
                raise UserError(
                    f"The download of {remote.name} from {host()} stopped ({_reason(error)}): "
                    "run this again to resume it."
                ) from error
            time.sleep(pauses.pop(0))


def _transfer(remote: RemoteFile, partial: Path, progress: Progress) -> None:
    done = partial.stat().st_size if remote.size else 0
    if remote.size and done >= remote.size:
        return
    headers = _headers() | ({"Range": f"bytes={done}-"} if done else {})
    with requests.get(remote.url, headers=headers, timeout=_timeout(), stream=True) as response:
        response.raise_for_status()
        if response.status_code != 206:
            done = 0
        with partial.open("ab" if done else "wb") as file:
            progress(f"Downloading {remote.name}", done, remote.size)
            for chunk in response.iter_content(MIB):
                done += file.write(chunk)
                progress(f"Downloading {remote.name}", done, remote.size)
                if done > remote.size > 0:
                    return
    if done < remote.size:
        raise requests.ConnectionError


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


def _headers() -> dict[str, str]:
    # Sizes and ranges must count the file's own bytes. requests keeps the token from other hosts.
    token = os.environ.get("HF_TOKEN", "").strip()
    return {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})


def _timeout() -> tuple[int, int]:
    # A caching mirror can be silent for minutes while it fetches a large file itself.
    seconds = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    return 15, (seconds.isdecimal() and min(int(seconds), 3600)) or 60


def _reason(error: Exception) -> str:
    """A few words. The exception's own text is long, and can hold a token or a signed address."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate is not trusted; REQUESTS_CA_BUNDLE names a site's own"
    if isinstance(error, ValueError):
        return "HF_ENDPOINT or HF_TOKEN is malformed"
    return "timed out" if isinstance(error, requests.Timeout) else "the connection failed"
