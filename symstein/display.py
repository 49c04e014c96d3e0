"""A `Result` for people to read: as text, and as HTML with mathematics for notebooks."""

from collections.abc import Iterable, Iterator
from html import escape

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
    reading = result.reading
    setting = str(reading).removeprefix(reading.text).strip()
    parts = [
        f"<p><strong>{result.verdict}</strong>: {_formula(reading.latex, reading.text)}</p>",
        _verbatim(setting),
    ]
    if result.steps:
        items = (
            f"<li>{_formula(step.latex, step.text)} <code>{escape(step.reason)}</code></li>"
            for step in result.steps
        )
        parts.append(f"<ol>{''.join(items)}</ol>")
    parts += [_verbatim(hanging(f"{heading}: ", text)) for heading, text in findings(result)]
    return f"<div>{''.join(parts)}</div>"


def _formula(latex: str, text: str) -> str:
    """The LaTeX is ours, printed from a parsed formula. Text that could not be read has none."""
    return rf"\(\displaystyle {escape(latex)}\)" if latex else f"<code>{escape(text)}</code>"


def _verbatim(text: str) -> str:
    # MathJax leaves <pre> and <code> alone, so a dollar sign in them stays a dollar sign.
    return f"<pre>{escape(text)}</pre>"
