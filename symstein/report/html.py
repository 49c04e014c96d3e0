"""A report as one HTML file. Its mathematics is MathML, so it needs no script and no network."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from html import escape

from latex2mathml.converter import convert

from symstein.report import blocks as doc
from symstein.report.breaks import pieces

_STYLE = """
.symstein { max-width: 54rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere;
  font: 1rem/1.5 Georgia, "DejaVu Serif", serif; }
.symstein math { font-size: 1.1em; font-family: "Latin Modern Math", "STIX Two Math",
  "Cambria Math", "DejaVu Math TeX Gyre", math; }
.symstein .piece { display: inline-block; max-width: 100%; text-indent: 0; }
.symstein .large .piece { padding: .15em 0; }
.symstein .piece.long { display: inline-flex; overflow: auto hidden; padding: .3em .1em; }
.symstein h3 { margin: 1.8rem 0 .3rem; padding-top: .7rem; border-top: 1px solid #8886; }
.symstein p { margin: .4rem 0; }
.symstein code { font-size: .85em; white-space: pre-wrap; }
.symstein .small, .symstein .reason { font-size: .85rem; }
.symstein .reason { font-style: italic; opacity: .75; }
.symstein .display { margin: .6rem 0 .6rem 1.5rem; }
.symstein .state { font: .75rem sans-serif; padding: .15em .6em; margin-left: .6em;
  border-radius: 1em; color: #fff; background: #666; vertical-align: middle; }
.symstein .proved { background: #1b7837; }
.symstein .corrected { background: #9a5b00; }
.symstein .failed, .symstein .refuted, .symstein .refused { background: #b2182b; }
.symstein .derivation { display: grid; grid-template-columns: auto minmax(0, 5fr) minmax(0, 2fr);
  gap: .25rem 1rem; align-items: baseline; margin: .6rem 0; padding-left: .8rem;
  border-left: 2px solid #8886; }
.symstein .derivation .formula { padding-left: 3em; text-indent: -3em; }
.symstein .derivation .continues { text-indent: -1.5em; }
.symstein .columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr));
  gap: .6rem; margin: .6rem 0; }
.symstein .columns > div { padding: .3rem .7rem; background: #8881; border-radius: 4px; }
.symstein .table { overflow-x: auto; }
.symstein table { border-collapse: collapse; margin: 1rem auto; border-block: 2px solid; }
.symstein th { border-bottom: 1px solid; }
.symstein td, .symstein th { padding: .15rem .8rem; text-align: right; overflow-wrap: normal; }
.symstein img { display: block; max-width: 100%; margin: 1rem auto; }
"""
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{heading}</title>
</head>
<body>
{body}</body>
</html>
"""
# What TeX sets well by itself, and MathML Core does not.
_RESPELLED = (
    (r"\\operatorname\{(\w+)\}", r"\\text{\1}"),
    (r"\\Gamma(?![a-z])", r"\\text{Γ}"),
    (r"\\mathbf\{1\}", r"\\text{𝟏}"),
    (r"; ", r";\\, "),
)
# A piece with more characters of source than this may need a scroll bar in a narrow window.
_LONG = 120


def write(title: str, blocks: Sequence[doc.Block], is_fragment: bool = False) -> str:
    parts = [f"<h1>{escape(title)}</h1>"] if title else []
    return page(title, "\n".join([*parts, *map(_block, blocks)]), is_fragment)


def page(title: str, inside: str, is_fragment: bool = False) -> str:
    body = f'<style>{_STYLE}</style>\n<div class="symstein">\n{inside}\n</div>\n'
    return body if is_fragment else _PAGE.format(heading=escape(title), body=body)


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(level, _, state):
            badge = f' <span class="state {state}">{state}</span>' if state else ""
            return f"<h{level + 1}>{_line(block.line)}{badge}</h{level + 1}>"
        case doc.Paragraph(line, is_small):
            return ('<p class="small">' if is_small else "<p>") + f"{_line(line)}</p>"
        case doc.Display(latex):
            return _div("display", _math(latex, True))
        case doc.Derivation(rows):
            cells = (
                _div("number", row.number)
                + _div("formula" + " continues" * row.continues, _math(row.latex, True))
                + _div("reason", _line(row.reason))
                for row in rows
            )
            return _div("derivation", "\n".join(cells))
        case doc.SideBySide(columns):
            sides = ([[doc.Strong(head)], *lines] for head, lines in columns.items())
            texts = ("".join(f"<p>{_line(line)}</p>" for line in side) for side in sides)
            return _div("columns", "".join(f"<div>{text}</div>" for text in texts))
        case doc.Table(head, rows):
            lines = ["".join(f"<th>{_line(cell)}</th>" for cell in head)]
            lines += ["".join(f"<td>{_inline(cell)}</td>" for cell in row) for row in rows]
            return _div("table", f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>")
        case doc.Figure(curves):
            from symstein.report.plot import image

            data = b64encode(image(curves, "svg")).decode()
            return f'<img alt="Risk curves" src="data:image/svg+xml;base64,{data}">'


def _div(classes: str, inside: str) -> str:
    return f'<div class="{classes}">{inside}</div>'


def _line(line: doc.Line) -> str:
    return "".join(map(_inline, line))


def _inline(part: doc.Inline) -> str:
    match part:
        case doc.Math(latex, is_large):
            return _math(latex, is_large)
        case doc.Code(text):
            return f"<code>{escape(text)}</code>"
        case doc.Strong(text):
            return f"<strong>{escape(text)}</strong>"
    return escape(part)


@lru_cache(maxsize=1 << 12)
def _math(latex: str, is_large: bool) -> str:
    """Browsers do not break a <math> element, so each piece is one of its own."""
    spans = []
    for i, piece in enumerate(pieces(latex)):
        # With nothing before it, a sign would lose the space on its left.
        element = convert(_for_browsers("{}" * (i > 0 or piece[:1] in "=<>") + piece))
        element = element.replace("<math ", f'<math displaystyle="{str(is_large).lower()}" ', 1)
        spans.append(f'<span class="piece{" long" * (len(piece) > _LONG)}">{element}</span>')
    return f'<span class="large">{"".join(spans)}</span>' if is_large else "".join(spans)


def _for_browsers(latex: str) -> str:
    for pattern, replacement in _RESPELLED:
        latex = re.sub(pattern, replacement, latex)
    return latex
