"""TeX's conditionals. A flag picks its branch; both branches of any other test are read."""

import re

from symstein.documents.formats.contents import TexToken

_SETTER = re.compile(r"\\(\w+)(true|false)")


class Conditionals:
    def __init__(self) -> None:
        self._flags: dict[str, bool | None] = {r"\iftrue": True, r"\iffalse": False}
        # For each conditional that is open, whether its test was decided.
        self._open: list[bool] = []

    @property
    def is_in_doubt(self) -> bool:
        """Whether TeX may never come to this place."""
        return not all(self._open)

    def takes(self, command: str, waiting: list[TexToken]) -> bool:
        """Act on a command; true if it leaves nothing on the page. The next token is the last."""
        if command == r"\newif":
            while waiting and (name := waiting.pop().text):
                if not name.isspace():
                    self._flags[name] = False
                    break
        elif (set_to := _SETTER.fullmatch(command)) and rf"\if{set_to[1]}" in self._flags:
            self._flags[rf"\if{set_to[1]}"] = None if self.is_in_doubt else set_to[2] == "true"
        elif self._is_test(command, waiting):
            if (value := self._flags.get(command)) is None:
                self._open.append(False)
                return False
            if value or self._skip(waiting, (r"\else", r"\fi")) == r"\else":
                self._open.append(True)
        elif command == r"\else" and self._open[-1:] == [True]:
            self._skip(waiting, (r"\fi",))
            self._open.pop()
        else:
            return command == r"\fi" and bool(self._open) and self._open.pop()
        return True

    def _is_test(self, command: str, waiting: list[TexToken]) -> bool:
        # Such commands as \ifthenelse take their branches in braces, and have no \fi.
        has_argument = bool(waiting) and waiting[-1].text == "{"
        looks_so = command.startswith(r"\if") and command != r"\iff" and not has_argument
        return looks_so or command in self._flags

    def _skip(self, waiting: list[TexToken], ends: tuple[str, ...]) -> str:
        """Pass over a branch, and give what ended it."""
        depth = 0
        while waiting:
            text = waiting.pop().text
            if not depth and text in ends:
                return text
            depth += self._is_test(text, waiting) - (text == r"\fi")
        return ""
