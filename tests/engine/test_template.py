import pytest

from offline_agent.engine.template import ChatFormat, chat_format
from offline_agent.errors import UserError

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{{ eos_token }}{% endfor %}<assistant>"


def test_the_text_between_messages_comes_from_the_template():
    expected = ChatFormat("<s><system>", "</s><user>", "</s><assistant>", "</s><user>")
    assert chat_format("{{ bos_token }}" + TURNS, bos="<s>", eos="</s>") == expected


def test_without_a_system_role_the_instructions_open_the_first_turn():
    refusing = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    chat = chat_format(refusing + TURNS, bos="", eos="$")
    assert (chat.before_system, chat.after_system) == ("<user>", "\n\n")


def test_thinking_is_off_and_a_thought_that_is_always_opened_is_closed():
    asks = chat_format(TURNS + "{{ 'think' if enable_thinking else 'answer' }}", bos="", eos="$")
    always = chat_format(TURNS + "{% generation %}<think>{% endgeneration %}", bos="", eos="$")
    assert asks.after_user.endswith("answer") and "</think>" in always.after_user


@pytest.mark.parametrize(
    "source", ["{% if %}", "no messages", "{{ ''.__class__.__mro__[1].__subclasses__() }}" + TURNS]
)
def test_a_broken_or_prying_template_is_refused(source):
    with pytest.raises(UserError, match="choose another"):
        chat_format(source, bos="", eos="")
