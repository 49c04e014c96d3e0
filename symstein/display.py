"""A `Result` for people to read: as text, and as HTML with mathematics for notebooks."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from symstein.reading import Reading
from symstein.results import Result, Step


def hanging(label: str, text: object) -> str:
    """The text after the label, with its further lines indented to match."""
    return label + str(text).replace("\n", "\n" + " " * len(label))


def numbered(steps: Iterable[Step]) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        reason = f"\n  [{step.reason}]" if step.reason else ""
        yield hanging(f"{number:3}. ", step.text + reason)


def findings(result: Result) -> Iterator[tuple[str, str]]:
    """What a result says besides its verdict, reading and steps, each with its heading."""
    parts = {
        "rests on": "\n".join(result.rests_on),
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


def as_text(result: Result) -> str:
    return f"{result.verdict}\n{details(result)}"


def as_html(result: Result) -> str:
    return card(result.verdict, [result.reading], result.steps, findings(result))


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
        items = (
            f"<li>{_formula(step.latex, step.text)} <code>{escape(step.reason)}</code></li>"
            for step in steps
        )
        parts.append(f"<ol>{''.join(items)}</ol>")
    parts += [_verbatim(hanging(f"{heading}: ", text)) for heading, text in remarks]
    return f"<div>{''.join(parts)}</div>"


def _formula(latex: str, text: str) -> str:
    """The LaTeX is ours, printed from a parsed formula. Text that could not be read has none."""
    return rf"\(\displaystyle {escape(latex)}\)" if latex else f"<code>{escape(text)}</code>"


def _verbatim(text: str) -> str:
    # MathJax leaves <pre> and <code> alone, so a dollar sign in them stays a dollar sign.
    return f"<pre>{escape(text)}</pre>"
