import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from offline_agent import config
from offline_agent.errors import UserError


@pytest.fixture
def load(home):
    def load(text, encoding="utf-8"):
        (home / "config.toml").write_bytes(text.encode(encoding))
        return config.load()

    return load


def test_the_environment_is_over_the_file(load, monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_MAX_STEPS", "7")
    monkeypatch.setenv("OFFLINE_AGENT_EXCLUDE", "a,b c")
    options = load('max_steps = 3\neffort = "low"').options
    assert options == {"max_steps": 7, "effort": "low", "exclude": ["a", "b c"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_may_be_saved_and_spelled_as_people_do(load, encoding):
    loaded = load('Max-Time = 90\r\nrole = "café"\r\napply = "No"\r\n[mcp.x]\r\ncommand = "y"\r\n', encoding)
    assert loaded.options == {"max_time": "90", "role": "café", "apply": "no"} and loaded.mcp == {"x": {"command": "y"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_step = 3", "Unknown key 'max_step' .* did you mean 'max_steps'"),
        ("[zzz]\na = 1", "Unknown key 'zzz' .* the keys are model, "),
        ("max_steps = 0", "max_steps in .* greater than or equal to 1"),
        ("max_steps = true", "valid integer"),
        ("max_memory = 4", "not a size"),
        ('approve = "all"', "'each', 'risky' or 'none'"),
        ("max-steps = 1\nmax_steps = 2", "set twice"),
        ("model = small", "not valid TOML.*line 1"),
        ("mcp = 3", "table"),
        ("version = 2\nfrom_the_future = 1", "newer"),
    ],
)
def test_a_mistake_is_named_with_its_fix(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_THREADS", "many")
    with pytest.raises(UserError, match="OFFLINE_AGENT_THREADS"):
        config.load()


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([*config.OPTIONS, "commands", "mcp", "version"]),
    st.sampled_from(["1", "-1", "1.5", "nan", '""', '"²"', "[]", "[1]", '["a"]', "{a = 1}", "2024-01-01", "false"]),
)
def test_any_value_is_read_or_refused_by_name(load, key, value):
    try:
        loaded = load(f"{key} = {value}")
    except UserError as error:
        assert key in str(error)
    else:
        assert key in loaded.options or key not in config.OPTIONS
