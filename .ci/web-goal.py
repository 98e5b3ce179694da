"""Gives a goal to the web app, and fails unless the run's log comes to match a pattern. Then it stops the app.

offline-agent ui --no-browser | python web-goal.py FOLDER FILE_WITH_THE_APPS_PROCESS_ID PATTERN
"""

import json
import os
import re
import signal
import sys
import time
import urllib.request
from pathlib import Path

SECONDS = 300
web = urllib.request.build_opener(urllib.request.ProxyHandler({}))
link = sys.stdin.readline().strip()
origin, _, token = link.partition("/?token=")


def call(name: str, **arguments: str) -> bytes:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    return web.open(urllib.request.Request(f"{origin}/api/{name}", json.dumps(arguments).encode(), headers)).read()


try:
    assert b"js/main.js" in web.open(link).read()
    call("work/start", folder=sys.argv[1], goal="What does tea cost in prices.csv?")
    logs = Path(sys.argv[2]).parent.joinpath(".local/share/offline-agent/home/runs")
    for _ in range(SECONDS):
        (ticket,) = json.loads(call("work/state"))["tickets"]
        assert not ticket["error"], ticket["error"]
        written = logs.glob(f"{ticket['run']}/*.jsonl") if ticket["run"] else []
        if any(re.search(sys.argv[3], log.read_text()) for log in written):
            break
        time.sleep(1)
    else:
        sys.exit(f"The log never had {sys.argv[3]}.")
finally:
    os.kill(int(Path(sys.argv[2]).read_text()), signal.SIGTERM)
    sys.stdin.read()
