"""What a formula that is not judged adds to the setting, going by the words around it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from symstein.documents.gathering.averaging import take_averaging
from symstein.documents.gathering.circumstances import circumstances, doubt_conditioning
from symstein.documents.gathering.conventions import take_a_convention
from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.described import (
    take_copies,
    take_described,
    take_the_prior,
    take_the_scale,
)
from symstein.documents.gathering.distance import taken_with
from symstein.documents.gathering.equations import Role, role_of
from symstein.documents.gathering.facts import COUNT_LETTERS, Gatherer
from symstein.documents.gathering.joint import take_the_joint_law
from symstein.documents.gathering.laws import (
    follows,
    is_a_law,
    take_a_covariance,
    take_a_design,
    take_a_tacit_prior,
    take_law,
    take_noise,
)
from symstein.documents.gathering.restatements import define_in_its_case
from symstein.documents.gathering.revisions import doubt_own_words, doubt_what_is_spoken_of
from symstein.documents.gathering.stages import take_the_stages
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, TexAtom, as_name, label, listed, stems, walk
from symstein.documents.page.clauses import Clause, Force, unread_clauses
from symstein.documents.page.heads import Head, as_coordinate, head_of
from symstein.documents.page.sentences import EQUALS, MARKS, PageFormula, Sentence, has_mark
from symstein.documents.page.stance import Stance, stance_of
from symstein.documents.page.typesetting import from_plain
from symstein.documents.page.vocabulary import (
    FUNCTION_LETTERS,
    INDICES,
    RELATIONS,
    RISKS,
    has_ellipsis,
)
from symstein.documents.scopes import Extent
from symstein.documents.setting import (
    Doubt,
    PageDeclaration,
    PageDefinition,
    PageFact,
    PageLaw,
    Proviso,
    Wording,
)
from symstein.documents.translation.translator import Translator, needs_of
from symstein.language.syntax.vocabulary import is_letter

_NUMBERS = ("real", "vector", "dimension")


@dataclass(frozen=True)
class _Mention:
    """`clause` is the words since the last "then" or "so"."""

    atoms: Atoms
    marks: list[str]
    sides: list[Atoms]
    clause: str
    after: str
    extent: Extent
    is_supposed: bool
    is_cued: bool


def take_words(
    facts: Gatherer,
    sentence: Sentence,
    span: tuple[int, int],
    taken: Sequence[tuple[int, PageFormula]],
) -> None:
    """A part of a sentence, with these of its formulas."""
    if not (sentence.lines or sentence.formulas):
        return
    text, place = sentence.text, sentence.place_at(span[0])
    if prose.IN_GENERAL.search(text, *span):
        facts.end_special_cases()
    has_a_relation = any(has_mark(formula.atoms) for formula in sentence.formulas)
    stance = Stance.OWN if has_a_relation else stance_of(text[: span[1]], "")
    with taken_with(facts, stance):
        unread = take_described(facts, sentence, span)
    # A definition may use a name that the sentence explains after it.
    defined = {f.atoms[0] for _, f in taken if f.atoms[1:2] and f.atoms[1].is_sign(*EQUALS)}
    said = [(-1, facts.setting.circumstance), *circumstances(facts, sentence, unread, span, place)]
    for at, formula in sorted(taken, key=lambda item: not _declares(item[1].atoms, defined)):
        facts.setting.circumstance = [words for start, words in said if start <= at][-1]
        with taken_with(facts, Stance.UNCERTAIN if _is_for_a_part(sentence, at) else Stance.OWN):
            mention(facts, formula, text[:at], text[at + 1 :])
    facts.setting.circumstance = said[-1][1]
    take_copies(facts, sentence, span)
    if take_the_prior(facts, sentence, span):
        unread = unread.replace("prior", " " * len("prior"))
    unread = take_averaging(facts, sentence, unread, span, place)
    with taken_with(facts, stance):
        take_the_scale(facts, unread[slice(*span)], place)
    take_the_stages(facts, sentence, span)
    doubt_conditioning(facts, sentence, unread, span, place)
    doubt_what_is_spoken_of(facts, sentence, unread, span)
    doubt_own_words(facts, sentence, unread, span)
    if prose.OPTIMAL.search(text, *span):
        names = frozenset(f.atoms[0].stem for f in sentence.formulas if len(f.atoms) == 1)
        where = facts.scopes.where(place, Extent.PASSING, is_value=True)
        # It lasts into the next paragraph.
        where = replace(where, scope=where.reach)
        facts.setting.add(Doubt(where, "an optimum", names, "optimum"))
    take_a_convention(facts, sentence, span)
    take_the_joint_law(facts, sentence, span[1])
    _take_wordings(facts, sentence, unread_clauses(unread, *span))
    for clause in prose.qualifying(unread, *span):
        inside = [f for _, f in sentence.placed(*clause.span()) if not f.display or f.is_aside]
        if any(has_mark(f.atoms) for f in inside) or (inside and prose.only_bounds(clause[0])):
            continue
        # A supposition outlasts its sentence if a calculation may go on under it.
        goes_on = clause["cue"].lower() == "case" or any(f.display for f in sentence.formulas)
        is_passing = goes_on and prose.SUPPOSING.fullmatch(clause["cue"])
        extent = Extent.PASSING if is_passing else Extent.SENTENCE
        extent = Extent.LASTING if prose.ASSUMING.fullmatch(clause["cue"]) else extent
        names = frozenset().union(*(stems(f.atoms) for f in inside))
        where = facts.scopes.where(sentence.place_at(clause.start()), extent, is_value=True)
        part = "zero" * (prose.is_about_zero(clause[0]) and not names)
        part = "loss" if prose.is_about_the_loss(clause[0]) else part
        kind = Proviso if part == "loss" else Doubt
        facts.setting.add(kind(where, prose.quoted(clause[0]), names, part))


def _is_for_a_part(sentence: Sentence, at: int) -> bool:
    """Whether the formula there is said of some coordinates only, as by "for i > k"."""
    found = prose.FOR_AN_INDEX.match(sentence.text, at + 1)
    ranges = (f.atoms for _, f in sentence.placed(*found.span())) if found else ()
    return any(
        len(atoms) == 3 and atoms[0].text in INDICES and atoms[1].is_sign("<", ">", ">=", "!=")
        for atoms in ranges
    )


def _take_wordings(facts: Gatherer, sentence: Sentence, clauses: Iterable[Clause]) -> None:
    """A clause that has a relation is taken to say no more than that does."""
    if prose.RESUMING.search(sentence.text):
        for old in [w for w in facts.setting.wordings if w.where.sentence is facts.scopes.previous]:
            if not old.holds and old.where.paragraph.is_open and not old.has_a_display:
                where = facts.scopes.where(old.where.place, Extent.SENTENCE)
                facts.setting.add(replace(old, where=where, force=Force.SUBJECT))
    has_a_display = any(formula.display for formula in sentence.formulas)
    for clause in clauses:
        words = sentence.text[clause.start : clause.end]
        placed = sentence.placed(clause.start, clause.end)
        inside = [f.atoms for _, f in placed if not f.display or f.is_aside]
        if any(map(has_mark, inside)):
            continue
        is_of_the_model = prose.OF_THE_MODEL.search(words)
        is_let = words.lower().startswith("let")
        extent, force = Extent.SENTENCE, clause.force
        is_glossed = facts.setting.suppositions() or any(len(atoms) > 1 for atoms in inside)
        if is_glossed and force is not Force.REMARK:
            # The words are likely to say what the formula beside them does.
            force = Force.SUBJECT
        is_topical = bool(prose.TOPICAL.search(words)) and not prose.WISHING.search(words)
        if not prose.PERSONAL.match(words):
            is_topical |= bool(inside or prose.CONDITIONAL.match(words))
        if force is Force.HYPOTHESIS and is_topical:
            is_assumed = bool(prose.ASSUMING.match(words) and (inside or is_of_the_model))
            is_assumed = is_assumed or facts.scopes.is_in_an_example
            extent = Extent.INTRODUCED if is_assumed else Extent.PASSING
        if is_of_the_model and not sentence.formulas and prose.THROUGHOUT.search(sentence.text):
            extent, force = Extent.INTRODUCED, Force.HYPOTHESIS
        where = facts.scopes.where(sentence.place_at(clause.start), extent, is_value=True)
        names = frozenset(stems(sum(inside, ())))
        is_supposed = bool(prose.SUPPOSING.match(words) or prose.ASSUMING.match(words))
        is_alone = is_supposed and not has_a_display
        is_alone &= force is Force.HYPOTHESIS and not is_let
        facts.setting.add(
            Wording(
                where, prose.quoted(words), names, "", force, is_alone, has_a_display, is_topical
            )
        )


def _declares(atoms: Atoms, defined: set[TexAtom]) -> bool:
    if atoms[1:2] and atoms[1].is_sign("∼") and atoms[0] in defined:
        return False
    return any(atom.is_sign("∼", "∈", ":") for atom in atoms) or not has_mark(atoms)


def mention(facts: Gatherer, formula: PageFormula, before: str, after: str) -> None:
    with taken_with(facts, stance_of(before, after)):
        _mention(facts, formula, before, after)


def _mention(facts: Gatherer, formula: PageFormula, before: str, after: str) -> None:
    atoms = formula.atoms
    marks, sides = [atom.text for atom in atoms if atom.is_sign(*MARKS)], listed(atoms, *MARKS)
    if not (sides and all(sides)):
        return
    if not formula.display:
        facts.setting.mentioned |= stems(atoms)
    _take_lengths(facts, atoms)
    clause = prose.CONSEQUENCE.split(before[-600:])[-1]
    is_supposed = bool(prose.SUPPOSING.search(clause)) and not prose.ASSUMING.search(clause)
    is_lasting = bool(prose.LASTING.search(clause)) and not (formula.is_aside or is_supposed)
    is_lasting |= facts.scopes.is_in_an_assumption and not is_supposed
    extent = Extent.LASTING if is_lasting else Extent.PASSING
    law = facts.setting.laws[-1].where if facts.setting.laws else None
    if law and law.sentence is facts.scopes.sentence and law.extent is Extent.LASTING:
        # What is said with a law is a part of the model.
        extent = Extent.DOCUMENT if law.scope is facts.scopes.document else Extent.LASTING
    elif prose.THROUGHOUT.search(before[-600:]):
        extent = Extent.DOCUMENT
    is_special_case = formula.is_aside and marks == ["="] and extent is Extent.PASSING
    if prose.EQUIVALENT.search(clause) or is_special_case:
        extent = Extent.SENTENCE
    is_cued = bool(is_lasting or prose.PASSING.search(clause) or formula.display)
    said = _Mention(atoms, marks, sides, clause, after, extent, is_supposed, is_cued)
    for name in listed(sides[0]):
        if head := head_of(name):
            describe(facts, head, before, after, extent, marks[0] if marks else "")
    if "∼" in marks:
        _law(facts, said)
    elif marks == ["∈"] and is_a_law(sides[1]):
        take_law(facts, sides[0], sides[1], Extent.LASTING)
    elif not marks and prose.ON_A_SET.search(before[-40:]) and _is_an_event(facts, atoms):
        where = facts.scopes.where(formula.place, Extent.PASSING)
        facts.setting.add(Doubt(where, f"the event {label(atoms)}"))
    elif not marks and prose.LOSS.search(before[-40:]):
        if any(atom.text in ("/", "frac", "w", "||") for atom in walk(atoms)):
            where = facts.scopes.where(formula.place, Extent.INTRODUCED)
            facts.setting.add(Proviso(where, "the loss", frozenset(RISKS)))
    elif marks[:1] == ["∈"]:
        facts.membership(sides[0], sides[1], extent)
    elif marks[:1] == [":"] and atoms[0].text == "H" and "=" in marks:
        with taken_with(facts, Stance.UNCERTAIN):
            facts.condition(atoms[len(sides[0]) + 1 :], Extent.DOCUMENT)
    elif marks[:1] == [":"]:
        facts.mapping(sides[0], atoms[len(sides[0]) + 1 :])
    elif marks and has_ellipsis(atoms) and _with_ellipsis(facts, said):
        pass
    elif marks[:1] == ["=:"] and (head := head_of(sides[1])):
        define(facts, head, sides[:1])
    elif marks and marks[0] in EQUALS and (head := head_of(sides[0])):
        if not is_standard(head.atom, before + after):
            _equation(facts, head, said)
    elif marks and set(marks) <= set(RELATIONS):
        _comparison(facts, said)
    elif marks and (is_cued or "→" in marks):
        facts.doubt(sides[0], Extent.INTRODUCED if is_lasting else Extent.SENTENCE)


def _is_an_event(facts: Gatherer, atoms: Atoms) -> bool:
    meaning = facts.setting.plain(atoms[0].stem)
    return getattr(meaning, "body", atoms)[0].is_group("set")


def _take_lengths(facts: Gatherer, atoms: Atoms) -> None:
    """From x_1, ..., x_n; and from R^n, while nothing else has given a dimension."""
    setting = facts.setting
    for inside in (atoms, *(atom.inside for atom in atoms)):
        coordinate, length = as_coordinate(listed(inside, *MARKS)[0] if inside else ())
        is_a_sample = inside is atoms and has_mark(atoms)
        if length and label(length) not in INDICES and not is_a_sample:
            where = facts.scopes.where(inside[0].place, Extent.DOCUMENT)
            setting.lengths[coordinate[0].stem] = length, where
            facts.declare_new(length, "dimension")
            for law in (law for law in setting.laws if law.is_vector and not law.dimension):
                if law.where.section.is_open and coordinate[0].stem in (law.stem, *law.parameters):
                    law.dimension = length
            setting.dimension = setting.dimension or length
    if (
        len(atoms) == 1
        and atoms[0].text == "ℝ"
        and is_letter(label(atoms[0].sup))
        and not setting.dimension
    ):
        facts.index_range(atoms[0].sup)


def _law(facts: Gatherer, said: _Mention) -> None:
    at, head = said.marks.index("∼"), head_of(said.sides[0])
    needs = needs_of(facts.setting, said.sides[1]) if at else None
    if head and needs and not needs.unexplained and not has_ellipsis(said.sides[1]):
        own = facts.setting.plain(head.word)
        is_of_others = head.word not in needs.words
        if not isinstance(own, PageLaw) or (is_of_others and not own.where.paragraph.is_open):
            define(facts, head, said.sides[1:2])
            return
    if not at and "independent" not in said.after:
        if follows(facts.setting, said.sides[0], said.sides[1], said.clause):
            return
    old = facts.setting.find(head.atom) if head else None
    if head and old and isinstance(old.meaning, PageDefinition) and old.meaning.word == head.word:
        is_new = prose.NEW_VARIABLE.search(said.clause) or "independent" in said.after
        if not is_new and old.meaning.is_random:
            # Its law follows from its definition, if that is still meant.
            if not old.meaning.where.reach.is_open:
                facts.doubt(said.sides[0], Extent.INTRODUCED)
            return
    extent = Extent.PASSING if at or said.is_supposed else Extent.LASTING
    law = next(filter(is_a_law, said.sides[at + 1 :]), said.sides[at + 1])
    law = said.sides[at + 1] if "chi" in stems(said.sides[at + 1]) else law
    is_fresh = prose.FRESH.search(said.clause + said.after)
    if take_law(facts, said.sides[0], law, extent) and is_fresh and facts.setting.laws:
        *earlier, new = facts.setting.laws
        for other in (x for x in earlier if x.target and x.holds and not x.copy_of):
            if other.parts == new.parts and other.word != new.word:
                new.copy_of = other.word


def _with_ellipsis(facts: Gatherer, said: _Mention) -> bool:
    """i = 1, ..., n; X = (X_1, ..., X_n); and theta_1 = ... = theta_n."""
    first, second = said.sides[0][0], said.sides[1][0]
    if first.text in INDICES:
        facts.index_range(listed(said.sides[-1])[-1], first.text)
    elif second.inside and second.inside[0].stem in (first.stem, "1"):
        last = listed(second.inside)[-1]
        if size := (last[0].sub if last else ()) or said.sides[-1][0].sup * (said.marks[-1] == "∈"):
            is_a_field = prose.OF_FUNCTIONS.match(said.after) and not facts.setting.find(first)
            facts.declare(first, "field" if is_a_field else "vector")
            facts.index_range(size)
    elif said.marks[0] in RELATIONS[1:] and (coordinate := as_coordinate(said.sides[0]))[1]:
        facts.declare_new(coordinate[0], "real")
        facts.condition((*coordinate[0], *said.atoms[len(said.sides[0]) :]), said.extent)
    elif set(said.marks) == {"="} and first.kind == "name" and first.sub:
        facts.equal_coordinates(said.sides, said.extent if said.is_cued else Extent.SENTENCE)
    else:
        return False
    return True


def _is_of_the_model(facts: Gatherer, head: Head, sides: list[Atoms]) -> bool:
    """Whether it is the formula of one of its densities. That of an unknown prior is taken."""
    for prior in [law for law in facts.setting.laws if law.letter == head.word][-1:]:
        if [atom.stem for atom in head.arguments] in ([], [prior.stem]):
            name = TexAtom("name", prior.stem, sub=as_name(prior.index) * bool(prior.index))
            take_law(facts, (replace(name, place=head.atom.place),), sides[1], Extent.LASTING)
            return True
    return is_a_density(facts, head, sides)


def is_a_density(facts: Gatherer, head: Head, sides: list[Atoms]) -> bool:
    """Whether the left side is a density of the model, so that the right defines nothing."""
    right = needs_of(facts.setting, sides[1])
    if head.atom.text in ("m", "f", "p") and len(head.arguments) == 1 and sides[1][0].is_sign("∫"):
        if right and right.has_posterior and not head.atom.accents:
            _note_a_marginal(facts, head)
    left = needs_of(facts.setting, sides[0])
    return bool(
        left and left.has_density and (left.has_posterior or (right and not right.unexplained))
    )


def _equation(facts: Gatherer, head: Head, said: _Mention) -> None:
    body = said.sides[1]
    if take_noise(facts, head, body):
        return
    if _is_of_the_model(facts, head, said.sides):
        return
    if head_of(body) and body[0] == head.atom:
        # An estimate that is said to be a function of the data.
        facts.declare(head.atom, "unknown")
        return
    role = role_of(facts.setting, head, body, said.clause)
    use = facts.setting.find(head.atom)
    if (
        use
        and isinstance(use.meaning, PageDefinition)
        and not (use.power or use.values or use.index)
    ):
        # "With lambda = ..." gives an old letter a new formula.
        is_switch = prose.SWITCHING.search(said.clause[-12:]) and not said.is_supposed
        role = Role.DEFINITION if is_switch and stems(body) and not head.arguments else role
        # So does any formula for a function, in another section.
        is_near = head.arguments == () or use.meaning.where.section.is_open
        role = role if is_near or not use.meaning.is_generic else Role.DEFINITION
    if said.marks[0] == ":=" or role is Role.DEFINITION:
        define_in_its_case(facts, head, [body], Role.DEFINITION, said.clause)
    elif role in (Role.EITHER, Role.RESTATED):
        define_in_its_case(facts, head, [body], role, said.clause)
    elif role is Role.VALUE:
        extent = said.extent
        take_a_design(facts, head, body)
        if extent is Extent.LASTING and not prose.ASSUMING.search(said.clause):
            # "Take c = 1" is a special case, but "take sigma = 1" a simplification.
            extent = extent if facts.setting.is_a_scale(head.atom.stem) else Extent.PASSING
        elif extent is Extent.PASSING and not said.is_supposed:
            extent = Extent.SENTENCE
        facts.condition(said.atoms, extent)
        if extent in (Extent.LASTING, Extent.DOCUMENT):
            take_a_covariance(facts, head, body, extent)
    elif said.is_supposed or prose.SWITCHING.search(said.clause[-12:]):
        facts.condition(said.atoms, Extent.SENTENCE)


def _comparison(facts: Gatherer, said: _Mention) -> None:
    needs = needs_of(facts.setting, said.atoms)
    is_assumed = said.is_cued and not prose.REASON.search(said.clause)
    # A reason that is about a design alone can only be a fact about it.
    is_assumed |= facts.is_of_a_design(said.atoms) and bool(prose.REASON.search(said.clause))
    if facts.is_simple(said.atoms):
        stem, is_whole = said.atoms[0].stem, label(said.sides[-1]) in tuple("123456789")
        known = facts.setting.plain(stem)
        is_a_size = getattr(known, "kind", "") == "dimension"
        is_a_size |= not known and stem in COUNT_LETTERS and is_whole
        is_least = is_a_size and said.marks in ([">"], [">="]) and said.extent is Extent.PASSING
        is_stated = is_least and not prose.LIMITING.search(said.clause)
        extent = Extent.INTRODUCED if known else Extent.LASTING
        facts.condition(said.atoms, extent if is_stated else said.extent)
    elif is_assumed and not (needs and needs.has_mean):
        is_on_data = needs and any(
            isinstance(m, PageLaw | PageDefinition) for m in needs.meanings.values()
        )
        is_brief = is_on_data and said.extent is Extent.PASSING
        facts.condition(said.atoms, Extent.SENTENCE if is_brief else said.extent)
    elif is_assumed and said.is_supposed and not said.sides[-1][0].is_sign("∞"):
        facts.doubt(said.atoms, Extent.SENTENCE)
    elif needs and needs.has_mean and prose.HYPOTHESIS.search(said.clause):
        if said.marks == ["="] and said.extent is Extent.LASTING:
            where = facts.scopes.where(said.atoms[0].place, Extent.INTRODUCED)
            facts.setting.add(Doubt(where, "a condition", frozenset(needs.words)))
    elif needs and said.marks == ["="] and not (needs.unexplained or needs.has_derivative):
        if all(getattr(m, "kind", "") in _NUMBERS for m in needs.meanings.values()):
            # It may be no identity, but a fact about the parameters.
            with taken_with(facts, Stance.UNCERTAIN):
                facts.condition(said.atoms, Extent.PASSING)


def is_standard(atom: TexAtom, words: str) -> bool:
    """Whether it is said to be the standard normal density or distribution function."""
    is_phi = atom.stem in ("phi", "Phi") and atom.is_bare
    return is_phi and bool(prose.STANDARD_NORMAL.search(words))


def note_a_marginal(facts: Gatherer, head: Head, before: str, after: str) -> None:
    """If the words say that a function is the marginal density of the observation."""
    is_said = bool(prose.MARGINAL_BEFORE.search(before[-80:]) or prose.MARGINAL_AFTER.match(after))
    if len(head.arguments) == 1 and prose.DENSITY_BEFORE.search(before[-40:]):
        is_said = is_said or Translator(facts.setting).has_a_marginal(head.arguments)
    if is_said:
        take_a_tacit_prior(facts, head.atom.place)
        _note_a_marginal(facts, head)


def _note_a_marginal(facts: Gatherer, head: Head) -> None:
    where = facts.scopes.where(head.atom.place, Extent.DOCUMENT)
    facts.setting.marginals[head.word] = facts.setting.add(PageFact(where))


def _is_an_average(facts: Gatherer, atom: TexAtom, after: str) -> bool:
    """Of a known vector, which is what its bar means anyway."""
    whole = facts.setting.plain(atom.text)
    is_a_vector = getattr(whole, "is_vector", getattr(whole, "kind", "") == "vector")
    is_plain = atom.accents == ("bar",) and not re.search(r"weight|trim|first|other", after[:60])
    return bool(is_a_vector and is_plain and prose.AN_AVERAGE.match(after))


def describe(
    facts: Gatherer, head: Head, before: str, after: str, extent: Extent, mark: str
) -> None:
    """What the words next to a name say that it is. `mark` is the sign after it, if any."""
    atom, use = head.atom, facts.setting.find(head.atom)
    if is_standard(atom, before + after):
        where = facts.scopes.where(atom.place, Extent.DOCUMENT)
        facts.setting.add(PageDeclaration(where, atom.stem, (), "standard"))
        return
    note_a_marginal(facts, head, before, after)
    kind, bounds = prose.described(before, after)
    is_freed = bool(prose.FREED.search(before[-60:]))
    if mark in (*EQUALS, "∼", "∈", ":") or _is_an_average(facts, atom, after):
        pass
    elif prose.DIMENSIONAL.match(after) and not use:
        facts.index_range((atom,))
    elif mark and use and getattr(use.meaning, "kind", "") == "dimension":
        # In "for any estimator d and n > 2" the noun is not that of n.
        pass
    elif kind in ("field", "unknown"):
        is_defined = use and isinstance(use.meaning, PageDefinition)
        if not (atom.sub and use) and (kind == "unknown" or is_freed or not is_defined):
            facts.declare(atom, "unknown")
    elif kind == "smooth":
        if (not use or is_freed) and atom.text in FUNCTION_LETTERS:
            facts.declare(atom, "unknown")
    elif kind == "any" and not use and atom.text.islower() and not atom.accents:
        is_function = head.arguments or atom.text in ("f", "g", "h", "delta")
        facts.declare(atom, "unknown" if is_function else "real")
    elif kind not in ("", "any") and not use:
        facts.declare(atom, kind, "is explained only in words")
        extent = Extent.INTRODUCED if extent is Extent.PASSING else extent
    if is_freed and mark not in EQUALS:
        facts.free(atom)
    for bound in bounds:
        subject = replace(atom, primes=bound.count("'"))
        facts.condition((subject, *from_plain(bound.strip("'"), atom.place)), extent)
