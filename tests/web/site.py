"""The real server in a thread, with the scripted model."""

import threading
import time
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import requests

from offline_agent.agent import Job
from offline_agent.commands import Finish
from offline_agent.sandbox import SandboxSpec
from offline_agent.web.desk import Settings
from offline_agent.web.server import WebApp
from offline_agent.workspace import checked_source
from tests.scripted import ScriptedModel


class RefusedError(Exception):
    pass


class Site:
    def __init__(self, app, model, folder):
        self.app, self.model, self.folder = app, model, str(folder)
        self.origin, self.link = f"http://127.0.0.1:{app.keys.port}", app.keys.link
        self.authorised = {"Authorization": f"Bearer {app.keys.token}"}
        self.http = requests.Session()
        self.http.trust_env = False  # no proxy

    def script(self, *commands, answer="Done."):
        """What the model does for one goal. With no answer it does not finish."""
        self.model.replies += [*commands, *[Finish(answer=answer or "none")] * bool(answer)]

    def call(self, name, /, **arguments):
        response = self.http.post(f"{self.origin}/api/{name}", json=arguments, headers=self.authorised, timeout=300)
        if not response.ok:
            raise RefusedError(response.json()["error"])
        return response.json()

    def ticket(self, id, until=lambda ticket: ticket["state"] == "ended"):
        return eventually(
            lambda: next((t for t in self.call("work/state")["tickets"] if t["id"] == id and until(t)), 0)
        )

    def errand(self, name):
        return eventually(lambda: not (errand := self.call("work/state")["errands"][name])["running"] and errand)

    def run(self, *commands, goal="work", answer="Done."):
        """The id of a run that has ended."""
        self.script(*commands, answer=answer)
        ticket = self.ticket(self.call("work/start", folder=self.folder, goal=goal))
        assert not ticket["error"]
        return ticket["run"]


def eventually(found):
    deadline = time.monotonic() + 120
    while not (value := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@contextmanager
def serving(folder, sandbox, before=lambda site: None):
    """The model's name is only looked up, to tell whether set-up is done."""
    model, spec = ScriptedModel(loop="open"), SandboxSpec(kind=sandbox)
    settings = Settings(lambda at: Job((), checked_source(at), sandbox=spec), folder, "smollm2-135m", spec)
    with patch("offline_agent.engine.slot.load_model", lambda *_: nullcontext(model)):
        app = WebApp(settings, port=0)
        thread = threading.Thread(target=app.serve)
        before(site := Site(app, model, folder))
        thread.start()
        try:
            yield site
        finally:
            site.http.close()
            app.stop()
            thread.join()
