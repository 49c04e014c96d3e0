"""Reading claims, expressions, assumptions and models, with the defaults resolved once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from sympy import S

from symstein.algebra.statements import Proviso, Statement
from symstein.algebra.symbols import free, free_in, k, sigma
from symstein.algebra.vectors import Vector
from symstein.errors import InputError, Stuck
from symstein.language.glossary import describe
from symstein.language.meaning.binders import BINDERS
from symstein.language.meaning.claims import consequences, ranging_name, read_statement
from symstein.language.meaning.conditions import erased
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.expectations import EXPECTATIONS
from symstein.language.meaning.functions import FUNCTIONS
from symstein.language.meaning.models import read_law
from symstein.language.meaning.operations import OPERATIONS
from symstein.language.meaning.values import formula_of
from symstein.language.syntax.ambiguity import check_listed
from symstein.language.syntax.declarations import mentioned, take_declarations
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import scan
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tokens import items, one_formula
from symstein.language.syntax.tree import Refusal, Tree, call, chain, name
from symstein.language.syntax.vocabulary import Names
from symstein.models.laws import Law, Normal
from symstein.reading import Reading

_BUILTINS = {**FUNCTIONS, **BINDERS, **EXPECTATIONS}
_OF_THE_MODEL = ("p", "k", "sigma", "theta")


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


@contextmanager
def _located(source: str) -> Iterator[None]:
    if not isinstance(source, str):
        raise InputError(f"expected text, not {type(source).__name__}")
    try:
        yield
    except Refusal as fault:
        raise InputError(fault.message, source, fault.position) from None
    except RecursionError:
        raise InputError("this is nested too deeply", source, 0) from None


class Reader:
    """Reads formulas under one model and one list of assumptions.

    sigma is 1, and there is no u, unless the assumptions, the model or one of `texts` names them.
    So `texts` should hold every formula and declaration that will be read later.
    """

    def __init__(self, assume: str = "", model: str = "normal", texts: Iterable[str] = ()) -> None:
        self._names = Names()
        with _located(assume):
            relations = take_declarations(items(scan(assume)), assume, self._names)
        named: set[str] = set()
        for text in (assume, model, *texts):
            with _located(text):
                named |= mentioned(scan(text), self._names)
        has_u = "u" in named and self._names.kind("u") == "vector"
        self.law: Law = Normal(
            sigma if has_u or "sigma" in named else S.One, k if has_u else S.Zero
        )
        self._check_residual_dimension(self._names)
        with _located(assume):
            self._typed = tuple((parse(item, self._names), assume) for item in relations)
        self._set_model(model)

    def declare(self, text: str) -> None:
        """Add `let`, `vector`, `function`, `field` and `integer` declarations."""
        with _located(text):
            names = self._names.copy()
            take_declarations(items(scan(text)), text, names, only=True)
        self._adopt(names)

    def expression(self, text: str) -> Parsed:
        with _located(text):
            elaborator, tree = self._elaborator(), self._parse(text)
            value = elaborator.extended(tree)
            elaborator.conditions.settle(formula_of(value))
            return _parsed(value, elaborator, tree)

    def statement(self, text: str) -> Parsed:
        with _located(text):
            return self._statement(self._parse(text))

    def claim(self, text: str) -> "Claim":
        """`for all p > 2` cannot bind the model's own p, so there it is taken as an assumption."""
        with _located(text):
            check_listed(tree := self._parse(text))
            word = ranging_name(tree.args[1]) if tree.op == "forall" else ""
            assumed = {symbol.name for symbol in free_in(self.assumptions)}
            if word == "theta" or (word in _OF_THE_MODEL and word in assumed):
                # Binding it would make a scalar of the mean, or drop what is assumed of it.
                with suppress(Refusal, InputError):
                    return self._with_range_assumed(tree, text)
            try:
                return claim_of(self, self._statement(tree))
            except (Refusal, Stuck):
                if word not in (*_OF_THE_MODEL, *(symbol.name for symbol in free(self.law))):
                    raise
            return self._with_range_assumed(tree, text)

    def _with_range_assumed(self, tree: Tree, text: str) -> "Claim":
        (body, extent), narrower = tree.args, copy(self)
        narrower._assume([(extent, text)] if extent.op == "chain" else [])
        return claim_of(narrower, narrower._statement(body))

    def assuming(self, text: str) -> "Reader":
        """A copy with more assumptions."""
        other, names = copy(self), self._names.copy()
        with _located(text):
            relations = take_declarations(items(scan(text)), text, names)
            other._adopt(names)
            typed = tuple((parse(item, names), text) for item in relations)
        other._typed += typed
        other._assume(typed)
        return other

    def under(self, model: str) -> "Reader":
        """A copy with another model. The assumptions then speak of that model."""
        other = copy(self)
        other._set_model(model)
        return other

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
        return Reading(
            text=parsed.text,
            latex=parsed.latex,
            symbols=tuple(describe(met, self._names)),
            assumptions=tuple(part.text for part in self._assumed),
            model=self._model.text,
            sigma="1" if self.law.scale == 1 else "any positive number",
            assumptions_latex=tuple(part.latex for part in self._assumed),
            model_latex=self._model.latex,
            definitions_latex=tuple(dict.fromkeys(d for part in parts for d in part.definitions)),
        )

    def _parse(self, text: str, is_model: bool = False) -> Tree:
        return parse(one_formula(scan(text)), self._names, is_model)

    def _statement(self, tree: Tree) -> Parsed:
        elaborator = self._elaborator()
        return _parsed(read_statement(elaborator, tree), elaborator, tree)

    def _elaborator(self) -> Elaborator:
        return Elaborator(self._names, self.law, self.hypotheses, OPERATIONS, _BUILTINS)

    def _adopt(self, names: Names) -> None:
        """Take on more declarations. What has been assumed must keep its meaning."""
        for part in (*self._assumed, self._model):
            for word, kind in part.symbols:
                if names.kind(word) != self._names.kind(word) and kind != "constant":
                    raise InputError(f"{word} is declared after an assumption that names it")
        self._check_residual_dimension(names)
        self._names = names

    def _check_residual_dimension(self, names: Names) -> None:
        if self.law.residual != 0 and names.kind("k") not in ("real", "integer"):
            raise InputError("k is the dimension of u: an assumption can fix its value")

    def _set_model(self, model: str) -> None:
        self.hypotheses: tuple[Statement, ...] = ()
        self.assumptions: tuple[Statement, ...] = ()
        self._assumed: tuple[Parsed, ...] = ()
        with _located(model):
            elaborator, tree = self._elaborator(), self._parse(model, is_model=True)
            self.law = read_law(elaborator, tree)
            self._model = _parsed(self.law, elaborator, tree)
        self._assume(self._typed)
        self._add_hypotheses(*self._model.conditions, *self.law.conditions())

    def _assume(self, typed: Iterable[tuple[Tree, str]]) -> None:
        for tree, source in typed:
            with _located(source):
                elaborator = self._elaborator()
                parsed = _parsed(read_statement(elaborator, tree), elaborator, tree)
                implied = consequences(elaborator, tree)
            self._assumed += (parsed,)
            self.assumptions += (parsed.value,)
            self._add_hypotheses(parsed.value, *implied, *parsed.conditions)

    def _add_hypotheses(self, *statements: Statement) -> None:
        exact = (statement for statement in statements if not isinstance(statement, Proviso))
        self.hypotheses = tuple(dict.fromkeys((*self.hypotheses, *exact)))


def _parsed(value: Any, elaborator: Elaborator, tree: Tree) -> Parsed:
    shown = elaborator.shown(tree)
    return Parsed(
        value,
        tuple(elaborator.conditions.of_statement),
        tuple(dict.fromkeys(elaborator.sure_of)),
        write_text(shown),
        write_latex(shown),
        tuple(elaborator.met.items()),
        tuple(_definitions(elaborator)),
    )


def _definitions(elaborator: Elaborator) -> Iterator[str]:
    for word in (word for word, kind in elaborator.met.items() if kind == "let"):
        definition = elaborator.names.definitions[word]
        parameters = map(name, definition.parameters)
        head = call(word, *parameters) if definition.parameters else name(word)
        yield write_latex(chain(head, "=", elaborator.shown(definition.body)))


@dataclass(frozen=True)
class _InContext:
    conditions: tuple[Statement, ...]
    hypotheses: tuple[Statement, ...]
    assumptions: tuple[Statement, ...]
    law: Law
    sure_of: tuple[Vector, ...]
    reading: Reading


@dataclass(frozen=True)
class Claim(_InContext):
    """Where `presumed` fails, an assumption may have no value, so a witness must meet it too."""

    statement: Statement
    presumed: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Expression(_InContext):
    value: Any


def _in_context(reader: Reader, parsed: Parsed) -> tuple[Any, ...]:
    context = reader.hypotheses, reader.assumptions, reader.law
    return parsed.conditions, *context, parsed.sure_of, reader.reading(parsed), parsed.value


def claim_of(reader: Reader, statement: Parsed) -> Claim:
    return replace(Claim(*_in_context(reader, statement)), presumed=reader.presumed)


def read_claim(claim: str, assume: str = "", model: str = "normal", chain: str = "") -> Claim:
    """A step takes its defaults from the whole `chain` to which it belongs."""
    return Reader(assume, model, (claim, chain)).claim(claim)


def read_expression(text: str, assume: str = "", model: str = "normal") -> Expression:
    reader = Reader(assume, model, (text,))
    return Expression(*_in_context(reader, reader.expression(text)))
