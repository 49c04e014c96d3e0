"""The author's macros, expanded within a bound. Nothing else of TeX is run."""

from collections.abc import Callable
from dataclasses import dataclass

from symstein.documents.formats.conditionals import Conditionals
from symstein.documents.formats.contents import FilePlace, TexToken, joined, tokenised
from symstein.errors import InputError

MAX_FROM_ONE_MACRO = 50_000
MAX_FROM_ALL_MACROS = 2_000_000
_COMMANDS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DEFS = {r"\def", r"\gdef", r"\edef"}
_ENVIRONMENTS = {r"\newenvironment", r"\renewenvironment"}
_INCLUDES = {r"\input", r"\include", r"\subfile", r"\usepackage", r"\RequirePackage"}
# Authors restyle these, and they keep their meaning.
_STRUCTURE = {r"\section", r"\subsection", r"\paragraph", r"\item", r"\begin", r"\end", r"\bar"}
_STRUCTURE |= {r"\hat", r"\tilde", r"\vec", r"\left", r"\right", r"\["}
# What is struck out, or is the author's note to self, says nothing.
_UNSAID = {r"\sout", r"\deleted", r"\todo", r"\TODO", r"\fixme", r"\marginpar"}
# The plain forms of that package's commands.
_PHYSICS = (
    r"\def\pdv#1#2{\frac{\partial #1}{\partial #2}} \def\dv#1#2{\frac{d #1}{d #2}} \def\dd{d}"
    r"\def\vb{\mathbf} \def\Tr{\tr} \def\grad{\nabla} \def\div{\nabla\cdot}"
    r"\def\laplacian{\nabla^2}"
)


@dataclass(frozen=True)
class _Macro:
    count: int
    body: list[TexToken]
    default: list[TexToken] | None = None
    has_star: bool = False


class _Input:
    """Tokens that wait to be read, the next one last."""

    def __init__(self, tokens: list[TexToken]) -> None:
        self.waiting = tokens[::-1]

    def takes(self, text: str) -> bool:
        """Only if it comes next are the spaces before it passed over."""
        at = len(self.waiting) - 1
        while at >= 0 and (self.waiting[at].text.isspace() or self.waiting[at].text[0] == "%"):
            at -= 1
        if is_next := at >= 0 and self.waiting[at].text == text:
            del self.waiting[at:]
        return is_next

    def until(self, closer: str) -> list[TexToken]:
        taken, depth = [], 0
        while self.waiting:
            token = self.waiting.pop()
            if token.text == closer and depth <= 0:
                break
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[TexToken]:
        if self.takes("{"):
            return self.until("}")
        while self.waiting and self.waiting[-1].text.isspace():
            self.waiting.pop()
        return [self.waiting.pop()] if self.waiting else []

    def option(self) -> list[TexToken] | None:
        return self.until("]") if self.takes("[") else None


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}
        self._conditionals = Conditionals()
        self._made = 0

    def expanded(
        self,
        tokens: list[TexToken],
        include: Callable[[str, str, FilePlace], list[TexToken]] = lambda *_: [],
    ) -> list[TexToken]:
        """`include` is given the command and the file's name, and gives its expanded text."""
        source, done = _Input(tokens), list[TexToken]()
        # How many of the author's own tokens are unread, and what has been made since the last.
        unread, made = len(tokens), 0
        while source.waiting:
            if len(source.waiting) <= unread:
                unread, made = len(source.waiting) - 1, 0
            token = source.waiting.pop()
            if token.text[0] != "\\":
                done.append(token)
            elif token.text in _UNSAID:
                source.option()
                if source.takes("{"):
                    source.until("}")
            elif macro := self._macro(token, source):
                body = _substituted(macro, source, token.place)
                unread = min(unread, len(source.waiting))
                made, self._made = made + len(body) + 1, self._made + len(body) + 1
                if made > MAX_FROM_ONE_MACRO or self._made > MAX_FROM_ALL_MACROS:
                    message = f"the macro {token.text[:40]} expands without end, or to too much"
                    raise InputError(f"{token.place}: {message}")
                source.waiting += reversed(body)
            elif token.text in _INCLUDES:
                source.option()
                for name in joined(source.argument()).split(","):
                    done += include(token.text, name.strip(), token.place)
                    if name.strip() == "physics":
                        self.expanded(tokenised(_PHYSICS, token.place))
            elif self._conditionals.takes(token.text, source.waiting):
                pass
            elif not self._defines(token, source):
                done.append(token)
        return done

    def _macro(self, token: TexToken, source: _Input) -> _Macro | None:
        if token.text not in (r"\begin", r"\end"):
            return self._macros.get(token.text)
        ahead = "".join(each.text for each in source.waiting[:-40:-1]).partition("}")[0]
        if macro := self._macros.get(token.text + ahead):
            source.argument()
        return macro

    def _defines(self, token: TexToken, source: _Input) -> bool:
        command = token.text

        def text(typed: str) -> list[TexToken]:
            return tokenised(typed, token.place)

        if command in _COMMANDS or command in _ENVIRONMENTS:
            source.takes("*")
            name, digits = joined(source.argument()).strip(), joined(source.option() or []).strip()
            default = source.option()
            macro = _Macro(
                int(digits) if digits in list("123456789") else 0, source.argument(), default
            )
            if command in _ENVIRONMENTS:
                end = source.argument()
                # Only one that opens a display matters. Any other is a block under its own name.
                if any(word in joined(macro.body) for word in ("equation", "align", r"\[", "eqn")):
                    self._macros |= {rf"\begin{{{name}": macro, rf"\end{{{name}": _Macro(0, end)}
                return True
            if command == r"\providecommand" and name in self._macros:
                return True
        elif command in _DEFS:
            name = joined(source.argument())
            macro = _Macro(joined(source.until("{")).count("#"), source.until("}"))
        elif command == r"\let":
            name = joined(source.argument())
            source.takes("=")
            other = source.argument()
            if joined(other) in (r"\relax", r"\undefined"):
                self._macros.pop(name, None)
                return True
            # What is built in keeps its meaning under the new name, even if it is then redefined.
            kept = [each._replace(text=each.text + "\0") for each in other]
            macro = self._macros.get(joined(other)) or _Macro(0, kept)
        elif command == r"\DeclareMathOperator":
            source.takes("*")
            name = joined(source.argument()).strip()
            macro = _Macro(0, [*text(r"\operatorname{"), *source.argument(), *text("}")])
        elif command in (r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX"):
            name, digit = joined(source.argument()).strip(), joined(source.option() or []).strip()
            opener, closer = source.argument(), source.argument()
            inside = source.argument() if command[-1] == "X" else text("#1")
            body = [*text(r"\left"), *opener, *text(" "), *inside, *text(r"\right"), *closer]
            macro = _Macro(int(digit) if digit in list("23456789") else 1, body, has_star=True)
        else:
            return False
        earlier = self._macros.get(name, macro)
        if self._conditionals.is_in_doubt and joined(earlier.body) != joined(macro.body):
            # Either may be the one in force, so a formula that uses it cannot be read.
            macro = _Macro(0, text(r"\definedtwice "))
        if name not in _STRUCTURE:
            self._macros[name] = macro
        return True


def _substituted(macro: _Macro, source: _Input, place: FilePlace) -> list[TexToken]:
    if macro.has_star and not source.takes("*"):
        source.option()
    arguments = []
    if macro.default is not None:
        given = source.option()
        arguments.append(
            [t._replace(place=place) for t in macro.default] if given is None else given
        )
    arguments += [source.argument() for _ in range(macro.count - len(arguments))]
    body: list[TexToken] = []
    for token in macro.body:
        if body and body[-1].text == "#" and token.text in list("123456789"[: len(arguments)]):
            body[-1:] = arguments[int(token.text) - 1]
            if len(body) > MAX_FROM_ONE_MACRO:
                break
        elif token.text[0] != "%":
            body.append(TexToken(" " if token.text == "\n" else token.text, place))
    return body
