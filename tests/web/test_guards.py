import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from offline_agent.commands import Shell, WriteFile
from offline_agent.errors import UserError
from offline_agent.web.routes import _CALLS
from offline_agent.web.server import WebApp
from tests.web.site import RefusedError


def test_nothing_is_served_without_the_token(site):
    for path in ("/", "/js/main.js", "/?token=wrong", "/?token=", "/?once="):
        assert site.http.get(site.origin + path).status_code == 401
    for name in _CALLS:
        assert site.http.post(f"{site.origin}/api/{name}", headers={"Authorization": "Bearer é"}).status_code == 401


def test_the_link_loads_the_page_but_its_cookie_gets_no_data(site):
    page = site.http.get(site.link)
    assert page.ok and "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert site.app.keys.token not in page.headers["Set-Cookie"] and "HttpOnly" in page.headers["Set-Cookie"]
    assert site.http.get(f"{site.origin}/js/main.js").headers["Content-Type"].startswith("text/javascript")
    assert site.http.get(f"{site.origin}/js/..%2f..%2fguard.py").status_code == 404
    assert site.http.post(f"{site.origin}/api/work/state").status_code == 401


def test_the_link_for_the_browser_works_once(site):
    link = site.app.keys.link_for_one_use()
    assert site.http.get(link, allow_redirects=False).headers["Location"] == site.link
    assert site.http.get(link).status_code == 401


def test_another_host_name_or_origin_is_refused_even_with_the_token(site):
    def status(**headers):
        return site.http.post(f"{site.origin}/api/work/state", headers=site.authorised | headers).status_code

    port = site.app.keys.port
    assert status(Origin=site.origin) == status(Host=f"localhost:{port}") == 200
    assert status(Host=f"other.invalid:{port}") == status(Origin="null") == 403
    assert status(Origin=f"http://127.0.0.1:{port + 1}") == 403


def test_no_file_outside_the_chosen_folder_is_shown(site, folder, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    for path in ("../secret.txt", str(tmp_path / "secret.txt"), "link.txt", "up/secret.txt", "a\0b"):
        with pytest.raises(RefusedError, match="leads out"):
            site.call("folders/preview", folder=site.folder, path=path)
    for name, arguments, why in [
        ("folders/files", {"folder": site.folder, "path": "up"}, "leads out"),
        ("folders/preview", {"folder": site.folder, "path": "pipe"}, "not an ordinary file"),
        ("folders/preview", {"folder": str(tmp_path), "path": "secret.txt"}, "not open"),
        ("memory/index", {"folder": None, "documents": str(tmp_path)}, "not open"),
        ("recipes/source", {"name": str(tmp_path / "secret.txt")}, "no recipe"),
        ("recipes/save", {"name": "../outside", "text": ""}, "cannot be a recipe's name"),
        ("folders/choose", {"path": "/"}, "whole disk"),
    ]:
        with pytest.raises(RefusedError, match=why):
            site.call(name, **arguments)
    assert site.call("folders/browse", path=str(tmp_path))["folders"] == ["folder"]


def test_a_run_shows_only_the_files_that_it_changed_and_only_in_a_chosen_folder(site, tmp_path):
    run = site.run(WriteFile(path="a.txt", content="a\n"), Shell(line="ln -s a.txt link.txt"))
    for path, why in [("../a.txt", "does not change"), ("link.txt", "not an ordinary file")]:
        with pytest.raises(RefusedError, match=why):
            site.call("review/preview", run=run, path=path, side=1)
    site.app.desk.folders.clear()
    with pytest.raises(RefusedError, match="not open"):
        site.call("review/preview", run=run, path="a.txt", side=1)


@pytest.mark.parametrize("body", [b"[1]", b"{", b'{"folder": 3}', b'{"desk": 1}', b'{"folder": "x", "page": -1}'])
def test_a_malformed_request_gets_a_sentence(site, body):
    response = site.http.post(f"{site.origin}/api/folders/files", data=body, headers=site.authorised)
    assert response.status_code == 400 and response.json()["error"].endswith(".")


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        WebApp(None, taken.getsockname()[1])


def test_the_command_prints_its_link_listens_on_loopback_only_and_stops_when_asked(folder):
    command = [sys.executable, "-m", "offline_agent", "ui", "-w", folder, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, requests.Session() as http:
        try:
            link, http.trust_env = server.stdout.readline().strip(), False
            assert "offline-agent" in http.get(link, timeout=60).text
            listening = {one.laddr for one in psutil.Process(server.pid).net_connections() if one.status == "LISTEN"}
            assert listening == {("127.0.0.1", urlsplit(link).port)}
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.wait(60), server.stdout.read()) == (130, "")


def test_other_commands_do_not_import_the_server():
    code = "import sys; from offline_agent.cli.main import build; build(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "offline_agent.cli.ui" in loaded and not {"starlette", "uvicorn", "offline_agent.web"} & set(loaded)
