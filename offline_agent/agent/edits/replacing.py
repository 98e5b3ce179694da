"""Where a text stands as a whole word. The sandbox's `replace_word` changes the same places."""

from collections.abc import Mapping


def lines_with(word: str, texts: Mapping[str, str]) -> list[str]:
    """Each different line once, without its indentation."""
    lines = (line.strip() for text in texts.values() if word in text for line in text.split("\n"))
    return list(dict.fromkeys(line for line in lines if _has(line, word)))


def _has(line: str, word: str) -> bool:
    pieces = line.split(word)
    return any(
        not (word[0].isalnum() and _is_letter(before[-1:])) and not (word[-1].isalnum() and _is_letter(after[:1]))
        for before, after in zip(pieces, pieces[1:], strict=False)  # noqa: RUF007
    )


def _is_letter(character: str) -> bool:
    return character.isalnum() or character == "_"
