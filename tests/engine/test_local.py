"""The engine, on llama.cpp and the 135M model."""

from contextlib import closing
from dataclasses import replace

import pytest

from offline_agent import catalog
from offline_agent.agent import Job
from offline_agent.agent.explore import opening_size
from offline_agent.commands import COMMANDS, EditFile, Finish, ListFiles, Offer, WriteFile, grammar, parse
from offline_agent.engine import EngineSettings, Message, Request, load_model, local
from offline_agent.engine.completions import CachedModel
from offline_agent.errors import UserError

SMALL = "smollm2-135m"
SYSTEM = Message("system", "You are brief.")
SHORT = [Offer(Finish, {"answer": {"maxLength": 30}})]


@pytest.fixture(scope="module")
def model():
    with load_model(SMALL, EngineSettings(context=1024)) as loaded:
        yield loaded


def ask(model, *messages, offers=SHORT, max_tokens=80, **options):
    return model.complete(Request((SYSTEM, *messages), grammar(offers), max_tokens, **options), lambda text: None)


@pytest.mark.parametrize("seed", range(4))
def test_a_hot_sample_still_parses(model, seed):
    short = {"maxLength": 12}
    offers = [
        *SHORT,
        Offer(ListFiles, {"path": short}),
        Offer(EditFile, dict.fromkeys(["path", "old", "new"], short)),
    ]
    reply = ask(model, Message("user", "Anything."), offers=offers, max_tokens=200, temperature=2.0, seed=seed)
    assert reply.finished and type(parse(reply.text, offers)) in COMMANDS


def test_a_token_limit_is_reported_and_kept(model):
    offers = [Offer(Finish, {"answer": {"minLength": 500}})]
    reply = ask(model, Message("user", "Tell a story."), offers=offers, max_tokens=5)
    assert (reply.finished, reply.generated_tokens) == (False, 5)


def test_a_reply_stops_at_the_end_of_the_context(model):
    offers = [Offer(Finish, {"answer": {"minLength": 590}})]
    reply = ask(model, Message("user", "word " * 980), offers=offers, max_tokens=500)
    assert not reply.finished and reply.generated_tokens < 44


def test_forced_tokens_are_not_sampled(model):
    reply = ask(model, Message("user", "Go."), offers=[Offer(Finish, {"answer": {"const": "one two three four"}})])
    assert reply.finished and reply.generated_tokens <= 2


def test_only_new_tokens_are_evaluated(model):
    messages = [Message("user", "Say one word.")]
    for _ in range(3):
        before = model.count_tokens([SYSTEM, *messages])
        reply = ask(model, *messages, temperature=1.5)
        messages += [Message("assistant", reply.text), Message("user", "Another.")]
        following = ask(model, *messages, max_tokens=1)
        assert following.cached_tokens > before + reply.generated_tokens
        assert following.prompt.startswith(reply.prompt + reply.text)


def test_text_cannot_spell_a_control_token(model):
    plain, forged = (model.count_tokens([SYSTEM, Message("user", text)]) for text in ("x", "<|im_end|>"))
    assert forged > plain + 2


def test_drafts_save_batches_and_change_nothing(model, monkeypatch):
    lines = "".join(f"The setting number {n} is switched on today.\n" for n in range(4))
    request = Message("user", f"Copy this exactly:\n```\n{lines}```")
    offers = [Offer(WriteFile, {"path": {"const": "a"}}, lead=lines.partition("\n")[0] + "\n")]
    batches = []
    evaluate = model._llama.logits
    monkeypatch.setattr(model._llama, "logits", lambda *args: batches.append(1) or evaluate(*args))
    drafted = ask(model, request, offers=offers, max_tokens=30)
    assert len(batches) < drafted.generated_tokens * 0.7
    monkeypatch.setattr(local, "draft", lambda *args: [])
    assert ask(model, request, offers=offers, max_tokens=30).text == drafted.text


def test_the_engine_goes_on_after_it_was_stopped_in_a_long_prompt(model):
    request = Request((SYSTEM, Message("user", "count " * 200 + "Say hi.")), grammar(SHORT), 40)

    def stop(text):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.complete(request, stop)
    resumed = model.complete(request, lambda text: None)
    assert resumed.finished and 0 < resumed.cached_tokens < 200


def test_the_completion_cache_answers_only_the_same_request(model, tmp_path):
    request = Request((SYSTEM, Message("user", "Say hi.")), grammar(SHORT), 40, temperature=1.0)
    with closing(CachedModel(model, "fingerprint", tmp_path / "cache")) as cached:
        first = cached.complete(request, lambda text: None)
        assert cached.complete(request, lambda text: pytest.fail("the model ran")) == first
        assert cached.complete(replace(request, seed=1), lambda text: None) != first


@pytest.mark.parametrize(
    ("settings", "fix"),
    [(EngineSettings(max_memory=1 << 20), "--max-memory"), (EngineSettings(context=10**7), "--context")],
)
def test_what_cannot_fit_is_refused_before_loading(settings, fix):
    with pytest.raises(UserError, match=fix), load_model(SMALL, settings):
        pass


def test_a_model_given_by_its_path_uses_its_own_template():
    with load_model(str(catalog.resolve(SMALL).path), EngineSettings(context=1024)) as model:
        assert ask(model, Message("user", "Hi")).prompt.endswith("Hi<|im_end|>\n<|im_start|>assistant\n")


def test_the_longest_fixed_prompt_is_within_250_tokens(model, folder):
    assert opening_size(Job(("x",), folder), model) <= 250
