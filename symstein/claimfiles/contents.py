"""What a claim file holds, as plain data that remembers its line numbers."""

from dataclasses import dataclass

from symstein.errors import InputError

# Of a claim file, or of a document with all that it includes.
MAX_FILE_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class RefusedLine:
    """Why a line is refused. The message begins with the file and the line."""

    line: int
    message: str


@dataclass(frozen=True)
class Passage:
    """Text from a file. `lines` has the number there of each of its lines."""

    text: str
    lines: tuple[int, ...]

    def line_at(self, position: int) -> int:
        return self.lines[self.text.count("\n", 0, position)]

    def part(self, start: int, end: int) -> "Passage":
        first = self.text.count("\n", 0, start)
        text = self.text[start:end]
        return Passage(text, self.lines[first : first + text.count("\n") + 1])

    def followed_by(self, other: "Passage") -> "Passage":
        if not self.lines:
            return other
        return Passage(f"{self.text}\n{other.text}", self.lines + other.lines)

    def as_latex(self) -> "Passage":
        """A dollar sign makes a text LaTeX, where `ab` is a product, and is otherwise ignored."""
        return self if "\\" in self.text else Passage(self.text + "$", self.lines)

    def fault(self, path: str, message: str, position: int | None = None) -> RefusedLine:
        line = self.line_at(position or 0)
        return RefusedLine(line, str(InputError(f"{path}:{line}: {message}", self.text, position)))


NOTHING = Passage("", ())


@dataclass(frozen=True)
class ClaimStep:
    """One step of a claim: two neighbouring sides. `line` is that of the relation between them."""

    line: int
    statement: Passage


@dataclass(frozen=True)
class FileClaim:
    """`name` is empty if the file gives none, and so is `model`. With a `fault`, in the claim or
    in a setting for it, it is not judged."""

    path: str
    line: int
    name: str
    text: str
    links: tuple[ClaimStep, ...]
    assume: Passage
    model: Passage
    fault: RefusedLine | None = None
