from offline_agent.commands import Finish, Offer, grammar
from offline_agent.engine import Message, Request

SMALL = "smollm2-135m"
SYSTEM = Message("system", "You are brief.")
SHORT = [Offer(Finish, {"answer": {"maxLength": 30}})]


def request(*messages, offers=SHORT, max_tokens=80, system=SYSTEM, **options):
    turns = [Message("user", message) if isinstance(message, str) else message for message in messages]
    return Request((system, *turns), grammar(offers), max_tokens, **options)


def ask(model, *messages, **options):
    return model.complete(request(*messages, **options), unwatched)


def unwatched(text):
    pass
