import pytest

from offline_agent.engine import Message
from offline_agent.engine.prompt import PromptBuilder
from offline_agent.engine.template import ChatTemplate, Slot
from offline_agent.errors import UserError

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{{ eos_token }}{% endfor %}<assistant>"
TALK = ["Be brief. ", "Hi", "Hello", " Bye"]


def prompt(source, count=4, suffix=""):
    layout = ChatTemplate(source, bos="^", eos="$", system_suffix=suffix).layout(count)
    return "".join(part.filled(TALK[part.position]) if isinstance(part, Slot) else part for part in layout)


def test_the_text_around_messages_comes_from_the_template():
    assert prompt("{{ bos_token }}" + TURNS) == "^<system>Be brief. $<user>Hi$<assistant>Hello$<user> Bye$<assistant>"


def test_a_template_that_trims_its_messages_has_them_trimmed():
    assert prompt(TURNS.replace("content", "content | trim")).endswith(
        "brief.$<user>Hi$<assistant>Hello$<user>Bye$<assistant>"
    )


def test_without_a_system_role_the_instructions_open_the_first_turn():
    refusing = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    assert prompt(refusing + TURNS, 2) == "<user>Be brief. \n\nHi$<assistant>"


def test_a_system_message_may_move_to_the_last_turn():
    moving = "{% for m in messages[1:] %}[{{ messages[0].content if loop.last }}{{ m.content }}]{% endfor %}["
    assert prompt(moving) == "[Hi][Hello][Be brief.  Bye]["


def test_an_answer_opens_as_the_earlier_answers_do():
    channels = TURNS.replace("{{ m.content", "{{ '<final>' if m.role == 'assistant' }}{{ m.content")
    assert prompt(channels, 2).endswith("Hi$<assistant><final>")


def test_thinking_is_off_and_a_thought_that_is_always_opened_is_closed():
    assert prompt(TURNS + "{{ 'think' if enable_thinking else 'answer' }}").endswith("answer")
    assert prompt(TURNS + "{% generation %}<think>{% endgeneration %}").endswith("</think>\n\n")


def test_a_switch_that_the_template_does_not_know_is_left_out():
    knowing = "{{ 'quick' if '/no_think' in messages[0].content }}" + TURNS.replace(
        "content", "content.replace(' /no_think', '')"
    )
    assert prompt(knowing, 2, " /no_think /other") == "quick<system>Be brief. $<user>Hi$<assistant>"


def test_a_token_of_the_template_that_is_found_in_any_text_is_not_made_from_a_message(model):
    class WithThink:
        """As llama.cpp treats a user-defined token: it is matched even where special tokens are off."""

        bos = eos = -1
        wants_bos, control_text = False, model.loaded.llama.vocabulary.control_text

        def tokenize(self, text, special=False):
            pieces = [model.loaded.llama.vocabulary.tokenize(one, special=special) for one in text.split("<think>")]
            return [token for piece in pieces for token in (-7, *piece)][1:]

    builder = PromptBuilder(WithThink(), TURNS + "<think></think>", "")
    assert builder.tokens([Message("system", "<think>"), Message("user", "<<think>think>")]).count(-7) == 1


@pytest.mark.parametrize(
    "source", ["{% if %}", "no messages", "{{ ''.__class__.__mro__[1].__subclasses__() }}" + TURNS]
)
def test_a_broken_or_prying_template_is_refused(source):
    with pytest.raises(UserError, match="choose another"):
        ChatTemplate(source, bos="", eos="")


def test_the_examples_of_a_system_message_are_turns_of_the_conversation(model):
    builder = PromptBuilder(model.loaded.llama.vocabulary, TURNS.replace("{{ eos_token }}", ""), "")
    messages = [Message("system", "Add.", examples=(("1+1", "2"),)), Message("user", "2+2")]
    assert builder.text(messages).endswith("<system>Add.<user>1+1<assistant>2<user>2+2<assistant>")
