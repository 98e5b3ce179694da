"""Nothing is evaluated twice, and what is reused gives the same logits."""

from dataclasses import replace

import gguf
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from offline_agent import catalog
from offline_agent.commands import Finish, Offer
from offline_agent.engine import EngineSettings, Message, Request, load_model
from offline_agent.engine.cache import Ask, common
from offline_agent.engine.prefixes import Prefixes
from tests.engine.asking import SMALL, ask, request, unwatched

LONG_SYSTEM = Message("system", "You work in a folder of the user's, one command at a time, and you are brief.")
SETTINGS = EngineSettings(threads=1, context=1024)
STORY = [Offer(Finish, {"answer": {"minLength": 300}})]


@given(st.lists(st.integers(0, 1), max_size=8), st.lists(st.integers(0, 1), max_size=8))
def test_common_is_the_longest_shared_beginning(one, other):
    assert common(one, other) == max(n for n in range(min(len(one), len(other)) + 1) if one[:n] == other[:n])


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from([504, 2644, 1029]), min_size=1, max_size=6), min_size=2, max_size=4))
def test_logits_do_not_depend_on_what_else_the_cache_holds(model, texts):
    cache = model.loaded.cache
    shared = [rows[0].copy() for rows in cache.logits([Ask([1, *text]) for text in texts], lambda: None)]
    for text, found in zip(texts, shared, strict=True):
        cache.clear([])
        ((alone,),) = cache.logits([Ask([1, *text])], lambda: None)
        assert np.corrcoef(alone, found)[0, 1] > 0.995


def test_a_prompt_is_still_there_after_other_ones(model):
    first = ask(model, "Name a colour of the sea.", max_tokens=2)
    ask(model, "Something else entirely.", max_tokens=2)
    again = ask(model, "Name a colour of the sea.", offers=STORY, max_tokens=2)
    assert again.cached_tokens == model.count_tokens(request("Name a colour of the sea.").messages) - 1
    assert first.cached_tokens < again.cached_tokens


def test_old_prompts_make_room_in_a_full_cache(cramped):
    for word in ("red ", "green ", "blue "):
        assert ask(cramped, word * 80, max_tokens=1).generated_tokens == 1
    red, blue = (cramped.loaded.prompts.tokens(request(word * 80).messages) for word in ("red ", "blue "))
    assert cramped.loaded.cache.known(red) < 30 and cramped.loaded.cache.known(blue) > 80


def test_a_reply_that_repeats_an_earlier_one_needs_no_model(model, batches):
    first = ask(model, "Tell a story.", offers=STORY, max_tokens=8)
    batches.clear()
    assert ask(model, "Tell a story.", offers=STORY, max_tokens=8, temperature=0.001, seed=5).text == first.text
    assert not batches


def test_candidates_share_their_prompt_and_their_batches(model, batches):
    requests = [request("Tell a story.", offers=STORY, max_tokens=12, temperature=2.0, seed=seed) for seed in range(4)]
    together = model.complete_together(requests, unwatched)
    assert len({reply.text for reply in together}) == 4
    assert [reply.generated_tokens for reply in together] == [12] * 4
    assert len(batches) <= 14 and sum(batches) < together[0].prompt_tokens + together[0].cached_tokens + 4 * 12
    assert [model.complete(one, unwatched).text for one in requests] == [reply.text for reply in together]


def test_candidates_that_do_not_fit_together_take_turns(cramped):
    requests = [request(word * 120, max_tokens=2, offers=STORY) for word in ("red ", "blue ")]
    assert [reply.generated_tokens for reply in cramped.complete_together(requests, unwatched)] == [2, 2]


def test_the_system_message_is_kept_between_runs_and_a_damaged_copy_is_dropped(home):
    def run():
        with load_model(SMALL, SETTINGS) as model:
            return ask(model, "Name a colour.", system=LONG_SYSTEM, max_tokens=6)

    first, second = run(), run()
    assert first.cached_tokens == 0 and second.cached_tokens > 20 and second.text == first.text
    (file,) = (home / "prefixes").iterdir()
    whole = file.read_bytes()
    for damaged in (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], whole[:2]):
        file.write_bytes(damaged)
        assert run().cached_tokens == 0 and file.read_bytes() == whole


def test_old_prompts_make_room_for_a_system_message_from_the_disk():
    system = Message("system", "Be brief. " * 150)
    with load_model(SMALL, SETTINGS) as model:
        ask(model, "Hi", system=system, max_tokens=1)
        ask(model, "red " * 800, max_tokens=1)
        assert model.loaded.cache.known(model.loaded.prompts.tokens([system])) < 30
        assert ask(model, "Ho", system=system, max_tokens=1).cached_tokens > 400


@pytest.mark.parametrize(("words", "stays"), [(1, False), (400, True)])
def test_a_long_system_message_makes_way_unless_much_would_be_read_again(words, stays):
    system, text = Message("system", "Be brief. " * 200), "red " * words
    with load_model(SMALL, replace(SETTINGS, context=2048, gpu_layers=0)) as model:
        first = ask(model, text, system=system, max_tokens=1)
        ask(model, "Something else.", max_tokens=1)
        assert (model.loaded.cache.known(model.loaded.prompts.tokens([system])) > 600) == stays
        again = ask(model, text + "?", system=system, max_tokens=1)
        assert first.cached_tokens == 0 and again.cached_tokens > 600


def test_a_system_message_with_nothing_of_the_users_serves_another_home(tmp_path, monkeypatch):
    monkeypatch.setattr("offline_agent.engine.local.models_dir", lambda: tmp_path)
    request = Request((replace(LONG_SYSTEM, shared=True), Message("user", "Hi")), "start: /[a-z]/", 1)
    cached = []
    for home in ("one", "other"):
        monkeypatch.setenv("OFFLINE_AGENT_HOME", str(tmp_path / home))
        with load_model(SMALL, SETTINGS) as model:
            cached.append(model.complete(request, unwatched).cached_tokens)
    assert cached[0] == 0 and cached[1] > 20 and not list(tmp_path.glob("o*/prefixes"))


def test_prefixes_are_bounded_and_keyed_by_their_settings(tmp_path):
    prefixes = Prefixes(tmp_path / "kept", "f16", max_size=1000)
    for token in range(9):
        prefixes.write([token], lambda path: path.write_bytes(bytes(200)))
    assert sum(file.stat().st_size for file in (tmp_path / "kept").iterdir()) <= 1000
    prefixes.write([9], lambda path: path.write_bytes(b"state"))
    assert prefixes.find([9]).read_bytes().startswith(b"state")
    assert Prefixes(tmp_path / "kept", "q8_0").find([9]) is None


def test_a_prefix_that_a_full_disk_cut_short_is_not_kept(tmp_path):
    assert not Prefixes(tmp_path, "f16").write([1], lambda path: path.write_bytes(b"sta") + 2)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def recurrent(tmp_path):
    """A tiny Mamba with random weights, and the bytes for its vocabulary."""
    path, width, inner, state, rank = tmp_path / "mamba.gguf", 32, 64, 16, 2
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "\u2581"]
    writer = gguf.GGUFWriter(path, "mamba")
    sizes = {"context_length": 2048, "embedding_length": width, "feed_forward_length": 0, "head_count": 0}
    sizes |= {"block_count": 1, "ssm_conv_kernel": 4, "ssm_inner_size": inner, "ssm_state_size": state}
    for key, value in (sizes | {"ssm_time_step_rank": rank, "layer_norm_rms_eps": 1e-5}).items():
        getattr(writer, f"add_{key}")(value)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([2, 3, 3, *[6] * 256, 1])
    writer.add_add_space_prefix(False)
    writer.add_chat_template(catalog.resolve(SMALL).header.chat_template)
    block = {"attn_norm.weight": (width,), "ssm_in.weight": (2 * inner, width), "ssm_out.weight": (width, inner)}
    block |= {"ssm_conv1d.weight": (inner, 4), "ssm_conv1d.bias": (inner,), "ssm_x.weight": (rank + 2 * state, inner)}
    block |= {"ssm_dt.weight": (inner, rank), "ssm_dt.bias": (inner,), "ssm_a": (inner, state), "ssm_d": (inner,)}
    shapes = {"token_embd.weight": (len(tokens), width), "output_norm.weight": (width,)}
    random = np.random.default_rng(0)
    for name, shape in (shapes | {f"blk.0.{name}": shape for name, shape in block.items()}).items():
        values = random.normal(size=shape).astype(np.float32)
        writer.add_tensor(name, -abs(values) if name.endswith("ssm_a") else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(path)


def test_a_model_that_cannot_rewind_goes_on_or_starts_from_its_prefix(recurrent):
    letters = {"offers": [Offer(Finish, {"answer": {"pattern": "^[a-z]{8}$"}})], "system": LONG_SYSTEM}
    with load_model(recurrent, SETTINGS) as model:
        first = ask(model, "One.", **letters)
        assert first.finished and not model.loaded.llama.rewinds
        later = ask(model, "One.", Message("assistant", first.text), "Two.", **letters)
        assert later.cached_tokens > len(first.prompt)
        other = ask(model, "Three.", **letters)
        assert len(LONG_SYSTEM.text) < other.cached_tokens < len(first.prompt)
        model.forget()
        pair = model.complete_together([request(text, **letters) for text in ("One.", "Three.")], unwatched)
        assert [reply.text for reply in pair] == [first.text, other.text]
