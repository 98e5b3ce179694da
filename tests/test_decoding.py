import codecs
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_agent import decoding as host
from offline_agent.errors import UserError
from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))
import decoding as sandbox

SAVED = [
    ("name,city\nJan,Łódź\nEwa,Kraków\n", "cp1250", b""),
    ("name;city\n1 Иван;Казань\n", "cp1251", b""),
    ("名前,金額\n田中,1\n", "cp932", b""),
    ("Produkt;Preis\nKäse;3,50 €\n", "cp1252", b""),
    ("a,b\n" * 60_000 + "Köln,Müller\n", "utf-8", b""),
    ("\x1b[31mred\x1b[0m\n", "utf-8", b""),
    ("name\nZoë\n", "utf-8", codecs.BOM_UTF8),
    ("name\nZoë\n", "utf-16-le", codecs.BOM_UTF16_LE),
    ("name\nZoë\n", "utf-16-be", codecs.BOM_UTF16_BE),
    ("name\nZoë\n", "utf-32-be", codecs.BOM_UTF32_BE),
    ("name,city\nZoë,Köln\n", "utf-16-be", b""),
    ("", "utf-8", b""),
]


@pytest.mark.parametrize("side", [host, sandbox], ids=["host", "sandbox"])
@pytest.mark.parametrize(("text", "encoding", "mark"), SAVED, ids=[case[1] for case in SAVED])
def test_text_is_read_and_written_back_as_it_was_saved(side, text, encoding, mark):
    data = mark + text.encode(encoding)
    decoded = side.decode(data)
    assert decoded.text == text == data.decode(decoded.encoding)
    assert decoded.encode(text) == data


def test_the_users_encoding_holds_only_for_what_is_not_unicode(monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_ENCODING", "cp866")
    for data in ("Иван".encode("cp866"), "Иван".encode(), "Иван".encode("utf-16")):
        assert sandbox.decode(data).text == host.decode(data, "cp866").text == "Иван"


def test_an_encoding_other_than_utf8_is_named():
    assert "cp1251" in sandbox.decode("name;city\n1 Иван;Казань\n".encode("cp1251")).note
    assert not sandbox.decode("Иван".encode("utf-8-sig")).note


@pytest.mark.parametrize("name", ["klingon", "hex", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UserError, match="no text encoding"):
        host.encoding_named(name)


def test_a_binary_file_is_told_from_text():
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    assert not sandbox.decode(picture).is_text and sandbox.decode(b"a,b\n1,2\n\0\0\0\0").is_text
    with pytest.raises(host.NotTextError):
        host.decode(picture)


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=60))
def test_any_bytes_give_text_that_can_be_printed(data):
    decoded = sandbox.decode(data)
    assert decoded.text.encode().decode() == decoded.text
