"""The one scripted model. Its replies must pass the real grammar, so a test cannot script what no model could say."""

import json
from dataclasses import dataclass
from functools import cache

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

from offline_agent.agent import prompts
from offline_agent.agent.reading.grammar import keys_in_order
from offline_agent.catalog import Profile
from offline_agent.commands import Form, spell
from offline_agent.engine import Completion, Model

_LANGUAGES = {"python": "python", "shell": "bash"}
CUT_OFF = object()
# Where a script has no rules for a chore, the model finds that none fits.
_NO_RULE = '{"rules": [{"files": [], "which": "it needs a script", "do": "delete"}]}'
# Where a script has no answer to one of these second looks at a reading, the model stands by that reading.
_STANDING_BY = {
    "wish": '{"wants": "change"}',
    "outcome": '{"wants": "change"}',
    "side": '{"wants": "file"}',
    "reach": '{"wants": "file"}',
    "depth": '{"verdict": "any"}',
    "folder": '{"verdict": "meant"}',
    "file": '{"verdict": "deleted"}',
    "factor": '{"number": "follows"}',
    "besides": '{"wants": "nothing"}',
    "rows": '{"wants": "table"}',
    "place": '{"folder": null}',
}


class _Bytes:
    eos_token_id, bos_token_id, special_token_ids = 256, None, (256,)
    tokens = (*(bytes([byte]) for byte in range(256)), b"<eos>")

    def __call__(self, text):
        return list(text if isinstance(text, bytes) else text.encode())


@cache
def _tokenizer():
    return LLTokenizer(TokenizerWrapper(_Bytes()))


def matcher_for(grammar):
    matcher = LLMatcher(_tokenizer(), grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher


def accepts(grammar, text):
    matcher = matcher_for(grammar)
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()


@dataclass(frozen=True)
class Body:
    """Whatever the grammar forces, then these lines, then the closing fence."""

    text: str


@dataclass(frozen=True)
class Reading:
    """A contract. Where a script has none, the goal is read as one part that promises nothing."""

    parts: tuple
    language: str = "English"

    @property
    def text(self):
        parts = [{"task": "Do it.", "answer": "none"} | part for part in self.parts]
        parts = [{"reads": []} | part if part["answer"] == "none" and _only_makes(part) else part for part in parts]
        orders = (keys_in_order(asks=part["answer"] != "none") for part in parts)
        ordered = [{key: part[key] for key in keys if key in part} for part, keys in zip(parts, orders, strict=True)]
        return json.dumps({"language": self.language, "parts": ordered}, ensure_ascii=False)


def _only_makes(part):
    return part.keys() - {"task", "answer", "lists", "keeps"} == {"makes"}


def _usual_answer(request):
    asked = (name for name in _STANDING_BY if request.messages[0].text == prompts.system(name, examples=False).text)
    return _STANDING_BY.get(next(asked, ""))


def read_as(*parts, language="English", **only_part):
    return Reading(parts or (only_part,), language)


class ScriptedModel(Model):
    name = "scripted"

    def __init__(self, *replies, loop="open", context=4096):
        self.profile = Profile(loop=loop)
        self.context = context
        self.replies = list(replies)
        self.requests = []
        self.readings = []  # the requests to read a goal, which are not among the others
        self.rulings = []  # nor are those to state a chore as rules

    def count_tokens(self, messages):
        return sum(len(message.text) // 3 + 5 for message in messages)

    def complete(self, request, watch):
        assert self.count_tokens(request.messages) < self.context, "the prompt overflows the context"
        if request.messages[0].text.startswith(prompts.system("reading", examples=False).text):
            self.readings.append(request)
            if not (self.replies and isinstance(self.replies[0], Reading)):
                watch("")
                goal = request.messages[1].text.rpartition("Request: ")[2]
                return Completion(self._text(read_as(task=goal), request.grammar), True, goal, 0, 0, 0, 0.0)
        elif request.messages[0].text == prompts.system("rules", examples=False).text:
            self.rulings.append(request)
            if not self._is_next('{"rules"'):
                return Completion(_NO_RULE, True, request.messages[1].text, 0, 0, 0, 0.0)
        elif '\\"seen\\"' in request.grammar and not self._is_next('{"seen"'):
            return Completion('{"seen": "", "answer": null}', True, request.messages[1].text, 0, 0, 0, 0.0)
        elif (usual := _usual_answer(request)) and not self._is_next(usual.partition(":")[0]):
            return Completion(usual, True, request.messages[1].text, 0, 0, 0, 0.0)
        else:
            self.requests.append(request)
        assert self.replies, f"the script has run out at:\n{request.messages[-1].text}"
        reply = self.replies.pop(0)
        watch("")
        text = self._text(reply(request) if callable(reply) else reply, request.grammar)
        generated = len(text) // 3
        finished = reply is not CUT_OFF and generated <= request.max_tokens
        text = text if finished else text[: 3 * request.max_tokens]
        prompt = "\n".join(message.text for message in request.messages)
        return Completion(text, finished, prompt, len(prompt) // 3, 0, min(generated, request.max_tokens), 0.0)

    def _is_next(self, start):
        return bool(self.replies) and str(self.replies[0]).startswith(start)

    def _text(self, reply, grammar):
        if reply is CUT_OFF:
            return '{"command": "write_file", "path": "half.txt"}\n```\nthe first half'
        if isinstance(reply, Body):
            reply = matcher_for(grammar).compute_ff_bytes().decode() + reply.text.rstrip("\n") + "\n```"
        elif isinstance(reply, Reading):
            reply = reply.text
        elif isinstance(reply, Form):
            reply = spell(reply, language=_LANGUAGES.get(reply.name, ""))
        assert accepts(grammar, reply), f"the grammar does not allow:\n{reply}"
        return reply
