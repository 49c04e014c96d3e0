"""The grammar of a formula: relations, sums, products and brackets."""

from contextlib import nullcontext, suppress
from copy import copy
from dataclasses import replace
from itertools import takewhile

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    bracketed,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.vocabulary import INDICES, RELATIONS, event_at
from symstein.documents.setting import PageDeclaration, PageDefinition, PageLaw, PageSetting
from symstein.documents.translation.calculus import (
    bound_by,
    counted,
    differential,
    integral,
    jacobian_entry,
    leibniz,
    may_reach_further,
    nabla,
    partial_derivative,
    summation,
)
from symstein.documents.translation.context import DIMENSION, Factor, Needs, TranslationState
from symstein.documents.translation.names import named, ones_or_indicator


class Translator(TranslationState):
    def continued(self) -> "Translator":
        """One that goes on from a copy of what this has needed."""
        other = Translator(self.setting, self.has_vectors)
        other.needs = Needs(**{name: copy(part) for name, part in vars(self.needs).items()})
        other.words = dict(self.words)
        return other

    def indexed(self, atoms: Atoms, index: str) -> str:
        """A statement or a formula about every coordinate."""
        with self.binding({index: index}):
            return self.statement(atoms)

    def statement(self, atoms: Atoms) -> str:
        parts = listed(atoms, ",")
        if len(parts) > 1:
            return " and ".join(map(self.statement, parts))
        if len(atoms) > 2 and atoms[-2].is_sign("∈") and atoms[-1].is_group("()", "[]", "(]", "[)"):
            ends = ", ".join(map(self.formula, listed(atoms[-1].inside)))
            return f"{self.formula(atoms[:-2])} in {atoms[-1].text[0]}{ends}{atoms[-1].text[1]}"
        signs = [f" {atom.text} " for atom in atoms if atom.is_sign(*RELATIONS)]
        sides = map(self.formula, listed(atoms, *RELATIONS))
        return "".join(side + sign for side, sign in zip(sides, [*signs, ""], strict=False))

    def formula(self, atoms: Atoms) -> str:
        if not atoms:
            raise Unread("a formula is missing")
        if atoms[-1].is_sign("given") and len(point := listed(atoms[-1].sub, "=")) == 2:
            if atoms[-1].sup:
                raise Unread("it has a bar with two ends")
            if self.is_target(label(point[0])) and label(point[1]) == "0":
                outer, self.needs.parameter_at = self.needs.parameter_at, set()
                text, self.needs.parameter_at = self.formula(atoms[:-1]), outer | {"0"}
                return text
            if any(atom.is_sign("+", "-") for atom in atoms):
                self.needs.doubts.append("it is not plain how far its bar reaches")
            body, variable = self.formula(atoms[:-1]), self.variable(point[0])
            return f"at({body}, {variable}, {self.formula(point[1])})"
        if marked := [a for a in atoms if a.is_sign("+", "-", "*", "·", "/") and not a.is_bare]:
            raise Unread(f"it has a script on its {marked[0].text}")
        if may_reach_further(atoms):
            self.needs.doubts.append("it is not plain how far its derivative reaches")
        text, start, at, atoms = "", 0, 0, self._with_whole_summands(atoms)
        while at <= len(atoms):
            if at < len(atoms) and atoms[at].is_sign("∫"):
                at = differential(atoms, at)
            elif at == len(atoms) or atoms[at].is_sign("+", "-"):
                if at == len(atoms) or at == start or not atoms[at - 1].is_sign("*", "·", "/"):
                    text += self.term(atoms[start:at]) if at > start or at == len(atoms) else ""
                    text, start = text + "".join(f" {a.text} " for a in atoms[at : at + 1]), at + 1
            at += 1
        return text.strip()

    def _with_whole_summands(self, atoms: Atoms) -> Atoms:
        """A sum or a limit reaches over the later terms that have its variable."""
        at = next((i for i, atom in enumerate(atoms) if bound_by(atom)), None)
        if at is None or (name := bound_by(atoms[at])) in self.bound:
            return atoms
        terms = listed(atoms[at + 1 :], "+", "-")
        terms = [*takewhile(lambda term: not any(map(bound_by, walk(term))), terms[1:])]
        last = max((i + 1 for i, term in enumerate(terms) if name in stems(term)), default=0)
        if not last or name in self.needs.coordinates:
            return atoms
        self.needs.doubts.append("it is not plain how far its sum or limit reaches")
        end = at + sum(len(term) + 1 for term in listed(atoms[at + 1 :], "+", "-")[: last + 1])
        return (*atoms[: at + 1], bracketed(atoms[at + 1 : end]), *atoms[end:])

    def term(self, atoms: Atoms) -> str:
        if not atoms:
            raise Unread("the formula is unfinished")
        if any(map(_is_a_mixed_number, atoms, atoms[1:])):
            if atoms[2:] or atoms[0].text != "1":
                self.needs.doubts.append("it has a mixed number, or else a product")
            if not atoms[2:]:
                return f"({atoms[0].text} + {self.term(atoms[1:])})"
        if atoms[1:] and any(atom.is_group("brace") for atom in atoms):
            self.needs.doubts.append("its brace may not be meant as brackets")
        text, at = "", 0
        while at < len(atoms):
            atom, sign = atoms[at], "" if text[-1:] in ("", "'") else "*"
            if atom.is_sign("*", "·", "/", "∧", "∨") and text and at + 1 < len(atoms):
                sign, at = atom.text, at + 1
                if sign in "∧∨" and atoms[0].kind == "number" and at > 2:
                    self.needs.doubts.append(f"it is not plain how far its {sign} reaches")
            if atoms[at].is_sign("-") and at + 1 < len(atoms):
                sign, at = sign + "-", at + 1
            factor, end = self.factor(atoms, at)
            if end < len(atoms) and atoms[end].is_sign("!") and atoms[end].is_bare:
                factor, end = f"factorial({factor})", end + 1
            if sign == "/" and end < len(atoms) and not atoms[end].is_sign("*", "·", "/"):
                if factor[-1] != "'":
                    self.needs.doubts.append("it is not plain how far its / reaches")
                if factor[-1] == "'" or atoms[at].kind == "number":
                    factor, end = f"({self.term(atoms[at:])})", len(atoms)
            text, at = text + sign + factor, end
        return f"({text})" if any(atom.is_sign("∧", "∨") for atom in atoms) else text

    def factor(self, atoms: Atoms, at: int) -> Factor:
        if at >= len(atoms):
            raise Unread("the formula is unfinished")
        atom = atoms[at]
        self.needs.provisos += [atom.proviso] * bool(atom.proviso)
        if atom.kind == "name":
            return named(self, atoms, at)
        if atom.kind == "number":
            if atom.text == "1" and (atom.sub or event_at(atoms, at + 1)):
                return ones_or_indicator(self, atoms, at)
            return self.scripted(atom.text, atom), at + 1
        if atom.is_group("frac") and (derivative := leibniz(self, atoms, at)):
            return derivative
        if atom.kind == "group":
            return self._group(atom), at + 1 + self._is_applied(atom, atoms[at + 1 : at + 2])
        if atom.is_sign("∞"):
            return "oo", at + 1
        if atom.is_sign("#") and at + 1 < len(atoms):
            return counted(self, atoms[at + 1]), at + 2
        forms = {"∑": summation, "∫": integral, "∇": nabla, "∂": partial_derivative}
        if atom.text not in forms:
            what = {"…": "an ellipsis", "given": "a lone bar"}.get(atom.text, atom.text.strip())
            kind = "the words " if atom.kind == "prose" else "the command " * (what[:1] == "\\")
            raise Unread(f"it has {kind}{what[:40]}, which is not read")
        self.needs.has_operator = True
        with self.averaging() if atom.is_sign("∫") else nullcontext():
            return forms[atom.text](self, atoms, at)

    def _is_applied(self, group: TexAtom, rest: Atoms) -> bool:
        """Whether (div g)(X) or the like is at the observation, and no product with it."""
        if not (group.is_group("()", "[]") and group.is_bare and len(group.inside) > 1 and rest):
            return False
        first, last, point = group.inside[0], group.inside[-1], rest[0].inside
        if not (rest[0].is_group("()") and rest[0].is_bare and len(point) == 1):
            return False
        use = self.find(point[0])
        is_observation = bool(use and isinstance(use.meaning, PageLaw)) and point[0].is_bare
        return first.text in ("∇", "div", "Delta") and self.is_function(last) and is_observation

    def _group(self, atom: TexAtom) -> str:
        inside = atom.inside
        if atom.text == "frac":
            top, bottom = (_held(self.formula(part.inside)) for part in inside)
            return self.scripted(f"({top}/{bottom})", atom)
        if atom.text == "cases":
            return self.scripted(self._cases(inside), atom)
        if atom.text == "||" and len(inside) == 1 and inside[0].is_group("set"):
            return counted(self, inside[0])
        if len(label(atom.sub)) == 2 and (entry := jacobian_entry(self, inside, label(atom.sub))):
            return entry
        if atom.text == "⟨⟩":
            return self.scripted(f"dot({', '.join(map(self.formula, listed(inside)))})", atom)
        text = self.formula(inside)
        if atom.text == "‖‖" or (atom.text == "||" and label(atom.sub) in ("1", "2")):
            if label(atom.sub) == "1":
                text = f"sum(abs({self.abbreviated(text)}_l), l, 1, {DIMENSION})"
            elif label(atom.sub) in ("", "2") and (label(atom.sub) or not atom.sub):
                text = f"norm({text})" if "|" in text else f"|{text}|"
            else:
                raise Unread("it has a norm that is not Euclidean")
            return self.scripted(text, replace(atom, sub=()))
        function = {"||": "norm" if "|" in text else "", "sqrt": "sqrt"}.get(atom.text, "")
        is_bars = atom.text == "||" and not function
        return self.scripted(f"|{text}|" if is_bars else f"{function}({text})", atom)

    def _cases(self, rows: Atoms) -> str:
        cells = []
        for row in rows:
            value, *rest = (_unpunctuated(cell) for cell in listed(row.inside, "&", "gap") if cell)
            condition = tuple(atom for cell in rest for atom in cell)
            if label(condition).lower() in ("ow", "otherwise", "else"):
                condition = (TexAtom("prose", "otherwise"),)
            words = " ".join(atom.text for atom in condition if atom.kind == "prose").split()
            if not condition or set(words) - {
                "if",
                "for",
                "when",
                "otherwise",
                "otherwise.",
                "else",
            }:
                raise Unread("the condition of a case is in words")
            cells.append(self.formula(value))
            relation = tuple(atom for atom in condition if atom.kind != "prose")
            is_nonzero = [atom.text for atom in relation[1:]] == ["!=", "0"] and len(cells) == 1
            law = use.meaning if is_nonzero and (use := self.find(relation[0])) else None
            if isinstance(law, PageLaw) and law.family == "normal":
                # The other cases have probability 0.
                return f"({cells[-1]})"
            if relation:
                cells.append(self.statement(relation))
        return f"piecewise({', '.join(cells)})"


def needs_of(setting: PageSetting, atoms: Atoms) -> Needs | None:
    translator = Translator(setting)
    with suppress(Unread):
        translator.statement(atoms)
        return translator.needs
    return None


def shows_vectors(setting: PageSetting, atoms: Atoms, depth: int = 0) -> bool:
    """Whether anything in a formula, or in what it uses, is about vectors."""
    for atom in walk(atoms):
        use = setting.find(atom) if atom.kind == "name" else None
        meaning = use.meaning if use else None
        is_whole = use and not use.index and getattr(meaning, "kind", "") in ("vector", "field")
        if is_whole or atom.text in ("‖‖", "⟨⟩", "∇", "∑", "div", "tr", "Delta", "𝟙", "⊤", "X"):
            return True
        if atom.text.islower() and (atom.accents == ("bar",) or label(atom.sub) in INDICES):
            if not isinstance(meaning, PageDeclaration) or meaning.kind != "vector":
                return True
        if isinstance(meaning, PageDefinition):
            if depth > 2 or meaning.index or shows_vectors(setting, meaning.body, depth + 1):
                return True
    return False


def _is_a_mixed_number(whole: TexAtom, part: TexAtom) -> bool:
    if not (whole.kind == "number" and whole.is_bare and part.is_group("frac") and part.is_bare):
        return False
    texts = ["".join(a.text + "^" * (not a.is_bare) for a in half.inside) for half in part.inside]
    return all(map(str.isdigit, (whole.text, *texts))) and int(texts[0]) < int(texts[1])


def _held(text: str) -> str:
    return text if text.replace("_", "").isalnum() else f"({text})"


def _unpunctuated(atoms: Atoms) -> Atoms:
    return atoms[:-1] if atoms[-1].is_sign(",", ".", ";") else atoms
