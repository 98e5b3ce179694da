from hypothesis import given
from hypothesis import strategies as st

from offline_agent.sandbox.output import BoundedOutput


@given(st.text(st.sampled_from("aé日🙂")), st.integers(0, 40), st.integers(1, 9))
def test_text_is_whole_or_cut_between_characters_however_it_arrives(text, limit, step):
    data, output = text.encode(), BoundedOutput(limit)
    for start in range(0, len(data), step):
        output.add(data[start : start + step])
    if len(data) <= limit:
        assert output.text() == text
    else:
        head, note, tail = output.text().split("\n")
        assert text.startswith(head) and text.endswith(tail)
        assert limit - 6 <= len((head + tail).encode()) <= limit
        assert note == f"[... {len(data) - limit} bytes left out ...]"
