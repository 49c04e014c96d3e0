"""Markdown, Quarto, R Markdown and notebooks as a stream. markdown-it finds code and headings."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, chain

from markdown_it import MarkdownIt

from symstein.documents.formats.contents import (
    PARAGRAPH,
    Anchor,
    Aside,
    Break,
    Event,
    FilePlace,
    Mathematics,
    joined,
    note_in,
    tokenised,
)
from symstein.documents.formats.files import Project, plain
from symstein.documents.formats.latex import DISPLAYS, paragraphs
from symstein.errors import InputError

_BLOCKS = "theorem|lemma|proposition|corollary|example|exercise|remark|proof|problem|solution"
_BLOCKS += "|question|answer|assumption|conjecture"
# What an unclosed delimiter may run over.
_BODY = r"[\s\S]{0,20000}?"
_PART = re.compile(
    rf"<!--(?P<comment>{_BODY})-->|\$`(?P<ticked>[^`\n]+)`\$"
    r"|(?P<ticks>`{1,3})[^`\n]*(?P=ticks)|\\\$"
    rf"|\$\$(?P<dollars>{_BODY})\$\$|(?P<slashes>\\\\?)\[(?P<brackets>{_BODY})(?P=slashes)\]"
    rf"|(?P<environment>\\begin\{{(?P<display>(?:{DISPLAYS})\*?)\}}{_BODY}\\end\{{(?P=display)\}})"
    r"|\\\\?\((?P<round>[\s\S]{0,2000}?)\\\\?\)"
    r"|\$(?!\d[\d,.]*\s+[a-z]{2})(?P<inline>(?:\\.|[^$\\\n]|\n(?!\s*\n)){1,2000})\$(?!\d)"
    r"|\[\^(?P<footnote>[^\]\s]+)\]|\^\[(?P<aside>(?:[^\[\]]|\[[^\[\]]*\]){1,2000})\]"
    r"|<(?P<struck>del|s|strike)>[\s\S]{1,2000}?</(?P=struck)>"
    r"|~~[^~]{1,2000}~~|\{#(?P<label>[a-z][\w:-]+)[^{}\n]*\}"
    r"|(?:\\(?:eq)?ref\{|\\@ref\(|@(?=(?:eq|sec|thm|lem|prp|cor|exr)-))(?P<reference>[\w:-]+)[})]?"
    r"|\{\{<\s*include\s+(?P<include>\S+)\s*>\}\}"
    r"|^\x01(?P<level>\d)|^ *:::+(?P<fence>.*)"
    rf"|\\(?P<edge>begin|end)\{{(?P<block>{_BLOCKS})\}}"
    rf"|^ *(?:\*\*?|__?)(?P<named>(?i:{_BLOCKS}))\b[^*_\n]*[*_]+[.:]?"
    r"|^ *(?P<item>[-*+]|\d+[.)]|\(?[a-h]\)) ",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\A\s*---\n.*?\n(?:---|\.\.\.)\n", re.DOTALL)
_HEADER_FILE = re.compile(
    r"(?:in_header|before_body|include-in-header|file):\W*([\w./-]+\.(?:tex|sty))"
)
_RUNS_ON = re.compile(r"\w \$\$[^$\n]{1,200}\$\$[,.]? +[a-z]")
_ADMONITION = re.compile(
    r"(?m)^(?:!!!|\?\?\?\+?) +(?P<name>.*)\n(?P<body>(?:(?: {4}.*|\t.*| {0,3})\n)+)"
)
_FOOTNOTE = re.compile(r"(?m)^\[\^(?P<mark>[^\]\s]+)\]:(?P<text>.*(?:\n(?!\[\^|\x01).*\S.*)*)")
_CHILD = re.compile(r"child\s*[=:]\s*[\"']([^\"']+)")
_SHORT_BLOCKS = {"thm": "theorem", "lem": "lemma", "prp": "proposition", "cor": "corollary"}
_SHORT_BLOCKS |= {"exm": "example", "exr": "exercise", "cnj": "conjecture", "def": "definition"}
_NAMED_BLOCK = rf"{_BLOCKS}|(?<=#)(?:{'|'.join(_SHORT_BLOCKS)})"
# A heading just after this is the title of the block, and begins no section.
_OPENING = re.compile(rf":::.*(?:{_NAMED_BLOCK}|callout).*\n\s*\Z")


def markdown_events(path: str, project: Project) -> Iterator[Event]:
    with project.reading(path) as text:
        if not path.lower().endswith(".ipynb"):
            yield from _events(text, FilePlace(path, 1), project)
            return
        for cell, source in _markdown_cells(text, path):
            project.count(source, path)
            yield from _events(plain(source), FilePlace(path, 1, cell), project)
            yield PARAGRAPH


def _markdown_cells(text: str, path: str) -> list[tuple[int, str]]:
    try:
        cells = enumerate(json.loads(text)["cells"])
        return [(i, "".join(c["source"])) for i, c in cells if c["cell_type"] == "markdown"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Jupyter notebook of version 4: {error}") from None


def _as_block(admonition: re.Match[str]) -> str:
    """The indented body of an admonition is text, though CommonMark takes it for code."""
    body = _ADMONITION.sub(_as_block, re.sub(r"(?m)^(?:    |\t)", "", admonition["body"]))
    # A theorem holds its hypotheses to itself. The blank line after it can close it.
    if re.search(_BLOCKS, admonition["name"].lower()) and body.endswith("\n\n"):
        return f"::: {admonition['name'].lower()}\n{body[:-1]}:::\n"
    return "\n" + body


def _without_code(text: str) -> str:
    """Line for line. A heading is marked by a control character and its level."""
    text = _ADMONITION.sub(_as_block, text)
    lines = text.replace("\x01", "").split("\n")
    blocks = MarkdownIt().disable(["inline", "html_block"]).parse(text)
    code = {n for block in blocks if block.type == "fence" for n in range(*block.map or (0, 0))}
    # How many $$ stand above each line.
    dollars = [0, *accumulate(line.count("$$") * (n not in code) for n, line in enumerate(lines))]
    for block in blocks:
        start, end = block.map or (0, 0)
        if block.type not in ("fence", "code_block", "heading_open"):
            continue
        if block.type != "fence" and dollars[start] % 2:
            continue
        if block.type == "heading_open":
            if block.markup[0] == "#" or not re.search(r"\$\$|\\", "".join(lines[start:end])):
                lines[start] = f"\x01{block.tag[1]}{lines[start].lstrip('# ')}\x02"
        elif block.info.strip("{} ").partition(" ")[0] == "math":
            lines[start] = lines[end - 1] = "$$"
        elif block.info.strip() in ("{=latex}", "{=tex}"):
            lines[start] = lines[end - 1] = ""
        elif block.type == "fence" or not block.content.lstrip().startswith(("$$", "\\")):
            child = _CHILD.search(block.info)
            lines[start:end] = [""] * (end - start)
            lines[start] = f"{{{{< include {child[1]} >}}}}" if child else ""
    for quote in (block for block in blocks if block.type == "blockquote_open" and block.map):
        start, end = quote.map or (0, 0)
        # A line of a formula may begin with the same sign.
        if not dollars[start] % 2:
            lines[start:end] = [re.sub(r"^ *> ?", "", line) for line in lines[start:end]]
    return "\n".join(lines)


def _events(text: str, place: FilePlace, project: Project) -> Iterator[Event]:
    def included(name: str, at: FilePlace) -> Iterator[Event]:
        if found := project.find(name, "", at):
            yield from markdown_events(found, project)

    def prose(words: str) -> Iterator[Event]:
        if "\\" in words:
            words = joined(project.macros.expanded(tokenised(words.replace("%", " "), place)))
        title, end, rest = re.sub(r"</?[a-z][^<>]*>|[*_]", "", words).rpartition("\x02")
        after = paragraphs(rest, place.below(title.count("\n")))
        return chain(paragraphs(title, place) if end else (), [PARAGRAPH] * bool(end), after)

    if front := _FRONT_MATTER.match(text):
        prose(front[0])
        for name in _HEADER_FILE.findall(front[0]):
            yield from included(name, place)
        text = "\n" * front[0].count("\n") + text[front.end() :]
    footnotes = {
        found["mark"]: (found["text"], place.below(text.count("\n", 0, found.start())))
        for found in _FOOTNOTE.finditer(text)
    }
    text, done = _without_code(_FOOTNOTE.sub(lambda f: "\n" * f[0].count("\n"), text)), 0
    # There no formula has single dollars, and a sentence goes on after double ones.
    is_kramdown = not re.search(r"(?<![$\\])\$(?!\$)|\\\(", text) and bool(_RUNS_ON.search(text))
    for part in _PART.finditer(text):
        yield from prose(text[done : part.start()])
        place = place.below(text.count("\n", done, part.start()))
        kinds = ("dollars", "brackets", "environment", "round", "inline", "ticked")
        if kind := next((kind for kind in kinds if part[kind] is not None), None):
            tokens = tokenised(_unescaped(part[kind]), place)
            yield from (n for token in tokens if token.text[0] == "%" for n in note_in(*token))
            tokens = [t._replace(text=t.text.rstrip("\0")) for t in project.macros.expanded(tokens)]
            yield Mathematics(tokens, _is_displayed(text, part, kind, is_kramdown))
        elif part["comment"]:
            yield from note_in(part["comment"], place)
        elif part["footnote"] or part["aside"]:
            words, at = footnotes.pop(part["footnote"], (part["aside"] or "", place))
            yield Aside("", at, tuple(_events(words, at, project)))
        elif name := part["label"] or part["reference"]:
            yield Anchor(name, place, is_a_reference=bool(part["reference"]))
        elif part["include"]:
            yield from included(part["include"], place)
        elif part["level"] and _OPENING.search(text[max(part.start() - 200, 0) : part.start()]):
            yield Break("title")
        else:
            yield from _breaks(part)
            if label := re.search(r"#([\w:-]+)", part["fence"] or ""):
                yield Anchor(label[1], place, is_a_reference=False)
        place, done = place.below(part[0].count("\n")), part.end()
    yield from prose(text[done:])


def _is_displayed(text: str, part: re.Match[str], kind: str, is_kramdown: bool) -> bool:
    """A formula that is a paragraph by itself is; in kramdown, $$ within a sentence is not."""
    before, after = (
        text[max(part.start() - 200, 0) : part.start()],
        text[part.end() : part.end() + 4],
    )
    if kind in ("round", "inline", "ticked"):
        return before.endswith("\n\n") and after.lstrip(".,").startswith("\n\n")
    is_in_a_sentence = before.rpartition("\n")[2].strip(" >") and "\n" not in part[0]
    return not (kind == "dollars" and is_kramdown and is_in_a_sentence)


def _unescaped(formula: str) -> str:
    """Some renderers need bars and underscores escaped, and entities for < and &."""
    for escaped, sign in {r"\|\|": r"\|", r"\\|": r"\|", r"\_": "_", r"\*": "*"}.items():
        # Two norms side by side have the same spelling as an escaped double bar.
        if escaped != r"\|\|" or formula.count(r"\|") == 2 * formula.count(escaped):
            formula = formula.replace(escaped, sign)
    return formula.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _begins_a_list(item: re.Match[str]) -> bool:
    if (mark := item["item"].strip("().")).isalnum():
        return mark in ("1", "a")
    # The last line that is indented no further, and begins a paragraph or an item.
    indent, above = item.start("item") - item.start(), item.string[: item.start()][-2000:]
    starts = re.findall(rf"(?m)^ {{0,{indent}}}(?:[-*+] |\d+[.)] )|(?<=\n\n)[^\s$]", above)
    return starts[-1:] != [item[0]]


def _breaks(part: re.Match[str]) -> Iterator[Break]:
    if part["level"]:
        yield Break("section", level=int(part["level"]))
    elif part["item"]:
        level = 1 + part.start("item") - part.start() + part["item"].strip("()").isalpha()
        yield from [Break("list", level=level)] * _begins_a_list(part)
        yield Break("item", level=level)
    elif part["named"]:
        yield Break("run-in", part["named"].lower(), heading=part[0].strip(" *_"))
    elif part["edge"]:
        yield Break(part["edge"], part["block"])
    elif part["fence"] is not None:
        found = re.search(_NAMED_BLOCK, part["fence"])
        plain_name = "callout" if "callout" in part["fence"] else "div"
        name = _SHORT_BLOCKS.get(found[0], found[0]) if found else plain_name
        yield Break("begin", name) if part["fence"].strip() else Break("end")
