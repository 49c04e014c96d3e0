"""Reading claims, expressions, assumptions and models, with the defaults resolved once."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sympy import Basic, S

from symstein.algebra.functions import Ind
from symstein.algebra.integrals import LIMITING
from symstein.algebra.named_facts import Fact
from symstein.algebra.statements import (
    REGULAR,
    TRUE,
    All,
    Comparison,
    Defined,
    Implies,
    Proviso,
    Statement,
    conjuncts,
    eq,
    ge,
    gt,
    lt,
)
from symstein.algebra.symbols import has_data, is_pointwise, k, p, real, vectors_in
from symstein.algebra.vectors import Vector
from symstein.errors import InputError, Stuck
from symstein.language.glossary import describe
from symstein.language.meaning import conditioning
from symstein.language.meaning.binders import BINDERS
from symstein.language.meaning.claims import consequences, read_statement
from symstein.language.meaning.conditions import as_proviso, erased, evident, limiting_nodes, within
from symstein.language.meaning.draws import read_variable
from symstein.language.meaning.elaborator import Elaborator, located_at
from symstein.language.meaning.expectations import EXPECTATIONS
from symstein.language.meaning.functions import FUNCTIONS
from symstein.language.meaning.indicators import INDICATORS
from symstein.language.meaning.models import read_law
from symstein.language.meaning.null_sets import FixedObservation
from symstein.language.meaning.operations import OPERATIONS
from symstein.language.meaning.risks import RISKS
from symstein.language.meaning.values import formula_of
from symstein.language.notation.statements import to_text
from symstein.language.resolution import means, readings
from symstein.language.resolution.conditioning import check_unrestricted
from symstein.language.resolution.doubts import check_independence, check_names
from symstein.language.resolution.ends import needed_by
from symstein.language.resolution.named_priors import NamedCase, with_named_priors
from symstein.language.resolution.problem import Problem, Resolved, located
from symstein.language.resolution.resolver import Resolver
from symstein.language.resolution.statements import statement
from symstein.language.resolution.terms import Name, Sort, Term, Terms
from symstein.language.syntax.clauses import without_where
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, call, chain, name, with_squares
from symstein.language.syntax.vocabulary import Names
from symstein.models.averages import depends
from symstein.models.hierarchy import Elimination
from symstein.models.laws import Law, Normal
from symstein.models.regularity import behind_sure, spelled_out
from symstein.models.setting import Setting
from symstein.reading import Reading

_FORMS = {**OPERATIONS, **FUNCTIONS, **INDICATORS, **BINDERS, **EXPECTATIONS, **RISKS}
_FORMS |= conditioning.CONDITIONING
# Where one of these names a number, the function is printed in another way.
_ALSO_FUNCTIONS = {"gamma", "phi", "P", "R"}


@dataclass(frozen=True)
class Parsed:
    """A scalar, a `Vector` or a `Statement`, with what must hold for it to have a value as typed.

    `sure_of` lists the estimators whose `sure` it takes; `symbols` its names, with their kinds.
    """

    value: Any
    conditions: tuple[Statement, ...]
    sure_of: tuple[Vector, ...]
    text: str
    latex: str
    symbols: tuple[tuple[str, str], ...] = ()
    # The abbreviations that it uses, as equations in LaTeX.
    definitions: tuple[str, ...] = ()
    term: Term | None = field(default=None, compare=False, repr=False)
    # The general theorems on which the reading rests.
    cited: frozenset[str] = frozenset()
    of_a_witness: tuple[Statement, ...] = ()
    known: tuple[tuple[Statement, Fact], ...] = ()
    eliminations: tuple[Elimination, ...] = field(default=(), compare=False)
    tree: Tree | None = field(default=None, compare=False, repr=False)


class Reader:
    """Reads formulas under one model and one list of assumptions.

    What a name is, and whether there are a sigma and a u, is settled over all that it is given.
    So `texts` should hold every formula and assumption that will be read later. `declarations`
    need no `let`.
    """

    def __init__(
        self,
        assume: str = "",
        model: str = "normal",
        texts: Iterable[str] = (),
        declarations: str = "",
    ) -> None:
        self._start(Problem(assume, model, texts, declarations))

    @classmethod
    def of(cls, problem: Problem) -> "Reader":
        reader = cls.__new__(cls)
        reader._start(problem)
        return reader

    def _start(self, problem: Problem) -> None:
        self._problem = problem
        has_u = means.has_residual(problem.names, problem.facts)
        self.setting = Setting(
            Normal(S.One, k if has_u else S.Zero), letters=_letters(problem.names)
        )
        self._check_residual_dimension(problem)
        self._read_setting()

    @property
    def law(self) -> Law:
        return self.setting.law

    @property
    def declarations(self) -> Names:
        return self._problem.names

    @property
    def has_loss(self) -> bool:
        return self._problem.names.loss is not None

    @property
    def has_hierarchy(self) -> bool:
        return bool(self._problem.names.hierarchy)

    @property
    def has_other_laws(self) -> bool:
        """Whether a hierarchy holds more than the normal x, and a known prior for its mean."""
        names = self._problem.names
        is_unknown = any(
            each.family == "prior" and not each.parameters for each in names.hierarchy.values()
        )
        return is_unknown or not names.hierarchy.keys() <= {*map(names.letter, ("x", "theta"))}

    def names(self, word: str) -> bool:
        """Whether the word is free somewhere in the problem."""
        return word in self._problem.facts.words

    def declare(self, text: str) -> None:
        """Add `let`, `real`, `integer`, `vector`, `function` and `field` declarations."""
        self._adopt(self._problem.declaring(text))

    def expression(self, text: str, has_branches: bool = True) -> Parsed:
        """Without `has_branches`, an indicator is a factor like any other, and excuses none."""

        def value_of(elaborator: Elaborator, term: Term) -> Any:
            elaborator.has_branches = has_branches
            value = elaborator.value(term)
            elaborator.conditions.settle(formula_of(value))
            return value

        return self._read(
            self._problem.resolve(self._problem.parse(text), Resolver.extended), value_of
        )

    def statement(self, text: str) -> Parsed:
        return self._read(self._problem.resolve(self._problem.parse(text), statement))

    def claim(self, text: str) -> "Claim":
        problem, typed = self._problem.without_for_all(self._problem.parse(text))
        reader, resolved = self._narrowed(problem), problem.resolve(typed, statement)
        check_names(resolved.term, reader._terms, problem.names)
        return claim_of(reader, reader._read(resolved))

    def terms(self, claim: str, assume: str = "", declarations: str = "") -> Terms | None:
        """A claim for the second opinion alone, which needs no algebra."""
        problem = self._problem.declaring(declarations) if declarations else self._problem
        problem = problem.assuming(assume) if assume else problem
        added = problem.assumed[len(self._problem.assumed) :]
        term = problem.resolve(problem.parse(claim), statement).term
        return self._as_terms(term, *(problem.assumption(typed).term for typed in added))

    def _as_terms(self, claim: Term, *more: Term) -> Terms | None:
        if self._model.term is None:
            return None
        assumed = (*self._terms, *more, *self._problem.on_a_line())
        return replace(
            Terms(claim, assumed, self._model.term, self.law.residual != 0),
            assumed_values=self._given_values,
            draws=tuple(self._problem.draws().values()),
            is_scalar=self.setting.is_scalar,
        )

    def assuming(self, text: str) -> "Reader":
        """A copy with more assumptions."""
        return self._narrowed(self._problem.assuming(text))

    def under(self, model: str) -> "Reader":
        """A copy with another model. The assumptions then speak of that model."""
        other = copy(self)
        other._problem = self._problem.under(model)
        other._read_setting()
        return other

    def with_named_priors(self) -> Iterator[NamedCase]:
        """The problem with a law in the place of each unknown prior, and the names of those."""
        return with_named_priors(self._problem)

    @property
    def presumed(self) -> tuple[Statement, ...]:
        """The provisos of the assumptions and the model that their formulas no longer show."""
        return tuple(
            proviso.args[0]
            for part in (*self._assumed, self._model)
            for proviso in erased(part.conditions, part.value)
            if isinstance(proviso, Proviso)
        )

    def reading(self, parsed: Parsed) -> Reading:
        parts = (parsed, *self._assumed, self._model)
        met: dict[str, str] = {}
        for word, kind in (symbol for part in parts for symbol in part.symbols):
            met.setdefault(word, kind)
        names = self._problem.names
        declared = [*names.laws]
        if names.loss:
            declared.append(
                chain(call("loss", name(names.loss.parameters[0])), "=", names.loss.body)
            )
        declared = [with_squares(tree, names.squares) for tree in declared]
        scale = "1" if self.law.scale == 1 else to_text(self.law.scale, self.setting)
        scale = scale if self.setting.is_declared or scale == "1" else "any positive number"
        has_x = not names.hierarchy or names.letter("x") in names.hierarchy
        return Reading(
            text=parsed.text,
            latex=parsed.latex,
            symbols=tuple(describe(met, self._problem.names)),
            assumptions=(*map(write_text, declared), *(part.text for part in self._assumed)),
            model=self._model.text,
            sigma=scale if has_x else "",
            assumptions_latex=(*map(write_latex, declared), *(p.latex for p in self._assumed)),
            model_latex=self._model.latex,
            definitions_latex=tuple(dict.fromkeys(d for part in parts for d in part.definitions)),
        )

    @property
    def _terms(self) -> list[Term]:
        return [part.term for part in self._assumed if part.term]

    @property
    def _given_values(self) -> tuple[Term, ...]:
        return tuple(term for term in self._problem.assumed_values() if not term.has_matrices)

    def _elaborator(self, is_assumption: bool = False) -> Elaborator:
        elaborator = Elaborator(self.setting, self.hypotheses, _FORMS)
        names, words = self._problem.names, self._problem.facts.words
        elaborator.has_sigma = not words.isdisjoint(map(names.letter, ("sigma", "u")))
        elaborator.is_assumption, elaborator.parameter_space = is_assumption, self._parameter_space
        return elaborator

    def _read(
        self,
        resolved: Resolved,
        read: Callable[[Elaborator, Term], Any] = read_statement,
        elaborator: Elaborator | None = None,
    ) -> Parsed:
        elaborator, term = elaborator or self._elaborator(), resolved.term
        if resolved.has_matrices:
            if any(part.relates_coordinates for part in term.walk()):
                raise Stuck("a formula in two different coordinates has no dimension-free form")
            part = next((t for t in term.walk() if t.is_transposed_or_matrix), term)
            raise InputError("a matrix is out of reach here", part.source, part.position)
        readings.check_no_mean_on_a_region([term], self._regions)
        assumed = zip((typed.tree for typed in self._problem.assumed), self._terms, strict=False)
        check_unrestricted([term, *self._terms], assumed, self._problem.names)
        with located(term.source), located_at(term):
            value = read(elaborator, term)
        with self.setting.writing():
            shown = with_squares(resolved.shown, self._problem.names.squares)
            latex = write_latex(shown)
            definitions = tuple(map(write_latex, resolved.definitions))
        return Parsed(
            value,
            tuple(elaborator.conditions.of_statement),
            tuple(dict.fromkeys(elaborator.sure_of)),
            write_text(shown),
            latex,
            tuple(resolved.met.items()),
            definitions,
            term,
            elaborator.cited,
            tuple(elaborator.of_a_witness),
            tuple(dict.fromkeys(elaborator.known)),
            tuple(elaborator.eliminations),
            tree=resolved.shown,
        )

    def _narrowed(self, problem: Problem) -> "Reader":
        other = copy(self)
        other._adopt(problem)
        other._assume(len(self._problem.assumed))
        return other

    def _adopt(self, problem: Problem) -> None:
        """Take on more declarations. What has been assumed must keep its meaning."""
        for part in (*self._assumed, self._model):
            for word, _ in part.symbols:
                if problem.names.kind(word) != self._problem.names.kind(word) and word != "k":
                    raise InputError(f"{word} is declared after an assumption that names it")
        self._check_residual_dimension(problem)
        self._problem = problem

    def _check_residual_dimension(self, problem: Problem) -> None:
        if self.law.residual != 0 and problem.names.role(problem.names.letter("k")) != "k":
            raise InputError("k is the dimension of u: an assumption can fix its value")

    def _read_setting(self) -> None:
        self.hypotheses: tuple[Statement, ...] = ()
        self.assumptions: tuple[Statement, ...] = ()
        self._assumed: tuple[Parsed, ...] = ()
        self._parameter_space: tuple[Statement, ...] = ()
        self._regions: tuple[Term, ...] = ()
        self._named_means: tuple[Statement, ...] = ()
        self._model = self._read(self._problem.law(), read_law)
        names = self._problem.names
        self.setting = replace(
            self.setting,
            law=self._model.value,
            squares=names.squares,
            is_scalar=names.is_scalar,
            is_declared=names.observation is not None,
            reserved=frozenset(_ALSO_FUNCTIONS & self._problem.facts.words),
        )
        self._read_variables()
        self._add_hypotheses(*[eq(p, 1)] * names.is_scalar)
        self._assume(0)
        for term in self._given_values:
            check_independence(term, names)
            value, conditions = self._elaborator().inside(term, {})
            self._add_hypotheses(*(c for c in conditions if not is_pointwise(c)))
            # To name a mean may or may not be to say that it is finite.
            means_named = limiting_nodes(formula_of(value))
            self._named_means += tuple(Defined(n) for n in means_named if not is_pointwise(n))
        self._add_hypotheses(*self._model.conditions, *self.law.conditions())

    def _read_variables(self) -> None:
        variables, residual = [], None
        for word, draw in self._problem.draws().items():
            variable, _ = read_variable(self._elaborator(), draw)
            if self._problem.names.variables[word].is_residual:
                residual = real(variable.name) * self.law.scale**2 / variable.multiple
            else:
                variables.append(variable)
        self.setting = replace(self.setting, variables=tuple(variables), residual=residual)

    def _assume(self, start: int) -> None:
        for typed in self._problem.assumed[start:]:
            resolved, elaborator = self._problem.assumption(typed), self._elaborator(True)
            parsed = self._read(resolved, elaborator=elaborator)
            self._assumed += (parsed,)
            self.assumptions += (parsed.value,)
            implied = consequences(elaborator, resolved.term)
            self._add_hypotheses(parsed.value, *implied, *parsed.conditions)
            if readings.restricts_theta(resolved.term):
                self._parameter_space += (parsed.value,)
            if evident(parsed.value) != TRUE:
                self._regions += tuple(filter(readings.is_a_region, resolved.term.conjuncts()))
        readings.check_no_mean_on_a_region(self._terms, self._regions)

    def _add_hypotheses(self, *statements: Statement) -> None:
        exact = (statement for statement in statements if not isinstance(statement, Proviso))
        self.hypotheses = tuple(dict.fromkeys((*self.hypotheses, *exact)))

    def _wider_readings(self, claim: Term) -> Iterator[Statement]:
        """What the assumptions may also have been meant to say."""
        usual = (*readings.counts(claim), *self._problem.usual_conditions(claim))
        yield from (read_statement(self._elaborator(), term) for term in usual)
        yield from (ge(p, n) for n in readings.numbered_coordinates(claim) if n > 1)
        for typed, assumed in zip(self._problem.assumed, self._terms, strict=True):
            terms = readings.on_the_whole_line(assumed, claim, self._problem.facts)
            if words := readings.doubtful_points(assumed, claim):
                terms.append(self._problem.for_all(typed, words).term)
            yield from (read_statement(self._elaborator(True), term) for term in terms)


@dataclass(frozen=True)
class _InContext:
    conditions: tuple[Statement, ...]
    hypotheses: tuple[Statement, ...]
    assumptions: tuple[Statement, ...]
    setting: Setting
    sure_of: tuple[Vector, ...]
    cited: frozenset[str]
    reading: Reading
    # The means over a hierarchy that were taken as it was read.
    eliminations: tuple[Elimination, ...] = field(compare=False, repr=False)

    @property
    def law(self) -> Law:
        return self.setting.law

    @property
    def is_regular(self) -> bool:
        return REGULAR in conjuncts(All(*self.assumptions))

    def _spell_out_regular(self, written: Basic) -> None:
        unseen = behind_sure(written, self.sure_of, self.law)
        listed = spelled_out(self.hypotheses, written, *unseen, *self.conditions, *self.assumptions)
        object.__setattr__(self, "hypotheses", listed)


@dataclass(frozen=True)
class Claim(_InContext):
    """A proof may not use `presumed`, and a witness must meet it too: where it fails, an
    assumption has no value, or fails in another reading. `terms` are for the second opinion."""

    statement: Statement
    presumed: tuple[Statement, ...] = ()

    def __post_init__(self) -> None:
        self._spell_out_regular(self.statement)

    terms: Terms | None = field(default=None, compare=False, repr=False)
    reader: Reader | None = field(default=None, compare=False, repr=False)
    tree: Tree | None = field(default=None, compare=False, repr=False)

    @property
    def only_if(self) -> str:
        """What the laws assume beyond the typed ranges, where a proof may depend on that."""
        return needed_by(self.tree, self.reader._problem.names) if self.tree and self.reader else ""

    def terms_assuming(self, text: str) -> Terms | None:
        if not (text and self.terms and self.reader):
            return None if text else self.terms
        return replace(self.terms, assumptions=tuple(self.reader.assuming(text)._terms))


@dataclass(frozen=True)
class Expression(_InContext):
    value: Any
    reader: Reader | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        self._spell_out_regular(formula_of(self.value))


def _letters(names: Names) -> tuple[tuple[str, str], ...]:
    """A word that the algebra keeps for a part of the setting is renamed, if it plays none."""
    moved = [(role, word) for role, word in names.letters.items() if role != word]
    freed = [(f"{role}_", role) for role, _ in moved if role not in names.letters.values()]
    return (*moved, *freed, *[("pi_", "pi")] * ("pi" in names))


def _in_context(reader: Reader, parsed: Parsed) -> tuple[Any, ...]:
    context = reader.hypotheses, reader.assumptions, reader.setting
    cited = parsed.cited.union(*(part.cited for part in reader._assumed))
    shown = reader.reading(parsed), parsed.eliminations
    return parsed.conditions, *context, parsed.sure_of, cited, *shown, parsed.value


def claim_of(reader: Reader, parsed: Parsed) -> Claim:
    claim, term = Claim(*_in_context(reader, parsed)), parsed.term
    if term is None or (terms := reader._as_terms(term)) is None:
        return claim
    presumed = (*reader.presumed, *reader._named_means, *reader._wider_readings(term))
    presumed += tuple(c for part in (parsed, *reader._assumed) for c in part.of_a_witness)
    if (names := reader._problem.names).hierarchy:
        claim = _knowing(claim, parsed.known)
        whole = All(claim.statement, *claim.conditions)
        presumed += tuple(conditioning.of_a_witness(reader._elaborator(), names, term, whole))
    claim = replace(claim, presumed=presumed, terms=terms, reader=reader, tree=parsed.tree)
    claim = _without_idle_variables(_for_almost_every_vector(claim), reader)
    if null_sets := list(filter(readings.is_a_null_set, reader._regions)):
        if any(name.is_random and not name.is_data for term in null_sets for name in term.free):
            raise Stuck("a declared variable cannot be given a value: write the value in its place")
        fixed = FixedObservation.apart_from(reader._problem.names.spelling.named)
        return _at(fixed, claim, readings.is_differentiated(term))
    return claim


def _knowing(claim: Claim, known: Iterable[tuple[Statement, Fact]]) -> Claim:
    """With what holds of every marginal. An equation needs no bound."""
    is_equation = {each.operator for each in claim.statement.atoms(Comparison)} == {"="}
    for premise, fact in known:
        if getattr(premise, "operator", "") == "=":
            if not claim.statement.has(premise.args[1]):
                continue
        elif is_equation and fact is not Fact.BROWN:
            continue
        if premise.has(*LIMITING):
            # No example is known to meet it, since an example takes a marginal for any function.
            conditions = tuple(within(c, partial(_given, premise)) for c in claim.conditions)
            claim = replace(
                claim, statement=_given(premise, claim.statement), conditions=conditions
            )
        elif fact is Fact.SUPERHARMONIC_MARGINAL or not claim.statement.has(*LIMITING):
            claim = replace(claim, hypotheses=(*claim.hypotheses, premise))
        else:
            continue
        claim = replace(claim, cited=claim.cited | {fact.title})
    return claim


def _without_idle_variables(claim: Claim, reader: Reader) -> Claim:
    """A variable that only a mean names needs no value in a witness, and its range no mention."""
    problem, elaborator = reader._problem, reader._elaborator()
    for word, law in problem.names.hierarchy.items():
        if problem.names.role(word):
            continue
        which = Name(word, Sort.VECTOR if law.is_vector else Sort(problem.names.kind(word)))
        v = elaborator.scalar(Term("name", name=which))
        kept = tuple(h for h in claim.hypotheses if h not in (gt(v, 0), ge(v, 0), lt(v, 1)))
        if not depends(All(claim.statement, *claim.conditions, *claim.presumed, *kept), v):
            claim = replace(claim, hypotheses=kept)
    return claim


def _given(premise: Statement, goal: Statement) -> Statement:
    return Implies(premise, goal) if goal.has(*LIMITING) else goal


def _for_almost_every_vector(claim: Claim) -> Claim:
    """Outside a mean, a declared vector is read as a fixed one, which must make no difference."""
    declared = {variable.name for variable in claim.setting.variables}
    if not declared & vectors_in(claim.statement):
        return claim
    is_strict = any(c.operator in ("<", "!=") for c in claim.statement.atoms(Comparison))
    if is_strict or claim.statement.has(Ind):
        raise Stuck("this could fail on a null set of a declared vector, which is of no account")
    conditions = (as_proviso(c) if declared & vectors_in(c) else c for c in claim.conditions)
    return replace(claim, conditions=tuple(conditions))


def _at(fixed: FixedObservation, claim: Claim, is_differentiated: bool) -> Claim:
    smooth = fixed.off_the_kinks(claim.statement) if is_differentiated else []
    # What fails only on a smaller set still is no refutation.
    conditions = [as_proviso(fixed.at(c)) if has_data(c) else c for c in claim.conditions]
    return replace(
        claim,
        statement=fixed.at(claim.statement),
        conditions=(*conditions, *map(Proviso, smooth)),
        hypotheses=(*map(fixed.at, claim.hypotheses), fixed.is_off_origin),
        assumptions=tuple(map(fixed.at, claim.assumptions)),
        presumed=(*map(fixed.at, claim.presumed), *smooth),
    )


def read_claim(claim: str, assume: str = "", model: str = "normal", chain: str = "") -> Claim:
    """A step takes its defaults from the whole `chain` to which it belongs."""
    claim, assume = without_where(claim, assume)
    return Reader(assume, model, (claim, chain)).claim(claim)


def read_expression(text: str, assume: str = "", model: str = "normal") -> Expression:
    reader = Reader(assume, model, (text,))
    return Expression(*_in_context(reader, reader.expression(text)), reader=reader)
