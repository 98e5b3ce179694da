"""The engine, on llama.cpp and the 135M model."""

import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from llguidance.llamacpp import lltokenizer_from_vocab

from offline_agent import catalog
from offline_agent.agent import prompts
from offline_agent.commands import COMMANDS, EditFile, Finish, ListFiles, Offer, WriteFile, parse
from offline_agent.engine import EngineSettings, Message, Request, load_model, native, worker
from offline_agent.engine.completions import CachedModel
from offline_agent.engine.costs import Costs
from offline_agent.engine.decoding import runs_away
from offline_agent.errors import UserError
from tests.engine.asking import SHORT, SMALL, SYSTEM, ask, request, unwatched

ABORTED = 2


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


def test_a_reply_stops_at_the_end_of_the_context(cramped):
    offers = [Offer(Finish, {"answer": {"minLength": 590}})]
    reply = ask(cramped, Message("user", "word " * 212), offers=offers, max_tokens=500)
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


def test_a_reply_that_repeats_itself_is_stopped_unless_it_copies_the_prompt():
    loop = [1, 2, 3, 4, 5] * 10
    assert runs_away([9, 8, *loop], prompt=[7, 1, 2, 3, 4, 5, 7])
    assert not runs_away([9, 8, *loop], prompt=[7, *loop[:20], 7])
    assert not runs_away(list(range(200)), prompt=[]) and not runs_away(loop[:40], prompt=[])


def test_drafts_save_batches_and_change_nothing(model, batches, monkeypatch):
    monkeypatch.setattr(Costs, "__call__", lambda self, tokens: 0.7 + 0.3 * tokens)
    lines = "".join(f"The setting number {n} is switched on today.\n" for n in range(4))
    task = f"Copy this exactly:\n```\n{lines}```"
    offers = [Offer(WriteFile, {"path": {"const": "a"}}, lead=lines.partition("\n")[0] + "\n")]
    drafted = ask(model, task, offers=offers, max_tokens=30)
    assert len(batches) < drafted.generated_tokens * 0.7
    model.forget()
    model.drafts = False
    assert ask(model, task, offers=offers, max_tokens=30).text == drafted.text


def test_a_draft_through_forced_tokens_does_not_change_a_sampled_reply(model, monkeypatch):
    monkeypatch.setattr(Costs, "__call__", lambda self, tokens: 1.0)
    rows = "start: " + " ".join([r'"The colour is " ("red" | "blue") ", as it was before.\n"'] * 8)
    asked = Request((SYSTEM, Message("user", "Name colours.")), rows, 99, temperature=3.0, seed=1)
    drafted = model.complete(asked, unwatched)
    model.forget()
    model.drafts = False
    plain = model.complete(asked, unwatched)
    assert (drafted.text, drafted.generated_tokens) == (plain.text, plain.generated_tokens)
    assert "red" in plain.text and "blue" in plain.text


def test_the_engine_is_stopped_inside_a_batch_and_goes_on(monkeypatch):
    statuses, decode = [], native.api.llama_decode
    monkeypatch.setattr(native.api, "llama_decode", lambda *given: statuses.append(decode(*given)) or statuses[-1])
    monkeypatch.setattr(worker, "_TICK_SECONDS", 0.001)
    long = request("count " * 200 + "Say hi.", system=Message("system", ""))

    def stop(text):
        raise KeyboardInterrupt

    with load_model(SMALL, EngineSettings(threads=1, gpu_layers=0)) as model:  # a GPU always ends its batch
        model.wait(unwatched)
        with pytest.raises(KeyboardInterrupt):
            model.complete(long, stop)
        assert statuses == [ABORTED]
        assert model.complete(long, unwatched).finished


def test_a_file_that_cannot_be_loaded_is_named_at_the_first_use(monkeypatch):
    monkeypatch.setattr(native.api, "llama_model_load_from_file", lambda *given: None)
    with load_model(SMALL, EngineSettings()) as model, pytest.raises(UserError, match="cannot load"):
        ask(model, "Hi")


def test_a_file_of_ollamas_that_cannot_be_loaded_is_to_be_used_there(monkeypatch, tmp_path):
    (blob := tmp_path / "blobs" / "sha256-1").parent.mkdir()
    shutil.copyfile(catalog.resolve(SMALL).path, blob)
    monkeypatch.setattr(native.api, "llama_model_load_from_file", lambda *given: None)
    with load_model(str(blob), EngineSettings()) as model, pytest.raises(UserError, match="if Ollama runs it"):
        ask(model, "Hi")


def test_the_completion_cache_answers_only_the_same_request(model, tmp_path):
    asked = request("Say hi.", temperature=1.0)
    with closing(CachedModel(model, "fingerprint", tmp_path / "cache")) as cached:
        first = cached.complete(asked, lambda text: None)
        assert cached.complete(asked, lambda text: pytest.fail("the model ran")) == replace(first, reused=True)
        assert cached.complete(replace(asked, seed=1), lambda text: None) != first


def test_a_model_given_by_its_path_uses_its_own_template():
    with load_model(str(catalog.resolve(SMALL).path), EngineSettings(threads=1, context=1024)) as model:
        assert ask(model, Message("user", "Hi")).prompt.endswith("Hi<|im_end|>\n<|im_start|>assistant\n")


def test_each_fixed_prompt_leaves_room_in_the_default_context(model):
    """Half of it for a request that shows what is in files. One to read a goal only lists them."""
    reading = prompts.system("reading", examples=False).text
    shares = [(model.count_tokens([one]) / catalog.Profile().context, one.text) for one in prompts.with_examples()]
    assert shares and all(share < (2 / 3 if text == reading else 1 / 2) for share, text in shares)


@pytest.mark.filterwarnings("ignore")
def test_the_tokens_for_grammars_are_those_that_llguidance_would_make(model):
    vocabulary = model.loaded.llama.vocabulary
    ours, theirs = vocabulary.for_grammars(), lltokenizer_from_vocab(vocabulary._vocab)
    for token in range(vocabulary.size):
        assert ours.is_special_token(token) == theirs.is_special_token(token)
        assert ours.decode_bytes([token]) == theirs.decode_bytes([token])
