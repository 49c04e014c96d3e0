"""Each step of a display as claims: the plainest reading of the page, and its rivals."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from symstein.documents.claims.assumptions import Attempt, AttemptWriter, has_vectors, only_vector
from symstein.documents.claims.cases import LetterRoles, UnreadCase, is_piecewise
from symstein.documents.claims.priors import PriorReading, held_fixed, plain_mean_readings
from symstein.documents.formats.contents import FilePlace
from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_name,
    as_signs,
    label,
    stems,
    walk,
)
from symstein.documents.page.clauses import Force
from symstein.documents.page.vocabulary import INDICES, RELATIONS, RESERVED, RISKS
from symstein.documents.scopes import Extent
from symstein.documents.setting import (
    Condition,
    Meaning,
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
)
from symstein.documents.translation.calculus import extreme, is_an_extreme
from symstein.documents.translation.context import KRONECKER
from symstein.documents.translation.translator import Translator, needs_of, shows_vectors
from symstein.language.syntax.vocabulary import MATRIX_KINDS, is_letter

_IN_A_FORMULA = "+-*·/!∑∫∂∇∞#"
_DIFFERENTIAL = re.compile(r"\b(?:grad|div|laplacian)\(")
_NOT_COMPARISONS = {"∼": "a law", "→": "a limit with an arrow", "≈": "an approximation"}


@dataclass(frozen=True)
class DisplayStep:
    """With no `attempts`, `doubts` says why. Otherwise they stand in the way of a refutation.
    `bounds` are those that the author put on names, such as "c <"."""

    place: FilePlace
    attempts: tuple[Attempt, ...] = ()
    doubts: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()
    bounds: tuple[str, ...] = ()
    # A formula for a name that has one already may be a new definition.
    may_define: bool = False
    may_not_be_asserted: bool = False
    # It is less than what the page says.
    only_refutes: bool = False
    # A refutation stands only if this is proved.
    premise: Attempt | None = None
    # And only if none of these may explain it.
    cases: tuple[UnreadCase, ...] = ()
    # What a proof needs: above all the cases, named in words, for which its parts were given.
    given_for: tuple[str, ...] = ()
    # Unread words about a part that it uses. They may explain any failure but a wrong sign.
    revisions: tuple[str, ...] = ()


def steps_of(
    setting: PageSetting, sides: list[Atoms], marks: list[TexAtom], doubts: list[str]
) -> list[DisplayStep]:
    """`doubts` are the words by which it may be an equation to solve, or not asserted at all."""
    sides = [_in_full(setting, side, sum(sides, ())) for side in sides]
    known = [needs_of(setting, side) for side in sides]
    is_at_zero = set().union(*(needs.parameter_at for needs in known if needs)) == {"0"}
    has_derivative = any(needs and needs.has_derivative for needs in known)
    is_of_vectors = shows_vectors(setting, sum(sides, ()))
    steps, last = [], None
    for i, mark in enumerate(marks):
        relation = replace(mark, text=mark.text.lstrip(":"))
        # Across a side that cannot be read its neighbours are equal, if it is one formula.
        if any(
            a.kind == "prose" or (a.kind == "sign" and a.text not in _IN_A_FORMULA)
            for a in sides[i]
        ):
            last = None
        pair = last if last and known[i + 1] and not known[i] else sides[i], sides[i + 1]
        last = (sides[i] if known[i] else last) if relation.text == "=" else None
        if is_an_extreme(sides[i]):
            pair = sides[i], sides[i + 1]
        try:
            if relation.text not in RELATIONS:
                raise Unread(f"it states {_NOT_COMPARISONS.get(mark.text, 'no comparison')}")
            read = partial(_Reading, setting, pair, relation, is_at_zero, is_of_vectors)
            step = _under_each_definition(setting, read)
        except Unread as unread:
            steps.append(DisplayStep(mark.place, doubts=(str(unread),)))
            continue
        has_zero = any(label(side) == "0" for side in pair)
        more = doubts if has_zero or not has_derivative else []
        is_algebra = not any(needs and needs.has_operator for needs in known)
        if has_zero and relation.text == "=" and (has_derivative or is_algebra):
            # In a chain it only says what the rest is for.
            step = replace(step, may_define=bool(doubts) and len(marks) > 1)
            more = [*more, "it may be an equation to be solved"]
        steps.append(replace(step, doubts=(*step.doubts, *more), may_not_be_asserted=bool(more)))
    return steps


def _in_full(setting: PageSetting, atoms: Atoms, whole: Atoms) -> Atoms:
    """Beside c, a bare delta is short for delta_c, unless it has a meaning of its own nearby."""
    full, names = [], stems(whole) if atoms else set()
    for atom in atoms:
        meanings = reversed(setting.meanings.get(atom.stem, ()))
        family = next((m for m in meanings if isinstance(m, PageDefinition) and m.variables), None)
        if family and len(family.labels) == 1 and family.labels[0] in names and not atom.sup:
            own = setting.find(atom)
            is_apart = any(
                a.stem == atom.stem and family.labels[0] in stems(a.sub) for a in walk(whole)
            )
            is_own = own and (own.meaning.labels or own.meaning.where.reach.is_open or is_apart)
            if not is_own and label(atom.sub) in ("", *INDICES):
                comma = (TexAtom("sign", ","),) * bool(atom.sub)
                atom = replace(atom, sub=(TexAtom("name", family.labels[0]), *comma, *atom.sub))
        full.append(replace(atom, inside=_in_full(setting, atom.inside, whole)))
    return tuple(full)


def _for_all(side: Atoms, word: str) -> Atoms:
    """To be below a least value is to be below every value, and likewise above a greatest."""
    words = (word, {"min": "inf", "max": "sup"}[word])
    at = next((i for i, atom in enumerate(side) if atom.text in words and atom.sub), None)
    if at is None or not side[at + 1 :] or (at and not side[at - 1].is_sign("+")):
        return side
    name, *extent = side[at].sub
    is_whole = not extent or (len(extent) == 2 and extent[1].text == "ℝ" and not extent[1].sub)
    is_plain = not any(a.is_sign("+", "-") for a in side[at:]) and name.stem not in stems(side[:at])
    return side[:at] + side[at + 1 :] if is_whole and is_plain else side


def _under_each_definition(setting: PageSetting, read: Callable[[], "_Reading"]) -> DisplayStep:
    """Where a name has had two formulas and either may be meant, the other is a rival."""
    reading = read()
    step = reading.step()
    for meaning in reading.needs.meanings.values():
        alike = (m for m in setting.meanings[meaning.stem] if m.word == meaning.word)
        later = [m for m in alike if m.order >= meaning.order and isinstance(m, PageDefinition)]
        for tacit in [m for m in later if m.is_tacit and m.is_in_question][-1:]:
            why = f"{tacit.word} has another formula at line {tacit.where.place.line}"
            setting.reversed = tacit
            try:
                rival = replace(read().step().attempts[0], doubt=f"{why}, and either may be meant")
                step = replace(step, attempts=(*step.attempts, rival))
                if tacit is meaning and not tacit.where.section.is_open:
                    need = f"{tacit.word} as at line {tacit.where.place.line}"
                    step = replace(step, given_for=(*step.given_for, need))
            except Unread:
                step = replace(step, doubts=(*step.doubts, why))
            finally:
                setting.reversed = None
    return step


def _is_linear(rule: PageDefinition) -> bool:
    """Whether it is a plain multiple of the data, and so the same at every variance."""
    is_plain = (atom.text in "()+-" or atom.text.isalnum() for atom in walk(rule.body))
    is_call = (atom.sup or atom.text in (*RESERVED, "frac") for atom in walk(rule.body))
    return not rule.is_implicit and all(is_plain) and not any(is_call)


class _Reading:
    def __init__(
        self,
        setting: PageSetting,
        sides: tuple[Atoms, Atoms],
        relation: TexAtom,
        is_at_zero: bool,
        is_of_vectors: bool,
    ) -> None:
        self.setting, self.place = setting, relation.place
        if relation.text in ("<=", ">="):
            left, right = ("max", "min") if relation.text == "<=" else ("min", "max")
            sides = _for_all(sides[0], left), _for_all(sides[1], right)
        self.translator = translator = Translator(setting, is_of_vectors)
        self.needs = needs = translator.needs
        self.claim, self.premise = extreme(translator, *sides) if relation.text == "=" else ("", "")
        count = 0
        if not self.claim:
            left, count = translator.formula(sides[0]), len(needs.unknowns)
            self.claim = f"{left} {relation.text} {translator.formula(sides[1])}"
        self.one_sided = set(needs.unknowns[:count]) ^ set(needs.unknowns[count:])
        self.is_equation = relation.text == "="
        self.sides = sides
        numbers = (atom.text for atom in walk(sum(sides, ())) if atom.kind == "number")
        self.decimals = self.is_equation * max(
            (len(n.partition(".")[2]) for n in numbers), default=0
        )
        self.typed = stems(sum(sides, ())) | needs.words.difference(
            *(x.names for x in setting.laws)
        )
        self.is_at_zero = is_at_zero or "0" in needs.parameter_at
        if self.is_at_zero and len(needs.parameter_at) > 1:
            raise Unread("it has means at 0 and at other values")

    def step(self) -> DisplayStep:
        point = only_vector(self.needs) * bool(_DIFFERENTIAL.search(self.claim))
        if self.needs.gradient_in - {point}:
            raise Unread("it has a gradient in something other than the observation")
        laws, rivals = ([], []) if point else self._laws()
        words = self.needs.words.union(*(law.names | stems(law.dimension) for law in laws))
        taken, *others = self._priors(laws, words)
        priors = taken.laws
        words = words.union(*(law.names for each in (taken, *others) for law in each.laws))
        sure, unsure = self._conditions(words)
        attempts = [first := self._attempt([*laws, *priors], sure)]
        for other in others:
            attempt = self._attempt([*laws, *other.laws], sure)
            attempts.append(replace(attempt, is_needed=True, needs=other.needs))
        with suppress(Unread):
            if unsure:
                kept = [
                    c for c in sure if not any("=" in u.sides and _replaces(u, c) for u in unsure)
                ]
                attempt = self._attempt([*laws, *priors], [*kept, *unsure])
                attempts.append(replace(attempt, needs=", ".join(map(self._cited, unsure))))
            for rival in rivals:
                changed = [rival if x.word == rival.word else x for x in laws]
                attempt = self._attempt([*changed, *priors], sure)
                attempts.append(replace(attempt, needs=f"the law at line {rival.where.place.line}"))
        if (plain := [c for c in sure if c.subject and c.sides]) != sure:
            # A proof needs no condition that the language then refuses.
            attempt = self._attempt([*laws, *priors], plain)
            attempts.append(replace(attempt, is_last_resort=True))
        if places := self.decimals:
            left, _, right = first.claim.partition(" = ")
            near = f"abs({left} - ({right})) <= 1/10^{places}"
            attempts.append(replace(first, claim=near, needs=f"rounding to {places} places"))
        for cases, doubt in list(self._special_cases(words, sure, laws)):
            attempt = self._attempt([*laws, *priors], [*sure, *cases])
            attempts.append(replace(attempt, doubt=doubt))
        zeros = (doubt for doubt in self.setting.doubts if doubt.holds and doubt.part == "zero")
        if (zero := next(zeros, None)) and (target := next((x.target for x in laws), "")):
            attempt = AttemptWriter(self.claim, self.translator, laws).attempt(sure, target)
            attempts.append(replace(attempt, doubt=zero.unread))
        for case in self.setting.unit_scales():
            if case.subject not in self.typed and case not in (*sure, *unsure):
                attempt = self._attempt([*laws, *priors], [*sure, case])
                attempts.append(replace(attempt, needs=self._cited(case)))
        if self.needs.maybe_random & self.needs.unexplained.keys():
            raise Unread("; ".join(f"what is {word}?" for word in self.needs.unexplained))
        if "Phi(" in self.claim:
            self.needs.doubts = [doubt for doubt in self.needs.doubts if "that phi is" not in doubt]
        if KRONECKER in self.claim:
            self.needs.doubts = [d for d in self.needs.doubts if "two coordinates" not in d]
        of_laws = self._doubts_of_laws(laws, priors)
        doubts = dict.fromkeys([*self.needs.doubts, *self._doubts(words, sure, laws), *of_laws])
        bounds = [f"{c.subject} {side}" for c in sure for side in c.sides if self._is_pointed(c)]
        here = [c for c in self.setting.conditions if c.where.sentence.is_open]
        freed = {c.subject for c in here if not c.atoms}
        said = (c.subject for c in sure if c in here and c.sides == {">"})
        # "For all c > 0" leaves no room for a further bound.
        bounds += [f"{word} <" for word in said if word in freed]
        unexplained = tuple(word for word in self.needs.unexplained if not self._is_free(word))
        step = DisplayStep(self.place, tuple(attempts), tuple(doubts), unexplained, tuple(bounds))
        step = replace(step, cases=self._cases([*laws, *priors], sure))
        step = self._beyond_their_cases(step, [*laws, *priors])
        step = self._under_revisions(step, laws, priors)
        step = self._under_its_own_words(step, sure)
        step = replace(step, given_for=(*step.given_for, *filter(None, [taken.needs])))
        if self.premise:
            problem = AttemptWriter(self.premise, self.translator, [*laws, *priors])
            return replace(step, premise=problem.attempt(sure))
        return step

    def _beyond_their_cases(self, step: DisplayStep, laws: list[PageLaw]) -> DisplayStep:
        """What was given for one case neither proves nor refutes a formula outside it."""
        rules = (m for m in self.needs.meanings.values() if isinstance(m, PageDefinition))
        for meaning in (*rules, *laws):
            if (case := meaning.case) and self.setting.has_left(case):
                cited = f"{case.text} (line {case.where.place.line})"
                why = UnreadCase(f"{meaning.word} was given only for {cited}", is_open=True)
                given_for = tuple(dict.fromkeys((*step.given_for, f"the case {cited}")))
                step = replace(step, cases=(*step.cases, why), given_for=given_for)
        return step

    def _under_revisions(
        self, step: DisplayStep, laws: list[PageLaw], priors: list[PageLaw]
    ) -> DisplayStep:
        """What unread words may have changed refutes nothing, and proves nothing if they plainly
        did. A part that has been stated since is a new one."""
        needs, setting = self.needs, self.setting
        is_averaged = needs.has_mean or needs.has_posterior or needs.has_density
        used: set[Meaning] = {m for m in needs.meanings.values() if isinstance(m, PageDefinition)}
        used.update([*laws, *priors] * (is_averaged or "SURE" in self.typed))
        stated = {}
        if not self.typed.isdisjoint(RISKS):
            risks = (m for m in used if m.stem in RISKS)
            stated["loss"] = max((m.order for m in (setting.loss(), *risks) if m), default=0)
        if needs.has_posterior or (needs.has_mean and not (needs.has_risk or needs.parameter_at)):
            stated["prior"] = max((law.order for law in setting.laws if law.is_prior), default=0)
        # A proof for every prior, or at every parameter, outlasts a new prior.
        is_general = all(law.family == "prior" and not law.parts for law in priors)
        # Harmless words, too, may name a case by their place: "if the matrix is the identity".
        own = (w for w in setting.wordings if w.where.sentence.is_open and not w.names)
        phrases = (w.unread for w in own if w.force in (Force.PHRASE, Force.HYPOTHESIS))
        step = replace(step, revisions=tuple(phrases) if is_averaged else ())
        for revision in (each for each in setting.revisions if each.holds):
            parts = {part for part in revision.parts if stated.get(part, inf) < revision.order}
            is_used = not used.isdisjoint(revision.meanings)
            need = f"the setting as before {revision.text} (line {revision.where.place.line})"
            if is_used and needs.has_mean and revision.beside and revision.beside.is_open:
                step = replace(step, given_for=step.given_for or (need,))
            if revision.acts and (parts or is_used):
                step = replace(step, doubts=tuple(dict.fromkeys((*step.doubts, revision.unread))))
                if is_used or "loss" in parts or not is_general:
                    step = replace(step, given_for=step.given_for or (need,))
            elif parts or is_used:
                step = replace(step, revisions=(*step.revisions, revision.unread))
        return step

    def _under_its_own_words(self, step: DisplayStep, conditions: list[Condition]) -> DisplayStep:
        """They may have changed anything in the setting, or made it an equation to solve."""
        needs, setting = self.needs, self.setting
        rules = [m for m in needs.meanings.values() if isinstance(m, PageDefinition)]
        earlier = [rule for rule in rules if not rule.where.sentence.is_open]
        names = set().union(*(setting.words[rule.where.sentence] for rule in earlier))
        names |= {word.lower() for rule in rules for word in rule.labels}
        is_of_the_setting = needs.has_mean or needs.has_posterior or needs.has_density
        is_of_the_setting |= bool(rules)
        is_of_the_setting |= any("=" in condition.sides for condition in conditions)
        for words in setting.own_words:
            if words.holds and not (words.names and words.names <= names):
                need = f"that {words.text} (line {words.where.place.line}) changes nothing"
                given_for = step.given_for or (need,) * is_of_the_setting
                step = replace(step, revisions=(*step.revisions, words.unread), given_for=given_for)
        return step

    def _cases(self, laws: list[PageLaw], conditions: list[Condition]) -> tuple[UnreadCase, ...]:
        if not (wordings := [wording for wording in self.setting.wordings if wording.holds]):
            return ()
        sides = [needs_of(self.setting, side) or self.needs for side in self.sides]
        fixed = {condition.subject for condition in conditions if "=" in condition.sides}
        fixed |= {law.target for law in laws if self.is_at_zero}
        letters = LetterRoles(sides, laws, stems(sum(self.sides, ())), fixed)
        values = dict.fromkeys(letters.means, "0") | dict.fromkeys(letters.scales, "1")
        plain = [
            Condition(wordings[0].where, (*as_name(word), *as_signs("=", value)), word, frozenset())
            for word, value in sorted(values.items())
            if word in letters.lost
        ]
        standard = self._attempt(laws, [*conditions, *plain]) if plain else None
        piecewise = is_piecewise(self.claim, self.needs)
        return tuple(letters.cases(wordings, piecewise, not self.is_equation, standard))

    def _is_free(self, word: str) -> bool:
        """A number that the prose has used, and that both sides have, stands for any number."""
        if self.needs.unexplained[word] != "real" or word not in self.setting.mentioned:
            return False
        known = (needs_of(self.setting, side) for side in self.sides)
        is_shared = all(needs and word in needs.words for needs in known)
        return is_shared and self.is_equation and word.islower() and is_letter(word)

    def _attempt(self, laws: list[PageLaw], conditions: Sequence[Condition]) -> Attempt:
        targets = (law.target for law in laws if law.target and self.is_at_zero)
        return AttemptWriter(self.claim, self.translator, laws).attempt(
            conditions, next(targets, "")
        )

    def _cited(self, condition: Condition) -> str:
        text = Translator(self.setting).statement(condition.atoms)
        return f"{text} (line {condition.where.place.line})"

    def _is_pointed(self, condition: Condition) -> bool:
        """Whether it is meant for this claim. A least dimension for a whole document is not."""
        is_dimension = getattr(self.setting.plain(condition.subject), "kind", "") == "dimension"
        where = condition.where
        return not is_dimension or where.sentence.is_open or bool(where.scope.name)

    def _doubts(
        self, words: set[str], conditions: Sequence[Condition], laws: list[PageLaw]
    ) -> Iterator[str]:
        own = set().union(*(law.names | stems(law.dimension) for law in laws))
        if not any(law.dimension for law in laws):
            own |= stems(self.setting.dimension)
        for law in (law for law in laws if law.is_vector):
            former = (stems(old.dimension) for old in self.setting.laws if old.word == law.word)
            for word in sorted(set().union(*former) & self.needs.words - own):
                yield f"{word} was the dimension of {law.word} under another law"
        sizes = {c.subject for c in conditions if c.sides == {"="} and label(c.atoms[2:]) == "1"}
        if self.needs.has_a_square and any(
            x.is_vector and label(x.dimension) not in sizes for x in laws
        ):
            yield "it has the square of a vector"
        bounded = set() if self.is_equation else {condition.subject for condition in conditions}
        for word in sorted(self.one_sided - bounded):
            yield f"{word} is on one side only, and may be a particular function"
        if not (self.is_equation or self.needs.has_operator):
            fixed = bounded.union(*(law.names for law in self.setting.laws))
            kinds = {word: getattr(m, "kind", "") for word, m in self.needs.meanings.items()}
            is_on_data = any(isinstance(m, PageLaw) for m in self.needs.meanings.values())
            for word in (w for w, kind in kinds.items() if kind == "real" and w not in fixed):
                yield from [f"it may be a condition on {word}"] * (not is_on_data)
        loss = self.setting.loss()
        if self.needs.has_risk and loss and "MSE" not in self.typed:
            is_scaled = any(atom.text in ("/", "frac", "w") for atom in walk(loss.body))
            if is_scaled and loss not in self.needs.meanings.values():
                yield f"its risk may be under the loss at line {loss.where.place.line}"
        for word, meaning in self.needs.meanings.items():
            if isinstance(meaning, PageDefinition) and not {*meaning.supposed} <= {*conditions}:
                yield f"{word} is as at line {meaning.where.place.line} in a special case only"
            if isinstance(meaning, PageDefinition) and not (meaning.labels or meaning.is_generic):
                latest = self.setting.meanings[meaning.stem][-1]
                if word in self.typed and latest.labels and not meaning.where.reach.is_open:
                    yield f"{word} may be short for {latest.word}"
        yield from self._doubts_of_sides(own, conditions)
        is_over_a_prior = self.needs.has_mean and not (
            self.needs.has_risk or self.needs.parameter_at
        )
        sized = max((d.order for d in self.setting.doubts if d.part == "size"), default=0)
        parts = {
            "prior": self.needs.has_posterior
            or (is_over_a_prior and any(map(self.setting.priors_of, laws))),
            "data": self.needs.has_mean,
            "conditioning": self.needs.has_mean and not self.needs.has_posterior,
            "zero": not (self.is_at_zero or any(law.target for law in laws[:1]))
            and not any(label(c.atoms[1:]) == "0" and "=" in c.sides for c in conditions),
            "size": any(law.is_vector and law.order < sized for law in laws),
            "loss": not self.typed.isdisjoint(RISKS),
        }
        for doubt in (doubt for doubt in self.setting.doubts if doubt.part != "optimum"):
            if doubt.holds and parts.get(
                doubt.part, not doubt.names or bool(doubt.names & (words | self.typed))
            ):
                yield doubt.unread

    def _doubts_of_sides(self, of_laws: set[str], conditions: Sequence[Condition]) -> Iterator[str]:
        """What one side has and the other lacks may show that something was not read."""
        left, right = (needs_of(self.setting, side) for side in self.sides)
        if not (left and right):
            return
        has_data = [any(isinstance(m, PageLaw) for m in x.meanings.values()) for x in (left, right)]
        if sum(has_data) == 1 and not (self.needs.has_operator or self.needs.lets):
            yield "it may be an event, or an equation to be solved"
        fixed = {c.subject for c in conditions if "=" in c.sides}
        for doubt in (d for d in self.setting.doubts if d.holds and d.part == "optimum"):
            for word in doubt.names & (left.words - right.words - fixed - of_laws):
                if (
                    getattr(left.meanings.get(word), "kind", "") == "real"
                    and not left.has_derivative
                ):
                    yield f"{word} may have the best value of line {doubt.where.place.line}"
        if self.is_equation and left.has_mean and not right.has_mean:
            priors = (law.names for law in self.setting.laws if law.is_prior)
            tied = (stems(c.atoms) for c in conditions if "=" in c.sides or not c.sides)
            bound = (getattr(meaning, "arguments", ()) for meaning in right.meanings.values())
            known = of_laws.union(left.words, *priors, *tied, *({"x", "t"} & {*b} for b in bound))
            for word, meaning in right.meanings.items():
                if word not in known and getattr(meaning, "kind", "") == "real":
                    yield f"{word} is no part of the model that was read"

    def _doubts_of_laws(self, laws: list[PageLaw], priors: list[PageLaw]) -> Iterator[str]:
        """Where the formula itself suggests a law other than the one that was read."""
        if self.needs.has_mean and not laws and "chi2(" not in self.claim:
            is_of_a_prior = any(law.is_prior for law in priors)
            yield from ["no law has been given for its mean"] * (not is_of_a_prior)
        if self.needs.has_posterior and any(law.family == "prior" for law in priors):
            known = (needs_of(self.setting, side) for side in self.sides)
            if not all(needs and needs.has_posterior for needs in known):
                yield "one side does not depend on the prior, which may be a particular one"
        norms = (atom for atom in walk(sum(self.sides, ())) if atom.is_group("‖‖"))
        measured = set().union(*(stems(norm.inside) for norm in norms))
        for norm in (atom for atom in walk(sum(self.sides, ())) if atom.is_group("‖‖")):
            word = label(norm.inside)
            kind = getattr(self.needs.meanings.get(word), "kind", self.needs.implied.get(word))
            yield from [f"{word} was taken for a number, but may be a vector"] * (kind == "real")
        for law in laws:
            if law.stem in measured and not law.is_vector:
                yield f"{law.word} has the law of a scalar, but may be a vector"

    def _special_cases(
        self, words: set[str], conditions: Sequence[Condition], laws: list[PageLaw]
    ) -> Iterator[tuple[list[Condition], str]]:
        """An author who leaves a special case, such as a unit variance, generalises its
        definitions without a word. Each such case, and what to say of it."""
        free = words - {condition.subject for condition in conditions if "=" in condition.sides}
        scales = set().union(*(stems(law.parts[1]) for law in laws if law.target))
        for word, meaning in self.needs.meanings.items():
            if (
                not (isinstance(meaning, PageDefinition) and meaning.is_random)
                or meaning.is_generic
            ):
                continue
            cases = [*meaning.special]
            for law in (law for law in laws if law.target and law.order > meaning.order):
                former = [x for x in self.setting.laws if x.word == law.word and x.target]
                for old in [x for x in former if x.order < meaning.order][-1:]:
                    atoms = (*law.variance, TexAtom("sign", "="), *old.variance)
                    new = sorted(stems(law.variance) - stems(old.variance))
                    cases += [Condition(old.where, atoms, name, frozenset("=")) for name in new[:1]]
            open_names = free - meaning.names - (scales if _is_linear(meaning) else set())
            if cases := [case for case in cases if case.subject in open_names]:
                line, name = meaning.where.place.line, cases[0].subject
                yield cases, f"{word} was defined at line {line} for one value of {name} only"

    def _laws(self) -> tuple[list[PageLaw], list[PageLaw]]:
        """A variable's law is the one in force, unless the formula has another's letters."""
        needs, wanted = self.needs, self.needs.words | self.needs.parameter_at
        everything = [law for law in reversed(self.setting.laws) if not law.is_prior]
        last_normal = next((law.order for law in everything if law.target), 0)
        words = [word for word, meaning in needs.meanings.items() if isinstance(meaning, PageLaw)]
        is_observed = any(
            isinstance(law := needs.meanings[word], PageLaw)
            and (law.family == "normal" or (law.estimand and law.order > last_normal))
            for word in words
        )
        if not is_observed and has_vectors(self.translator, self.claim):
            normal = (law for law in everything if law.family == "normal" and not law.copy_of)
            ranked = sorted(
                normal, key=lambda law: (not law.target, not law.is_vector, not law.holds)
            )
            fitting = [law for law in ranked if law.target in wanted and law.is_vector]
            words += [
                law.word for law in (fitting or ranked)[:1] if law.is_vector or needs.has_risk
            ]

        if needs.unknowns:
            # An unknown rule is of the data, and not of a copy of them.
            copied = (law.copy_of for law in everything if law.word in words)
            words = [*dict.fromkeys([*filter(None, copied), *words])]

        def fit(law: PageLaw) -> tuple[bool, int]:
            return bool(law.estimand) or not needs.has_risk, len(law.names & wanted)

        laws, rivals = [], []
        for word in words:
            known = [law for law in everything if law.word == word]
            held = next((law for law in known if law.holds), known[0])
            laws.append(best := max([held, *known], key=fit))
            near = [law for law in known if law.order > held.order and law.where.reach.is_open]
            alike = (
                law for law in near if (fit(law), law.is_vector) == (fit(best), best.is_vector)
            )
            rivals += [law for law in alike if law.parts != best.parts][:1]
            if best.is_vector != held.is_vector or not held.names <= best.names:
                needs.doubts += [f"{word} has another law in force"] * bool(
                    held.target and best.target
                )
        return sorted(laws, key=lambda law: (not law.is_vector, not law.target)), rivals

    def _priors(self, laws: list[PageLaw], words: set[str]) -> list[PriorReading]:
        """A mean that names no parameter may be over the prior too."""
        needs = self.needs
        own = {prior for law in laws for prior in self.setting.priors_of(law)}
        of_laws = set().union(*(law.parameters for law in laws))
        priors = [
            law
            for law in self.setting.laws
            if law.is_prior and law.word in words and (law in own or law.stem not in of_laws)
        ]
        found = [*{law.word: law for law in priors}.values()]
        if found and needs.has_posterior:
            # A prior that was taken in passing may or may not be meant still.
            held = [*{law.word: law for law in (*found, *(x for x in priors if x.holds))}.values()]
            is_near = held != found and any(law.where.reach.is_open for law in found)
            lapsed = (f"the prior at line {x.where.place.line}" for x in found if x not in held)
            return [PriorReading(held), *[PriorReading(found, ", ".join(lapsed))] * is_near]
        if not (found and needs.has_mean):
            return [PriorReading([])]
        said = latest if (latest := self.setting.averaging) and latest.holds else None
        if not (needs.has_risk or needs.parameter_at or self.is_at_zero):
            return plain_mean_readings(self.claim, needs, found, said)
        if said and said.is_over and said.is_plain:
            needs.doubts.append("its words average over the prior, but its notation does not")
            return [PriorReading([], held_fixed(found))]
        return [PriorReading([])]

    def _conditions(self, words: set[str]) -> tuple[list[Condition], list[Condition]]:
        """Those in force, and those that the author may still have in mind."""
        carried = [c for c in self.setting.conditions if self._is_of_a_definition(c)]
        near = [
            c for c in self.setting.conditions if c.holds or c.where.reach.is_open or c in carried
        ]
        for _ in range(2):
            related = [c for c in near if ({c.subject} if c.subject else stems(c.atoms)) & words]
            words = words.union(*(stems(c.atoms) for c in related if c.holds))
        sure: list[Condition] = []
        unsure: list[Condition] = []
        for condition in (
            c for c in related if not (self._is_outdated(c) or self._is_stray(c, words))
        ):
            is_held = condition.holds or condition in carried
            if is_sure := is_held and not self._may_be_free_again(condition):
                sure = [old for old in sure if not _replaces(condition, old)]
            unsure = [old for old in unsure if not _replaces(condition, old)]
            if condition.atoms:
                (sure if is_sure else unsure).append(condition)
        unsure = [c for c in unsure if not any(_is_covered(c, other) for other in sure)]
        return sure, [c for c in unsure if not self._is_left_behind(c)]

    def _is_of_a_definition(self, condition: Condition) -> bool:
        """A sign or a least size that is given with a definition goes wherever that is used."""
        is_least = condition.sides == {">"} and len(stems(condition.atoms)) == 1
        used = [m for m in self.needs.meanings.values() if isinstance(m, PageDefinition)]
        # A formula that takes the place of another without a word keeps its conditions.
        for tacit in [m for m in used if m.is_tacit]:
            alike = (m for m in self.setting.meanings[tacit.stem] if m.word == tacit.word)
            own = [m for m in alike if isinstance(m, PageDefinition) and not m.is_tacit]
            used += [m for m in own if m.order < tacit.order][-1:]
        return is_least and any(m.where.sentence is condition.where.sentence for m in used)

    def _is_left_behind(self, condition: Condition) -> bool:
        """Nobody who takes theta to be 0 gives an answer in terms of theta."""
        is_zero = "=" in condition.sides and label(condition.atoms[2:]) == "0"
        right = needs_of(self.setting, self.sides[1])
        is_plain = right and not (right.has_mean and self.translator.is_target(condition.subject))
        return bool(is_zero and is_plain and condition.subject in stems(self.sides[1]))

    def _may_be_free_again(self, condition: Condition) -> bool:
        """Away from where a name was given a number, a formula that has it may be general."""
        where, subject = condition.where, condition.subject
        if (
            "=" not in condition.sides
            or subject not in self.typed
            or len(stems(condition.atoms)) > 1
        ):
            return False
        if where.extent is Extent.PASSING:
            return not where.sentence.is_open
        is_of_a_law = any(subject in law.names for law in self.setting.laws)
        return is_of_a_law and where.extent is not Extent.NOTE and not where.paragraph.is_open

    def _is_stray(self, condition: Condition, words: set[str]) -> bool:
        """Whether it was for a matrix, or some x of an earlier sentence, that this claim lacks."""
        if condition.where.sentence.is_open or not condition.atoms:
            return False
        needs = needs_of(self.setting, condition.atoms)
        if not needs:
            return False
        kinds = {word: getattr(meaning, "kind", "") for word, meaning in needs.meanings.items()}
        matrices = {word for word, kind in kinds.items() if kind in MATRIX_KINDS}
        is_idle = matrices and matrices.isdisjoint(words)
        return bool(is_idle or {"x", "y", "z"} & {*needs.unexplained} - words)

    def _is_outdated(self, condition: Condition) -> bool:
        """Whether it is about a function or a size whose letter has since been given to another."""
        then = self.setting.find(TexAtom("name", condition.subject), before=condition.order)
        if then and getattr(then.meaning, "kind", "") == "dimension":
            if getattr(self.setting.plain(condition.subject), "kind", "") in ("real", "vector"):
                return True
        meanings = (self.setting.plain(stem) for stem in stems(condition.atoms))
        return any(
            meaning.order > condition.order
            and meaning.where.sentence is not condition.where.sentence
            for meaning in meanings
            if isinstance(meaning, PageDefinition | PageDeclaration)
            and getattr(meaning, "kind", "function") in ("function", "field", "unknown")
        )


def _replaces(new: Condition, old: Condition) -> bool:
    if not new.subject or new.subject != old.subject:
        return False
    if new.where.sentence is old.where.sentence and (not new.atoms or new.sides != old.sides):
        return False
    if old.where.extent is Extent.NOTE and new.where.extent is not Extent.NOTE:
        return False
    if not new.atoms or "=" in old.sides | new.sides:
        return "=" in old.sides | new.sides
    is_passing = old.where.extent is Extent.PASSING and new.where.sentence is not old.where.sentence
    return is_passing or (bool(old.sides) and old.sides <= new.sides)


def _is_covered(lapsed: Condition, held: Condition) -> bool:
    """Whether what is in force has taken the place of a condition that has lapsed."""
    is_later = held.order > lapsed.order and "=" not in lapsed.sides
    is_alike = bool(lapsed.sides) and lapsed.sides <= held.sides
    return bool(held.subject) and held.subject == lapsed.subject and (is_later or is_alike)
