"""What `check` answers, and its text and HTML. It crosses between processes, and needs no SymPy."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from html import escape
from typing import TYPE_CHECKING

from symstein.reading import Reading


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    NUMERICAL = "numerical"
    UNKNOWN = "unknown"
    # Only in a claim file, where a line that cannot be read does not stop the rest.
    REFUSED = "refused"
    # Only in a document: a display that sets something up, and one that is not judged.
    DEFINED = "defined"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Step:
    """One line of a derivation: a statement, and why it holds; or else a sentence.

    A line that starts with a relation continues the one above. The others are numbered from 1,
    and a reason may refer to those numbers. Sentences have no number.
    """

    text: str
    latex: str
    reason: str
    # The abbreviations that it uses, as equations in LaTeX.
    definitions: tuple[str, ...] = ()
    # The theorems that it applies.
    cites: tuple[str, ...] = ()
    is_sentence: bool = False
    # The reason, or the sentence, as words and formulas in LaTeX by turns.
    typeset: tuple[str, ...] = ()

    @property
    def continues(self) -> bool:
        return self.text.startswith(("=", "<", ">", "!="))


@dataclass(frozen=True)
class Witness:
    """Where a claim fails: each name with its value, and what the sides come to there.

    If a formula `lacks_a_value` there, it `needs` a condition, or a matrix `is_singular`, or else
    the cause is not known.
    """

    values: tuple[tuple[str, str], ...]
    finding: str
    sides: tuple[tuple[str, str], ...] = ()
    lacks_a_value: bool = False
    needs: str = ""
    is_singular: bool = False

    @property
    def counts(self) -> dict[str, int]:
        """The values that are whole numbers, and not negative."""
        return {name: int(value) for name, value in self.values if value.isdigit()}

    @property
    def not_positive(self) -> set[str]:
        return {name for name, value in self.values if value == "0" or value.startswith("-")}

    @property
    def arrays(self) -> dict[str, list[str]]:
        """In a claim with matrices: the entries of each vector, and the rows of each matrix."""
        listed = ((name, value) for name, value in self.values if value.startswith("["))
        return {name: re.findall(r"\[[^]]*\]|[^, ][^,]*", value[1:-1]) for name, value in listed}

    def __str__(self) -> str:
        where = ", ".join(f"{name} = {value}" for name, value in self.values)
        lines = [f"at {where}: {self.finding}" if where else self.finding]
        return "\n".join([*lines, *(f"{side} = {value}" for side, value in self.sides)])


class _Deferred:
    """The place of the work that fills the unset fields of a result."""

    __slots__ = ("_explain",)


@dataclass(frozen=True, slots=True)
class Result(_Deferred):
    """`holds_if` is a further condition under which the claim is proved.

    `correction` is a true statement in place of a refuted identity. `note` says where an undecided
    claim got stuck, or to how many digits and at which points a numerical one was checked.
    """

    verdict: Verdict
    reading: Reading
    steps: tuple[Step, ...] = ()
    rests_on: tuple[str, ...] = ()
    witness: Witness | None = None
    holds_if: str | None = None
    correction: str | None = None
    note: str = ""
    # The formulas of the witness and the repair, each as text and in LaTeX.
    latex: tuple[tuple[str, str], ...] = ()
    # Of an undecided claim. It `may_need_a_condition` if it seems to fail somewhere, or if its
    # proof stopped at a statement that could not be shown.
    ran_out_of_time: bool = False
    may_need_a_condition: bool = False
    holds_at_examples: bool = False

    def explained_by(self, explain: Callable[[], "Result"]) -> "Result":
        """The same verdict. The rest comes from `explain`, when some of it is first read.

        Of a proof, only the steps are still to come.
        """
        deferred, known = object.__new__(Result), {"verdict", "reading"}
        if self.verdict is Verdict.PROVED:
            known = self.__dataclass_fields__.keys() - {"steps"}
        for name in known:
            object.__setattr__(deferred, name, getattr(self, name))
        object.__setattr__(deferred, "_explain", explain)
        return deferred

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in self.__dataclass_fields__:
                whole = self._explain()
                for each in self.__dataclass_fields__:
                    object.__setattr__(self, each, getattr(whole, each))
            return object.__getattribute__(self, name)

    def __bool__(self) -> bool:
        """So that `assert check(...)` passes for a proved claim only."""
        return self.verdict is Verdict.PROVED

    def __str__(self) -> str:
        return f"{self.verdict}\n{details(self)}"

    def _repr_html_(self) -> str:
        return card(self.verdict, [self.reading], self.steps, findings(self))


def hanging(label: str, text: object) -> str:
    """The text after the label, with its further lines indented to match."""
    return label + str(text).replace("\n", "\n" + " " * len(label))


def with_numbers(steps: Iterable[Step]) -> Iterator[tuple[str, Step]]:
    """Each step with its number in brackets, or with none."""
    count = 0
    for step in steps:
        is_counted = not (step.is_sentence or step.continues)
        count += is_counted
        yield f"({count})" * is_counted, step


def numbered(steps: Iterable[Step], width: int = 95) -> Iterator[str]:
    for number, step in with_numbers(steps):
        if step.is_sentence:
            yield f"  {step.text}"
            continue
        line = f"{number:>5} {'    ' * step.continues}{step.text}"
        gap = "   " if len(line + step.reason) < width else "\n" + " " * 14
        yield line + (f"{gap}[{step.reason}]" if step.reason else "")


def grounds_of(steps: Sequence[Step], rests_on: Sequence[str]) -> list[str]:
    """What the steps cite, from the conclusion back; then, as one entry, what else was used."""
    cited = list(dict.fromkeys(name for step in reversed(steps) for name in step.cites))
    others = "; ".join(name for name in rests_on if name not in cited)
    if not cited:
        return [*rests_on]
    return [*cited, f"in the kernel's check also: {others}"] if others else cited


def findings(result: Result) -> Iterator[tuple[str, str]]:
    """What a result says besides its verdict, reading and steps, each with its heading."""
    parts = {
        "rests on": "\n".join(grounds_of(result.steps, result.rests_on)),
        "witness": result.witness,
        "holds if": result.holds_if,
        "correct is": result.correction,
        "note": result.note,
    }
    return ((heading, str(part)) for heading, part in parts.items() if part)


def details(result: Result) -> str:
    """Everything but the verdict."""
    lines = [hanging("read as: ", result.reading)]
    if result.steps:
        lines += ["steps:", *numbered(result.steps)]
    return "\n".join(lines + [hanging(f"{heading}: ", text) for heading, text in findings(result)])


def card(
    state: str,
    readings: Sequence[Reading],
    steps: Sequence[Step] = (),
    remarks: Iterable[tuple[str, str]] = (),
) -> str:
    """Statements under a heading, with their derivation and some labelled remarks."""
    parts = []
    for i, reading in enumerate(readings):
        head = "" if i else f"<strong>{escape(state)}</strong>: "
        parts.append(f"<p>{head}{_formula(reading.latex, reading.text)}</p>")
        parts.append(_verbatim(str(reading).removeprefix(reading.text).strip()))
    if not readings:
        parts.append(f"<p><strong>{escape(state)}</strong></p>")
    if steps:
        parts.append(f"<table>{''.join(_row(*pair) for pair in with_numbers(steps))}</table>")
    parts += [_verbatim(hanging(f"{heading}: ", text)) for heading, text in remarks]
    return f"<div>{''.join(parts)}</div>"


def _row(number: str, step: Step) -> str:
    parts = (rf"\({escape(p)}\)" if i % 2 else escape(p) for i, p in enumerate(step.typeset))
    words = "".join(parts) or f"<code>{escape(step.reason)}</code>"
    cell = '<td style="text-align: left"'
    if step.is_sentence:
        return f'<tr>{cell} colspan="3">{words}</td></tr>'
    formula = "&emsp;" * step.continues + _formula(step.latex, step.text)
    return f"<tr><td>{number}</td>{cell}>{formula}</td>{cell}>{words}</td></tr>"


def _formula(latex: str, text: str) -> str:
    """The LaTeX is ours, printed from a parsed formula. Text that could not be read has none."""
    return rf"\(\displaystyle {escape(latex)}\)" if latex else f"<code>{escape(text)}</code>"


def _verbatim(text: str) -> str:
    # MathJax leaves <pre> and <code> alone, so a dollar sign in them stays a dollar sign.
    return f"<pre>{escape(text)}</pre>"
