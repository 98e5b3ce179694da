import pytest

from tests.scripted import Body, accepts, read_as

ASKED = "What is the alarm code?", read_as(reads=["*.md"], answer="text")


@pytest.fixture(autouse=True)
def notes(files):
    files({"home.md": "The alarm code\nis 4417.\n", "recipes.md": "Soup needs salt.\n"})


def test_an_answer_must_be_in_the_passages_and_cites_them(guided):
    ran = guided(*ASKED, *(f'{{"quote": "alarm code is 4417", "answer": "{code}"}}' for code in (1234, 4417)))
    assert ran.result.answer == "4417 (source: home.md)" and "Soup" not in ran.told(0)
    assert not accepts(ran.model.requests[0].grammar, '{"quote": "alarm code is 1234", "answer": null}')


def test_what_the_documents_do_not_say_is_not_answered(guided):
    result = guided(*ASKED, '{"quote": "alarm", "answer": null}').result
    assert (result.status, result.answer) == ("failed", "The documents do not say.")


def test_the_model_may_count_instead(guided):
    asked = read_as(reads=["home.md"], answer="number")
    assert guided("Lines in home.md?", asked, '{"command": "compute"}', Body("print(len(lines))")).result.answer == "2"


@pytest.mark.parametrize(
    ("bears", "answer"), [("true", "4417 (source: home.md)"), ("false", "The documents do not say.")]
)
def test_an_answer_from_a_passage_with_few_of_the_questions_words_is_put_to_the_model_again(
    guided, files, bears, answer
):
    files({f"{n}.md": "Soup is hot.\n" for n in range(20)})
    found = '{"quote": "alarm code is 4417", "answer": "4417"}', f'{{"answers": {bears}}}'
    assert guided("Which postal code has the warehouse?", ASKED[1], *found).result.answer == answer


def test_a_question_on_many_documents_ends_when_the_first_have_nothing(guided, files):
    files({f"letters/{n}.txt": f"The fee is due, {n}.\n" for n in range(9)})
    script, nothing = Body("print(sum(p.says('fee') for p in files))"), '{"values": {"fee": null}}'
    ran = guided(
        "Total fee?", read_as(reads=["letters/"], answer="number"), '{"command": "compute"}', script, *[nothing] * 3
    )
    assert "the first three" in ran.result.answer and len(ran.model.requests) == 5
