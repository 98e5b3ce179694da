"""Listening on the loopback address until Ctrl-C."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from offline_agent.errors import UserError
from offline_agent.web.desk import Desk, Settings
from offline_agent.web.guard import HOST, Guard, Keys
from offline_agent.web.routes import application

# The browser keeps drafts by port, so the same one is tried first each time.
USUAL_PORT = 8642


class WebApp:
    """It accepts connections from the moment it is made, and answers them while `serve` runs."""

    def __init__(self, settings: Settings, port: int | None) -> None:
        self._socket = _listening(port)
        self.keys = Keys(self._socket.getsockname()[1])
        self.desk = Desk(settings)
        config = uvicorn.Config(
            Guard(application(self.desk), self.keys),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

    def open_browser(self, if_none: Callable[[], None]) -> None:
        def start() -> None:
            if not webbrowser.open(self.keys.link_for_one_use()):
                if_none()

        # Some browsers do not return until they are closed.
        threading.Thread(target=start, daemon=True).start()

    def serve(self) -> None:
        with self._socket, closing(self.desk):
            self.desk.take_up_stored_work()
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        why = (error.strerror or "").partition(" (")[0]
        raise UserError(f"Cannot listen on port {port} ({why}): give another with --port, or leave it out.") from error
