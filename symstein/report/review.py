"""A checked document as one HTML page, with each verdict beside its typeset display."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from itertools import groupby
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from symstein.documents import DisplayResult
from symstein.documents.display import location, origin
from symstein.documents.formats.contents import FilePlace
from symstein.report.contents.wording import prose
from symstein.report.html import page
from symstein.results import Verdict, findings

_STYLE = """
.symstein { max-width: 76rem; }
.symstein .state { margin: 0 .4em 0 0; }
.symstein .conditional { background: #9a5b00; }
.symstein .defined { background: #2166ac; }
.symstein section { display: grid; grid-template-columns: minmax(0, 6fr) minmax(0, 5fr);
  gap: .3rem 1.5rem; padding: .6rem; border-top: 1px solid #8886; align-items: start; }
.symstein section.wrong { background: #b2182b12; }
.symstein .source { overflow-x: auto; padding-bottom: .4rem; }
.symstein .source math { margin: .4rem 0; width: max-content; }
.symstein [mathvariant^=bold] { font-weight: bold; }
.symstein mtd { padding: .25em .1em; }
.symstein mtd[columnalign=left] { text-align: -webkit-left; }
.symstein mtd[columnalign=left] + mtd[columnalign=left] { padding-left: 1em; }
.symstein mtd[columnalign=right] { text-align: -webkit-right; }
.symstein .verdicts { font-size: .9rem; }
@media (max-width: 50rem) { .symstein section { grid-template-columns: minmax(0, 1fr); } }
"""
# All that an author's formula may put in the page. Links, styles and classes are left out.
_ATTRIBUTES = {"accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"}
_ATTRIBUTES |= {"mathvariant", "stretchy", "width"}
_RESPELT = {
    r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b|\\(?:begin|end)\{(?:equation"
    r"|displaymath)\*?\}": "",
    r"(\\(?:begin|end))\{(?:align(?:ed)?|eqnarray|split|gather(?:ed)?|multline"
    r"|flalign)\*?\}": r"\1{align*}",
    r"\\textnormal\b": r"\\text",
    r"\\operatorname\*?\{([A-Za-z]+)(?:\\;)?\}": r"\\text{\1}",
    r"(\\text\{(?:div|tr|sign|sgn|diag)\})(?=\s*(?!\\(?:left|[bB]ig))\\?[A-Za-z])": r"\1\\,",
    r"(?<=[\w)])(?=\\text\{(?:div|tr|sign|sgn|diag|Var|Cov)\})": r"\\,",
    r"\\(?:symbf|bm|pmb)\b": r"\\boldsymbol",
}
_LONGEST = 5_000


def review(claims: Sequence[DisplayResult], title: str, summary: str) -> str:
    sections, links = [], []
    has_files = len({claim.path for claim in claims}) > 1
    displays = groupby(
        claims, lambda claim: (claim.path, claim.display_line, claim.cell, claim.latex)
    )
    for number, ((path, line, cell, latex), group) in enumerate(displays):
        inside = list(group)
        wrong = [claim for claim in inside if claim.verdict is Verdict.REFUTED]
        named = map(location if has_files else _line, wrong)
        links += [f'<a href="#d{number}">{escape(name)}</a>' for name in named]
        where = f'<p class="small">{escape(str(FilePlace(path, line, cell)))}</p>' * has_files
        verdicts = "".join(part for claim in inside for part in _verdict(claim))
        sections.append(
            f'<section id="d{number}" class="{"wrong" * bool(wrong)}"><div class="source">{where}'
            f'{_typeset(latex)}</div><div class="verdicts">{verdicts}</div></section>'
        )
    head = f"<style>{_STYLE}</style><h1>{escape(title)}</h1><p>{escape(summary)}.</p>"
    head += f"<p><strong>Wrong:</strong> {', '.join(links)}.</p>" * bool(links)
    return page(title, "\n".join([head, *sections]))


def _line(claim: DisplayResult) -> str:
    return f"{'' if claim.cell is None else f'cell {claim.cell}, '}line {claim.line}"


def _labelled(label: str, text: str) -> str:
    return f"<p><strong>{escape(label)}:</strong> <code>{escape(prose(text))}</code></p>"


def _verdict(claim: DisplayResult) -> Iterator[str]:
    note = "" if claim.verdict is Verdict.REFUTED else prose(claim.note)
    badge = f'<span class="state {claim.verdict}">{claim.verdict}</span>'
    yield f"<p>{badge}{escape(_line(claim))}{escape(f': {note}' if note else '')}</p>"
    for number, step in enumerate(claim.steps, 1):
        if step.result.verdict is Verdict.REFUTED:
            is_first = step is claim.first_wrong and len(claim.steps) > 1
            which = f"Step {number}{', the first wrong one' * is_first}"
            yield _labelled(which if len(claim.steps) > 1 else "Read as", step.result.reading.text)
            for heading, text in findings(step.result):
                yield _labelled(heading.capitalize(), text) * (heading != "rests on")
    lines = [f"{step.result.verdict}: {step.result.reading.text}" for step in claim.steps]
    lines += [f"{source.text}  ({origin(source, claim)})" for source in claim.setting]
    if claim.setting:
        shown = " open" * (claim.verdict is Verdict.REFUTED)
        lines = lines[len(claim.steps) :] if shown else lines
        text = escape(prose("\n".join(lines)))
        yield f"<details{shown}><summary>Setting taken</summary><code>{text}</code></details>"


def _typeset(latex: str) -> str:
    """The converter passes text and links through as markup, so its tree is written out anew."""
    source = f"<code>{escape(latex)}</code>"
    if len(latex) > _LONGEST:
        return source
    for pattern, replacement in _RESPELT.items():
        latex = re.sub(pattern, replacement, latex)
    try:
        math = convert_to_element(latex, display="block")
    except Exception:  # It has no common class for what it cannot read.
        return source
    for element in math.iter():
        element.attrib = {name: value for name, value in element.items() if name in _ATTRIBUTES}
        element.text = element.text and unescape(element.text)
    return tostring(math, encoding="unicode")
