"""From TeX's tokens to the atoms that it would typeset."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from symstein.documents.formats.contents import FilePlace, TexToken, joined, tokenised
from symstein.documents.page.atoms import Atoms, TexAtom, Unread, bracketed, label, split
from symstein.documents.page.commands import (
    ACCENTS,
    BARE_WORDS,
    BLACKBOARD,
    COMMAND_WORDS,
    CUSTOMARY,
    DROPPED,
    FONTS,
    IGNORED,
    JOINING,
    OF_A_RULE,
    PROSE,
    SIDED_BARS,
    UPRIGHT,
    VARIANTS,
    WRAPPERS,
    in_one_spelling,
)
from symstein.documents.page.glosses import glossed, is_a_reason
from symstein.documents.page.vocabulary import RELATIONS
from symstein.language.syntax.vocabulary import ALIASES, GREEK

MAX_TOKENS, MAX_NESTING = 20_000, 40
_BINOMIAL = r"\frac{n!}{k! (n - k)!}"
_STATING = (*RELATIONS, ":=", "∼")
_REPEATED = (*RELATIONS, "+", "-", "*", "·")
_SET_OVER = {"∼": "tilde", "∧": "hat", "-": "bar"}
_CLOSERS = {"(": ")]", "[": "])", "{": "}", r"\{": (r"\}",), "⟨": "⟩", "(|": ("|)",), "(‖": ("‖)",)}


def parsed(tokens: Sequence[TexToken]) -> Atoms:
    if len(tokens) > MAX_TOKENS:
        raise Unread(f"it is longer than {MAX_TOKENS:,} characters")
    return _Parser(_simplified(tokens), 0).sequence()


def _simplified(tokens: Sequence[TexToken]) -> list[TexToken]:
    """Each sign in one spelling; a bar that says which side it is on is a bracket."""
    simple: list[TexToken] = []
    last, unopened = "", 0
    for typed, place in tokens:
        text = SIDED_BARS.get(typed) or in_one_spelling(typed)
        if text in ("|", "‖") and re.fullmatch(r"\\(?:left|right|[bB]igg?[lr])", last):
            text = "(" + text if last[-1] == "l" or last == r"\left" else text + ")"
        if text == "|)" and unopened:
            text, unopened = "|", unopened - 1
        if typed == "." and last in (r"\left", r"\right"):
            text, unopened = " ", unopened + (last == r"\left")
        if typed in ("²", "³"):
            simple.append(TexToken("^", place))
            text = "23"[typed == "³"]
        if (pair := last + typed) in (":=", "=:", "<=", ">=", r"\not="):
            simple.pop()
            text = pair.replace(r"\not", "!")
        simple.append(TexToken(text, place))
        last = last if typed.isspace() and last[:1] == "\\" else typed
    return simple


class _Parser:
    def __init__(self, tokens: list[TexToken], depth: int) -> None:
        if depth > MAX_NESTING:
            raise Unread(f"it is nested more than {MAX_NESTING} deep")
        self.tokens, self.at, self.depth = tokens, 0, depth

    def peek(self) -> str:
        while self.at < len(self.tokens) and IGNORED.fullmatch(self.tokens[self.at].text):
            self.at += 1
        return self.tokens[self.at].text if self.at < len(self.tokens) else ""

    def raw_argument(self) -> list[TexToken]:
        if self.peek() != "{":
            self.at += 1
            return self.tokens[self.at - 1 : self.at]
        start, depth = self.at, 0
        for at in range(start, len(self.tokens)):
            depth += (self.tokens[at].text == "{") - (self.tokens[at].text == "}")
            if not depth:
                self.at = at + 1
                return self.tokens[start + 1 : at]
        raise Unread("a brace is never closed")

    def within(self, tokens: list[TexToken]) -> Atoms:
        return _Parser(tokens, self.depth + 1).sequence()

    def argument(self) -> Atoms:
        if self.peek() == "{" or self.peek().isalnum():
            return self.within(self.raw_argument())
        self.depth += 1
        if self.depth > MAX_NESTING or not self.peek():
            raise Unread("an argument is missing")
        atoms = self.nucleus()
        self.depth -= 1
        return atoms

    def sequence(self, opener: str = "") -> Atoms:
        atoms: list[TexAtom] = []
        while text := self.peek():
            if text in (")", "]", "}", r"\}", "⟩", "|)", "‖)"):
                if opener and text in _CLOSERS[opener]:
                    return _with_bars([a for a in atoms if not a.is_sign("row", "gap")])
                raise Unread(f"its brackets do not match, at {text.strip(')') or text}")
            if text in ("_", "^", "'") and atoms:
                self.at += 1
                atoms[-1] = self._scripted(atoms[-1], text)
            elif text == "&" and opener:
                self.at += 1
            elif text == "=" and atoms and atoms[-1].is_sign(":"):
                self.at += 1
                atoms[-1] = replace(atoms[-1], text=":=")
            elif text == "[" and atoms and atoms[-1].text in OF_A_RULE:
                atoms += (replace(group, text="()") for group in self.nucleus())
            else:
                for atom in self.nucleus():
                    _append(atoms, atom)
        if opener:
            raise Unread(f"a bracket {opener[-1]} is never closed")
        return _with_bars(atoms)

    def _scripted(self, atom: TexAtom, mark: str) -> TexAtom:
        if mark == "'":
            return replace(atom, primes=atom.primes + 1)
        script = self.argument()
        if atom.is_sign(*_STATING):
            return _labelled(atom, script)
        if mark == "_":
            comma = (TexAtom("sign", ","),) if atom.sub else ()
            return replace(atom, sub=atom.sub + comma + script)
        if script and all(each.is_sign(r"\prime") for each in script):
            return replace(atom, primes=atom.primes + len(script))
        if len(script) > 1 and script[-1].is_sign("⊤", r"\prime") and not script[-2].is_sign("-"):
            return replace(atom, sup=script[:-1], primes=atom.primes + 1)
        if atom.sup:
            atom = TexAtom("group", "{}", (atom,), place=atom.place)
        return replace(atom, sup=script)

    def nucleus(self) -> Atoms:
        text, place = self.tokens[self.at]
        ahead = "".join(token.text for token in self.tokens[self.at : self.at + 30])
        if run := re.match(r"[0-9]+(?:\.[0-9]+)?|\.\.\.", ahead) or BARE_WORDS.match(ahead):
            if all(len(token.text) == 1 for token in self.tokens[self.at : self.at + run.end()]):
                self.at += run.end()
                kind = "name" if text.isalpha() else "sign" if text == "." else "number"
                return (TexAtom(kind, run[0].replace("...", "…"), place=place),)
        self.at += 1
        if text in _CLOSERS:
            return self._group(text, place)
        if text[0] == "\\" and (atoms := self._command(text, place)) is not None:
            return atoms
        if text == "row" and re.match(r"row\[[-\d. ]+[a-z]{2}\]", ahead):
            self.at += ahead.index("]") - 2
        if letter := _letter(text):
            return (TexAtom("name", letter, place=place, font="alt" * (text in VARIANTS)),)
        return (TexAtom("sign", text, place=place),)

    def _group(self, opener: str, place: FilePlace) -> Atoms:
        if opener == "{":
            self.at -= 1
            return self._braced(self.within(self.raw_argument()), place)
        inner = _Parser(self.tokens, self.depth + 1)
        inner.at = self.at
        inside = inner.sequence(opener)
        if len(inside) == 1 and inside[0].is_group("{}") and inside[0].is_bare:
            inside = inside[0].inside
        if opener == "(" and len(inside) == 1 and inside[0].is_sign("·"):
            inside = (TexAtom("name", "t", place=place),)
        brackets, self.at = opener[-1] + inner.peek().strip("\\")[0], inner.at + 1
        return (TexAtom("group", "set" if opener == r"\{" else brackets, inside, place=place),)

    def _braced(self, inside: Atoms, place: FilePlace) -> Atoms:
        halves = split(inside, lambda atom: atom.is_sign(r"\over"))
        if len(halves) == 2:
            return (_fraction(halves[0], halves[1], place),)
        if len(halves := split(inside, lambda atom: atom.is_sign(r"\choose"))) == 2:
            return (_binomial(halves[0], halves[1], place),)
        is_scripted = self.peek() in ("_", "^", "'")
        if self.at < len(self.tokens) and any(atom.is_sign("=", "|", "given") for atom in inside):
            # It may be the argument of a command that is not known.
            return (TexAtom("group", "{}", inside, place=place),)
        if len(inside) == 1 or not is_scripted or (inside[-1:] and inside[-1].kind == "sign"):
            return inside
        return (TexAtom("group", "{}", inside, place=place),)

    def _command(self, command: str, place: FilePlace) -> Atoms | None:
        def named(word: str, font: str = "") -> Atoms:
            return (TexAtom("name", word, place=place, font=font),)

        if command in (r"\frac", r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac"):
            return (_fraction(self.argument(), self.argument(), place),)
        if command in (r"\binom", r"\tbinom", r"\dbinom"):
            return (_binomial(self.argument(), self.argument(), place),)
        if command == r"\sqrt" and self.peek() != "[":
            return (TexAtom("group", "sqrt", self.argument(), place=place),)
        if command in (r"\norm", r"\abs") and self.peek() == "{":
            return (
                TexAtom("group", "||" if "b" in command else "‖‖", self.argument(), place=place),
            )
        if command == r"\qty":
            return (bracketed(self.argument()),) if self.peek() == "{" else ()
        if accent := ACCENTS.get(command):
            return (_accented(self.argument(), accent, command),)
        if DROPPED.fullmatch(command):
            self.at += self.peek() == "*"
            self.raw_argument()
            return ()
        if WRAPPERS.fullmatch(command):
            inside = self.argument()
            if "cancel" in command and any(atom.is_sign(*_STATING) for atom in inside):
                raise Unread("it has a relation that is struck out")
            return inside
        if font := FONTS.get(command):
            inside = self.argument() if self.peek() else ()
            if inside == (TexAtom("number", "1"),):
                return named("𝟙")
            return tuple(replace(atom, font=font) for atom in inside)
        if command in (r"\mathbb", r"\mathds", r"\mathbbm", r"\Bbb", r"\mathcal", r"\mathscr"):
            letter = joined(self.raw_argument()).strip()
            if command in (r"\mathcal", r"\mathscr"):
                return named(letter, "cal") if letter in ("N", "R", "L") else named(f"cal{letter}")
            return named(BLACKBOARD.get(letter, f"bb{letter}"))
        if command in (r"\begin", r"\end"):
            return self._environment(command, place)
        if command == r"\rm":
            start = self.at
            while self.at < len(self.tokens) and re.fullmatch(
                r"[A-Za-z ]", self.tokens[self.at][0]
            ):
                self.at += 1
            return self._worded(self.tokens[start : self.at], place, is_prose=False)
        if UPRIGHT.fullmatch(command) or PROSE.fullmatch(command):
            self.at += self.peek() == "*"
            return self._worded(self.raw_argument(), place, bool(PROSE.fullmatch(command)))
        if command in CUSTOMARY or command[1:] in (*COMMAND_WORDS, "Var", "Cov"):
            return named(CUSTOMARY.get(command, command[1:]))
        return self._annotation(command, place)

    def _annotation(self, command: str, place: FilePlace) -> Atoms | None:
        """A command that writes something over, under or beside the formula."""
        if command == r"\doteq":
            # It defines, or else says "nearly".
            return (TexAtom("sign", ":=", place=place, gloss=(TexAtom("sign", "·"),)),)
        if command == r"\tag":
            self.at += self.peek() == "*"
            gloss = self._gloss(self.raw_argument(), place, is_prose=True)
            is_idle = is_a_reason((bracketed(gloss),))
            return () if is_idle else (TexAtom("group", "tag", gloss, place=place),)
        if command in (r"\eqref", r"\ref"):
            earlier = (t.text for t in self.tokens[: self.at - 1] if not IGNORED.fullmatch(t.text))
            before = ["", *earlier][-1]
            self.raw_argument()
            is_a_term = before in _REPEATED or self.peek() in _REPEATED
            return (TexAtom("sign", command, place=place),) * is_a_term
        if command == r"\cancelto":
            value = self._gloss(self.raw_argument(), place)
            return _under_a_brace(self.argument(), (TexAtom("sign", "=", place=place), *value))
        if command in (r"\underbrace", r"\overbrace"):
            inside, gloss = self.argument(), ()
            if self.peek() in ("_", "^"):
                self.at += 1
                gloss = self._gloss(self.raw_argument(), place)
            return _under_a_brace(inside, gloss)
        if command in (r"\overset", r"\stackrel", r"\underset"):
            gloss = self._gloss(self.raw_argument(), place)
            return _stacked(self.argument(), gloss, is_under=command == r"\underset")
        return None

    def _gloss(self, tokens: list[TexToken], place: FilePlace, is_prose: bool = False) -> Atoms:
        """One that cannot be parsed is kept as words."""
        cited = re.sub(r"\\(?:eq|c|C|auto)?ref *\{[^{}]*\}", "1", joined(tokens))
        tokens = tokens if cited == joined(tokens) else _simplified(tokenised(cited, place))
        try:
            is_prose &= "\\" not in cited or "$" in cited or r"\(" in cited
            return self._worded(tokens, place, is_prose) if is_prose else self.within(tokens)
        except Unread:
            return (TexAtom("prose", cited, place=place),)

    def _worded(self, tokens: list[TexToken], place: FilePlace, is_prose: bool) -> Atoms:
        word = re.sub(r"\\[,;:! ]|~", " ", joined(tokens)).strip()
        word = re.sub(r"^arg\s+", "arg", word)
        if is_prose and re.fullmatch(r" +[a-z]+ +", joined(tokens)):
            return (TexAtom("prose", joined(tokens), place=place),)
        if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(?:-[A-Z]+)?\+?", word) and not JOINING.fullmatch(
            word
        ):
            word = word.replace("-", "").replace("+", "plus")
            return (TexAtom("name", word, place=place, font="upright" * (word == "E")),)
        if not (is_prose or JOINING.match(word)):
            return self.within(tokens)
        atoms: list[TexAtom] = []
        for i, part in enumerate(split(tokens, lambda token: token.text in ("$", r"\(", r"\)"))):
            if i % 2:
                atoms += self.within(list(part))
            elif (words := joined(list(part))).strip() not in ("", r"\boldmath"):
                atoms.append(TexAtom("prose", words, place=place))
        return tuple(atoms)

    def _environment(self, command: str, place: FilePlace) -> Atoms:
        start, name = self.at, joined(self.raw_argument()).rstrip("*")
        earlier = [token.text for token in self.tokens[:start] if not IGNORED.fullmatch(token.text)]
        is_in_brackets = command == r"\begin" and earlier[-2:-1] in (["("], ["["], ["(|"])
        if name.endswith("matrix") or (name == "array" and is_in_brackets):
            raise Unread("it has a matrix written out")
        if command == r"\begin" and name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
            self.raw_argument()
        if command == r"\end" or not name.endswith("cases"):
            return ()
        start = self.at
        while self.peek() not in (r"\end", ""):
            self.at += 1
        rows = split(self.within(self.tokens[start : self.at]), lambda atom: atom.is_sign("row"))
        inside = tuple(TexAtom("group", "{}", row) for row in rows if row)
        return (TexAtom("group", "cases", inside, place=place),)


def _append(atoms: list[TexAtom], atom: TexAtom) -> None:
    """A sign that is repeated after a line break counts once, and digits may stand in threes."""
    if atom.is_sign(*_REPEATED):
        spacing = [*takewhile(lambda a: a.is_sign("row", "gap", "&"), reversed(atoms))]
        if any(a.is_sign("row") for a in spacing) and atoms[: -len(spacing)][-1:] == [atom]:
            return
    if atom.kind == "number" and atoms and atoms[-1].kind == "number" and atoms[-1].is_bare:
        if len(atom.text) != 3 and "." not in atoms[-1].text:
            raise Unread("it has two numbers with no sign between them")
        atoms[-1] = replace(atoms[-1], text=atoms[-1].text + atom.text)
    else:
        atoms.append(atom)


def _accented(base: Atoms, accent: str, command: str) -> TexAtom:
    """The average of squares is not the square of an average, and so is another name."""
    if len(base) > 1 and all(atom.kind == "name" and atom.is_bare for atom in base):
        base = (replace(base[0], text="".join(atom.text for atom in base)),)
    if len(base) != 1 or base[0].kind != "name":
        raise Unread(f"{command} stands over more than a name")
    atom, power = base[0], label(base[0].sup)
    if accent == "bar" and power.removeprefix("minus").isdigit():
        return replace(atom, accents=(*atom.accents, f"pow{power}", accent), sup=())
    font = "wide" if power.removeprefix("minus").isdigit() else atom.font
    return replace(atom, accents=(*atom.accents, accent), font=font)


def _labelled(relation: TexAtom, gloss: Atoms) -> TexAtom:
    word = label(gloss) or "".join(atom.text for atom in gloss)
    if relation.is_sign("=") and word.lower() in ("def", "df", "delta", "triangle"):
        return replace(relation, text=":=")
    if relation.is_sign("=") and word in ("d", "D", "calD", "L"):
        return replace(relation, text="≈")
    if relation.is_sign("∼"):
        relation = replace(relation, accents=(word or "dot",))
    return glossed(relation, gloss)


def _stacked(base: Atoms, gloss: Atoms, is_under: bool) -> Atoms:
    if not (base and gloss):
        return base
    if len(base) == 1 and base[0].is_sign(*_STATING):
        return (_labelled(base[0], gloss),)
    if len(base) == 1 and base[0].is_sign("∑", "∫"):
        return (replace(base[0], sub=gloss) if is_under else replace(base[0], sup=gloss),)
    is_a_letter = len(base) == 1 and base[0].kind == "name"
    if is_a_letter and len(gloss) == 1 and gloss[0].kind == "sign":
        accent = label(gloss) or "marked"
        accent = f"under{accent}" if is_under else _SET_OVER.get(gloss[0].text, accent)
        return (replace(base[0], accents=(*base[0].accents, accent)),)
    is_a_shape = any(atom.is_sign("*") for atom in gloss)
    if is_under and base[-1].kind == "name" and not is_a_shape:
        return (*base[:-1], replace(base[-1], sub=gloss))
    return base if base[0].kind == "sign" else _under_a_brace(base, gloss)


def _under_a_brace(inside: Atoms, gloss: Atoms) -> Atoms:
    """Words only name a term, but `= 0` says something of it."""
    if not inside or any(atom.is_sign(*_STATING) for atom in inside):
        return inside
    said = (*inside, *gloss) if gloss and gloss[0].is_sign(*RELATIONS) else ()
    if inside[0].is_sign("+", "-") or not any(atom.is_sign("+", "-") for atom in inside):
        return (replace(inside[0], gloss=said or inside[0].gloss), *inside[1:])
    return (TexAtom("group", "brace", inside, place=inside[0].place, gloss=said),)


def _binomial(top: Atoms, bottom: Atoms, place: FilePlace) -> TexAtom:
    form = r"\frac{n (n - 1)}{2}" if bottom == (TexAtom("number", "2"),) else _BINOMIAL
    return bracketed(filled(form, place, n=top, k=bottom))


def _fraction(top: Atoms, bottom: Atoms, place: FilePlace) -> TexAtom:
    return TexAtom(
        "group", "frac", (TexAtom("group", "{}", top), TexAtom("group", "{}", bottom)), place=place
    )


def _letter(text: str) -> str:
    if text in ("ℝ", "𝔼", "ℙ", "ℤ", "ℕ", "𝟙") or (
        len(text) == 1 and text.isascii() and text.isalpha()
    ):
        return text
    word = text[1:] if text[0] == "\\" else ""
    if len(text) == 1:
        if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(text, "")):
            word = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    word = ALIASES.get(word, word)
    return word if word in GREEK else ""


def _with_bars(atoms: list[TexAtom]) -> Atoms:
    """Bars become groups. A single one that has no partner says "given"."""
    done: list[TexAtom] = []
    opened: list[int] = []
    i = 0
    while i < len(atoms):
        atom, i = atoms[i], i + 1
        is_inside = bool(opened) and done[opened[-1]].text == "|"
        if atom.is_sign("|") and atom.is_bare and atoms[i:] and atoms[i].is_sign("|"):
            if not is_inside:
                atom, i = replace(atoms[i], text="‖"), i + 1
        ends_operand = bool(done) and (done[-1].kind != "sign" or done[-1].text in "∞!")
        if not atom.is_sign("|", "‖"):
            done.append(atom)
        elif opened and done[opened[-1]].text == atom.text and ends_operand:
            start = opened.pop()
            inside = tuple(done[start + 1 :])
            done[start:] = [replace(atom, kind="group", text=atom.text * 2, inside=inside)]
        else:
            opened.append(len(done))
            done.append(atom)
    return tuple(replace(atom, text="given") if atom.is_sign("|") else atom for atom in done)


def from_plain(text: str, place: FilePlace) -> Atoms:
    """A user's note, which may be in LaTeX or in the plain spelling of claims."""

    def respelt(found: re.Match[str]) -> str:
        word = found[0]
        if ALIASES.get(word, word) in GREEK or word == "in":
            return f"{{\\{word}}}"
        return {"~": r"\sim ", "oo": r"\infty ", "!=": r"\ne "}.get(word, rf"\mathrm{{{word}}}")

    if "\\" not in text:
        text = re.sub(r"[A-Za-z][A-Za-z0-9]+|~|!=", respelt, text)
    return parsed(tokenised(text.replace("$", ""), place))


def filled(latex: str, place: FilePlace, **parts: Atoms) -> Atoms:
    """A formula of ours, with these in the place of its letters."""

    def fill(atoms: Atoms) -> Atoms:
        done: list[TexAtom] = []
        for atom in atoms:
            atom = replace(atom, inside=fill(atom.inside), sup=fill(atom.sup))
            if atom.kind != "name" or atom.text not in parts:
                done.append(atom)
            elif atom.is_bare and (len(part := parts[atom.text]) < 2 or part[0].is_sign("given")):
                done += part
            elif len(part := parts[atom.text]) == 1 and part[0].is_bare:
                done.append(replace(part[0], sub=atom.sub, sup=atom.sup))
            else:
                done.append(replace(atom, kind="group", text="()", inside=parts[atom.text]))
        return tuple(done)

    return fill(parsed(tokenised(latex, place)))
