"""smolagents' CodeAgent with its stock prompt, and its code in our sandbox."""

import json
import shutil
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from smolagents import ChatMessage, CodeAgent, LogLevel, Model
from smolagents.local_python_executor import CodeOutput, PythonExecutor
from smolagents.models import MessageRole, get_clean_message_list, tool_role_conversions
from smolagents.utils import truncate_content

from benchmarks.peers.chat import Chat
from benchmarks.peers.terms import COMMAND_SECONDS, Terms
from offline_agent.sandbox import Mount, Outcome, Sandbox, open_sandbox

_INBOX = PurePosixPath("/mnt/inbox")
_REPLY = ".reply.json"


class _Model(Model):
    def __init__(self, chat: Chat) -> None:
        super().__init__(model_id="local")
        self._chat = chat

    def generate(self, messages: list[Any], stop_sequences: list[str] | None = None, *_: Any, **__: Any) -> ChatMessage:
        flat = get_clean_message_list(messages, tool_role_conversions, flatten_messages_as_text=True)
        turns = [(MessageRole(message["role"]).value, message["content"]) for message in flat]
        return ChatMessage(role=MessageRole.ASSISTANT, content=self._chat.reply(turns, stop_sequences or ()))


class _Executor(PythonExecutor):
    """Hands each step to kernel.py, which is one long command of the sandbox."""

    def __init__(self, box: Sandbox, inbox: Path, workspace: Path, chat: Chat, pool: ThreadPoolExecutor) -> None:
        self._box, self._inbox, self._chat, self._pool = box, inbox, chat, pool
        self._reply = workspace / _REPLY
        self._kernel: Future[Outcome] | None = None
        self._number = 0
        self.state = {"_print_outputs": ""}  # Where CodeAgent looks for what a failed step printed.

    def send_tools(self, tools: object) -> None:
        """The only tool is final_answer, which the kernel has."""

    def send_variables(self, variables: object) -> None:
        """There are none."""

    def __call__(self, code_action: str) -> CodeOutput:
        self._number += 1
        self.state["_print_outputs"] = ""
        (self._inbox / "draft").write_text(code_action)
        (self._inbox / "draft").rename(self._inbox / f"{self._number}.py")
        if not self._kernel or self._kernel.done():
            arguments = [_INBOX / "kernel.py", _INBOX, f"/workspace/{_REPLY}", self._number, COMMAND_SECONDS]
            argv = ["python", *map(str, arguments)]
            self._kernel = self._pool.submit(self._box.run, argv, timeout=self._chat.seconds_left())
        while self._reply.is_symlink() or not self._reply.is_file():
            if self._kernel.done():
                outcome = self._kernel.result()
                raise RuntimeError(f"Python ended ({outcome.limit or outcome.exit_code}), losing its variables.")
            time.sleep(0.02)
        reply = json.loads(self._reply.read_bytes())
        self._reply.unlink()
        logs = self.state["_print_outputs"] = truncate_content(reply["logs"])
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return CodeOutput(output=reply["output"], logs=logs, is_final_answer=reply["final"])


def solve(task: str, workspace: Path, chat: Chat, terms: Terms) -> str:
    with tempfile.TemporaryDirectory(prefix="offline-agent-inbox-") as name:
        inbox = Path(name).resolve()
        shutil.copy(Path(__file__).with_name("kernel.py"), inbox)
        spec = replace(terms.sandbox, mounts=(Mount(inbox, _INBOX),))
        with open_sandbox(spec, workspace) as box, ThreadPoolExecutor(1) as pool:
            agent = CodeAgent(
                tools=[],
                model=_Model(chat),
                executor=_Executor(box, inbox, workspace, chat, pool),
                additional_authorized_imports=["*"],
                max_steps=terms.steps,
                verbosity_level=LogLevel.OFF,
            )
            chat.start(agent.system_prompt, terms.seconds)
            try:
                return str(agent.run(task))
            finally:
                (inbox / "stop").touch()
