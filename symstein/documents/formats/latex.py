"""A LaTeX file as a stream. pylatexenc finds its structure, once its macros are expanded."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from pylatexenc import latexwalker as walker

from symstein.documents.formats.contents import (
    PARAGRAPH,
    Anchor,
    Aside,
    Break,
    Event,
    FilePlace,
    Mathematics,
    TexToken,
    Words,
    note_in,
    spelt,
    tokenised,
)
from symstein.documents.formats.files import Project
from symstein.errors import InputError

DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray"
_CODE = re.compile(
    r"\\[\\%]|%.*|(?P<code>\\(?:verb\*?|lstinline)(?P<mark>[^\sA-Za-z{\[]).*?(?P=mark)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture|algorithmic)\}"
    r"(?s:.*?)(?:\\end\{(?P=name)\}|\Z))"
)
# Of one place in the text.
_MOST_READS = 400
_LEVELS = {"part": 1, "chapter": 2, "section": 3, "subsection": 4, "subsubsection": 5}
_LEVELS |= {"question": 6, "problem": 6, "exercise": 6}
_ITEM = re.compile(r"\\(?:item|(?:sub)?part(?!\s*[{*]))\b")
_ANCHOR = re.compile(r"\\(?P<command>label|(?:eq|auto|[cC])?ref)\*?\s*\{(?P<names>[^{}]*)\}")
_FRAME_TITLE = re.compile(r"\\begin\{frame\}\s*(?:\[[^\]]*\]\s*)?(?:\\frametitle\s*)?\{")
_SILENT = {"label", "ref", "eqref", "cite", "citep", "citet", "includegraphics", "title", "author"}
_SILENT |= {"autoref", "cref", "Cref"}
_TRANSPARENT = {"document", "center", "subequations"}
_TRANSPARENT |= {"frame", "columns", "column", "minipage", "quote", "small", "block"}
_LISTS = {"enumerate", "itemize", "description", "questions", "parts", "subparts"}


def latex_events(path: str, project: Project) -> Iterator[Event]:
    tokens = [t._replace(text=t.text.rstrip("\0")) for t in _expanded(path, project)]
    # What is left of these has no end, and pylatexenc would look for one beyond the text.
    tokens = [token for token in tokens if token.text != r"\verb"]
    texts = spelt(tokens)
    text, starts = "".join(texts), [0, *accumulate(map(len, texts))]

    def between(start: int, end: int) -> list[TexToken]:
        return tokens[bisect_left(starts, start) : bisect_left(starts, end)]

    def token_at(at: int) -> TexToken:
        return tokens[min(bisect_left(starts, at), len(tokens) - 1)]

    depth = 0

    def events(nodes: list[Any]) -> Iterator[Event]:
        nonlocal depth
        for node in filter(None, nodes):
            name = getattr(node, "environmentname", "").rstrip("*")
            if isinstance(node, walker.LatexMathNode) or re.fullmatch(DISPLAYS, name):
                inside = between(node.pos, node.pos + node.len)
                yield from (n for t in inside if t.text[0] == "%" for n in note_in(*t))
                if not name:
                    width = 1 + (node.delimiters[0] == "$$")
                    inside = inside[width:-width]
                yield Mathematics(inside, bool(name) or node.displaytype == "display")
            elif name == "math" and node.nodelist:
                last = node.nodelist[-1]
                yield Mathematics(between(node.nodelist[0].pos, last.pos + last.len), False)
            elif getattr(node, "macroname", "") == "ensuremath":
                yield Mathematics(between(node.pos, node.pos + node.len), False)
            elif isinstance(node, walker.LatexCharsNode):
                yield from paragraphs(node.chars, token_at(node.pos).place)
            elif isinstance(node, walker.LatexCommentNode):
                yield from note_in(node.comment, between(node.pos, node.pos + 1)[0].place)
                yield from [PARAGRAPH] * (node.comment_post_space.count("\n") > 1)
            elif getattr(node, "macroname", "") == "footnote" and node.nodeargd:
                text_of_it = events(node.nodeargd.argnlist[-1:])
                yield Aside("", token_at(node.pos).place, tuple(text_of_it))
            elif isinstance(node, walker.LatexMacroNode):
                if anchor := _ANCHOR.match(text, node.pos):
                    yield from _anchors(anchor, token_at(node.pos).place)
                # In an exam, a part has no title, and is an item.
                is_item = _ITEM.match(text, node.pos)
                if level := not is_item and _LEVELS.get(node.macroname):
                    yield Break("section", level=level)
                elif is_item or node.macroname in ("paragraph", "par"):
                    yield Break("item", level=depth) if is_item else PARAGRAPH
                if node.macroname not in _SILENT and node.nodeargd:
                    yield from events(node.nodeargd.argnlist or [])
                yield PARAGRAPH if level else Words(" ")
            elif name in _LISTS:
                depth += 1
                yield Break("list", level=depth)
                yield from events(node.nodelist)
                depth -= 1
                yield Words(" ")
            elif name and name not in _TRANSPARENT:
                yield Break("begin", name.lower())
                # The title of a theorem may hold its hypothesis.
                title = [*events(getattr(node.nodeargd, "argnlist", None) or [])]
                if any(isinstance(event, Mathematics) for event in title):
                    yield from (Break("title"), *title, Words(". "))
                elif title:
                    words = " ".join(event.text for event in title if isinstance(event, Words))
                    yield Break("title", heading=words)
                    yield from (event for event in title if isinstance(event, Anchor))
                yield from events(node.nodelist)
                yield Break("end", name.lower())
            else:
                yield from events(getattr(node, "nodelist", [])) if name != "frame" else slide(node)
                yield Words(" ")

    def slide(node: Any) -> Iterator[Event]:
        """Its title, in braces or after a command, is no part of its first sentence."""
        nodes = [each for each in node.nodelist if each]
        title = _FRAME_TITLE.match(text, node.pos)
        cut = 1 + next((i for i, n in enumerate(nodes) if title and n.pos >= title.end() - 1), -1)
        for part in (nodes[:cut], nodes[cut:]):
            yield PARAGRAPH
            yield from events(part)

    body = text[: text.rfind(r"\end{document}") + 14] if r"\end{document}" in text else text
    return events(_nodes(body, token_at))


def _nodes(body: str, token_at: Callable[[int], TexToken]) -> list[Any]:
    """Each bracket that is left open makes pylatexenc read all that follows it once more."""
    parser = walker.LatexWalker(body, tolerant_parsing=True)
    get_token, reads = parser.get_token, Counter[int]()

    def counted(pos: int, *arguments: Any, **options: Any) -> Any:
        reads[pos] += 1
        if reads[pos] > _MOST_READS:
            raise InputError(f"{token_at(pos).place}: too many brackets are left open before this")
        return get_token(pos, *arguments, **options)

    parser.get_token = counted
    nodes: list[Any] = parser.get_latex_nodes()[0]
    return nodes


def _anchors(found: re.Match[str], place: FilePlace) -> Iterator[Anchor]:
    for name in found["names"].split(","):
        yield Anchor(name.strip(), place, is_a_reference=found["command"] != "label")


def paragraphs(text: str, place: FilePlace) -> Iterator[Event]:
    for i, part in enumerate(re.split(r"\n[^\S\n]*\n", text)):
        yield from [PARAGRAPH] * bool(i)
        yield Words(part, place)
        place = place.below(part.count("\n") + 2)


def _expanded(path: str, project: Project) -> list[TexToken]:
    def include(command: str, name: str, place: FilePlace) -> list[TexToken]:
        is_package = "ackage" in command
        found = project.find(name, ".sty" if is_package else ".tex", place, not is_package)
        tokens = _expanded(found, project) if found else []
        return [] if is_package else tokens

    with project.reading(path) as text:
        text = _CODE.sub(lambda m: " " + "%\n" * m[0].count("\n") if m["code"] else m[0], text)
        return project.macros.expanded(tokenised(text + "\n", FilePlace(path, 1)), include)
