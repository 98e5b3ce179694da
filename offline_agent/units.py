"""Sizes and durations as people write them."""

import re

from offline_agent.errors import UserError

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
_SIZES = {"k": KIB, "m": MIB, "g": GIB, "t": 1 << 40}
_DURATIONS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d{1,12}(?:\.\d+)?)\s*"


def parse_size(text: str) -> int:
    """Bytes in `512M` or `1.5GiB`. The unit is required, since a bare 4 could mean anything."""
    match = re.fullmatch(_NUMBER + r"([kmgt])(?:i?b)?", text.strip().lower())
    if not match or not (size := int(float(match[1]) * _SIZES[match[2]])):
        raise UserError(f"{text!r} is not a size: write it like 512M or 4G.")
    return size


def parse_duration(text: str) -> float:
    """Seconds in `90`, `90s`, `10m` or `1h30m`."""
    part = _NUMBER + r"(sec|min|[smhd]|$)\s*"
    cleaned = text.strip().lower()
    seconds = sum(float(number) * _DURATIONS[unit] for number, unit in re.findall(part, cleaned))
    if not re.fullmatch(f"(?:{part})+", cleaned) or seconds <= 0:
        raise UserError(f"{text!r} is not a duration: write it like 90s, 10m or 1h.")
    return seconds


def format_size(size: float) -> str:
    for unit, factor in (("GiB", GIB), ("MiB", MIB), ("KiB", KIB)):
        if size >= factor:
            return f"{size / factor:.1f}".removesuffix(".0") + f" {unit}"
    return f"{size:.0f} bytes"


def format_clock(seconds: float) -> str:
    minutes, seconds = divmod(max(0, round(seconds)), 60)
    return f"{minutes}m{seconds:02}s" if minutes else f"{seconds}s"
