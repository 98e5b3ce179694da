import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_agent.commands.text import RefusedError, TextFile

SAVED_AS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (b"", "cp1252"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "utf-16-le"),
]


@pytest.mark.parametrize(("mark", "encoding"), SAVED_AS)
@pytest.mark.parametrize("ends", [("\n", "\n", "\n"), ("\r\n", "\r\n", ""), ("\r\n", "\r\n", "\n"), ("\r", "\r", "\r")])
def test_an_edit_or_a_rewrite_keeps_every_other_byte(mark, encoding, ends):
    def saved(port):
        lines = ["; café", f"port = {port}", "end"]
        return mark + "".join(map(str.__add__, lines, ends)).encode(encoding)

    file = TextFile.decode(saved(80))
    assert file.replaced("café\nport = 80", "café\nport = 90") == saved(90)
    assert file.rewritten("; café\nport = 90\nend\n") == saved(90)


@given(st.binary(max_size=80))
def test_any_file_is_refused_or_read_whole_and_can_be_written_back(data):
    try:
        file = TextFile.decode(data)
    except RefusedError:
        return
    assert not file.text or file.saved.encode(file.raw).decode(file.saved.encoding) == file.raw
    assert file.raw == data.decode(file.saved.encoding)


def test_old_text_must_point_to_one_place():
    file = TextFile.decode(b"port = 1\nold_port = 1\n")
    assert file.replaced("port = 1", "port = 2") == b"port = 2\nold_port = 1\n"
    with pytest.raises(RefusedError, match="2 times"):
        file.replaced("= 1", "= 2")
    with pytest.raises(RefusedError, match="not in the file"):
        file.replaced("host", "x")


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(RefusedError, match="cp1252"):
        TextFile.decode("café".encode("cp1252"), "cp1252").replaced("caf", "雪")


def test_a_rewrite_that_drops_most_of_a_file_points_to_the_edit_command():
    with pytest.raises(RefusedError, match=r"200 lines to 5.*edit_file"):
        TextFile.decode(b"x = 1\n" * 200).rewritten("x = 1\n" * 5)


@pytest.mark.parametrize(
    "line",
    ["# ... rest of the code", "// existing code here", "<!-- body unchanged -->", "... (same as before)"],
)
def test_a_placeholder_is_refused(line):
    with pytest.raises(RefusedError, match="placeholder"):
        TextFile.decode(b"a\nb\nc\n").rewritten(f"a\n{line}\n")
