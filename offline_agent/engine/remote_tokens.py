"""A llama-server's tokenizer. Prompts travel as tokens, since in a text a file could spell a control token."""

from functools import lru_cache

from offline_agent.engine.prompt import JOINT
from offline_agent.engine.server import Server

Piece = tuple[int, bytes]


class RemoteTokens:
    def __init__(self, server: Server, bos: str, eos: str) -> None:
        self._server = server
        self._spelled: dict[int, bytes] = {}
        self.pieces = lru_cache(maxsize=256)(self._pieces)
        self.bos, self.eos = ((self.tokenize(text, special=True) or [-1])[-1] for text in (bos, eos))
        self.wants_bos = server.call("/tokenize", {"content": "", "add_special": True})["tokens"][:1] == [self.bos]
        if self.eos in self.tokenize(eos):
            raise server.foreign("it reads control tokens in plain text")

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        return [token for token, _ in self.pieces(text, special)]

    def continuation(self, text: str) -> list[Piece]:
        return self.pieces(JOINT + text, False)[len(self.pieces(JOINT, False)) :]

    def control_text(self, token: int) -> str | None:
        text = self._spelled.get(token, b"").decode(errors="ignore")
        return (
            text if text and token in self.tokenize(text, special=True) and token not in self.tokenize(text) else None
        )

    def _pieces(self, text: str, special: bool) -> list[Piece]:
        body = {"content": text.encode(errors="replace").decode(), "parse_special": special, "with_pieces": True}
        pieces = [
            (one["id"], one["piece"].encode() if isinstance(one["piece"], str) else bytes(one["piece"]))
            for one in self._server.call("/tokenize", body)["tokens"]
        ]
        self._spelled.update(pieces if special else ())
        return pieces
