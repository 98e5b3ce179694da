import pytest

from offline_agent.errors import UserError
from offline_agent.units import parse_duration, parse_size


def test_sizes_and_durations_as_people_write_them():
    assert [parse_size(text) for text in ("4G", "1.5 GiB", "512mb")] == [4 << 30, 3 << 29, 512 << 20]
    assert [parse_duration(text) for text in ("90", "10m", "1h30m", "2 min", "0.5s")] == [
        90,
        600,
        5400,
        120,
        0.5,
    ]


@pytest.mark.parametrize("parse", [parse_size, parse_duration])
@pytest.mark.parametrize("text", ["", "soon", "-1m", "0m", "1,5m", "5ms"])
def test_anything_else_gets_an_example(parse, text):
    with pytest.raises(UserError, match="write it like"):
        parse(text)
