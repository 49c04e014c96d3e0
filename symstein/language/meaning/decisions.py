"""`admissible` and `minimax`, beyond a normal vector under squared error."""

from sympy import Dummy

from symstein.algebra import statements as st
from symstein.algebra.binding import replace, substitute
from symstein.algebra.extended import Admissible, compare
from symstein.algebra.named_facts import Fact
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import Coordinate, Inner, free, has_coordinate
from symstein.algebra.vectors import Vector, total
from symstein.errors import Stuck
from symstein.language.meaning.conditioning import read_family, under_its_law
from symstein.language.meaning.conditions import Conditions, everywhere, evident
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.values import formula_of
from symstein.language.resolution.terms import Term
from symstein.models.averages import depends
from symstein.models.decisions import ESTIMATE, ESTIMATES, FAMILIES, Procedure, SquaredError
from symstein.models.families import Gamma, Normal
from symstein.models.totals import law_of_total


def _procedure(reader: Elaborator, term: Term) -> Procedure:
    risk, typed = term.args
    families = [part for part in risk.args[1:] if part.op == "family"]
    if not families:
        raise Stuck("this loss names neither the estimate nor the data")
    observed = families[-1]
    with reader.context(bound=dict(reader.bound), conditions=Conditions()):
        data, law = read_family(reader, observed, ())
        estimate, needed = reader.inside(typed, {})
        probe = Vector(ESTIMATES) if typed.is_vector else ESTIMATE
        loss = formula_of(reader.inside(risk.args[0], {}, replaced={typed: probe})[0])
    reader.conditions.add(*(under_its_law(c, data, law, is_exact=False) for c in needed))
    rule, is_pooled = formula_of(estimate), isinstance(data, Coordinate) and not typed.is_vector
    if is_pooled:
        if isinstance(law, Normal) and any(map(has_coordinate, law.parameters)):
            raise Stuck("the total of unlike normal coordinates is not sufficient")
        law = law_of_total(law)
        pooled = Dummy("T", **law.kind)
        rule = replace(rule, {total(data): pooled})
        if depends(st.All(rule, loss), data):
            raise Stuck(f"`{term.text}` is decided for a rule in the total of the coordinates")
        data = pooled
    if type(law) not in FAMILIES or isinstance(data, Coordinate) != typed.is_vector:
        raise Stuck(f"`{term.text}` is not decided for {law.title} and this rule")
    named = {v for v in free(law.parameters[FAMILIES[type(law)]]) if not isinstance(v, Inner)}
    found = {v for v in named if depends(loss, v) and not depends(rule, v)}
    found = {v for v in found if isinstance(v, Coordinate) == typed.is_vector and not is_integer(v)}
    priors = (part for part in risk.args if part.op == "given" and part.variable in observed.free)
    if len(found) != 1 or any(reader.scalar(part.args[0]) not in found for part in priors):
        raise Stuck("it is not plain which parameter is the unknown one")
    procedure = Procedure.of(rule, loss, data, found.pop(), law)
    _check_unrestricted(reader, procedure, term.text)
    if is_pooled:
        _squared_error(reader, procedure)
        reader.cited |= {Fact.SUFFICIENT_TOTAL.title}
    return procedure


def _squared_error(reader: Elaborator, procedure: Procedure) -> SquaredError:
    """At a witness too, its conditions must hold for every value of a scalar parameter."""
    loss, v = SquaredError.of(procedure), procedure.parameter
    for condition in map(evident, loss.conditions):
        if not procedure.is_vector:
            t = Dummy(v.name)
            extent = st.all_of(*procedure.ranges())
            condition = everywhere(substitute(condition, {v: t}), t, substitute(extent, {v: t}))
        reader.conditions.add(st.Proviso(condition))
    return loss


def _check_unrestricted(reader: Elaborator, procedure: Procedure, word: str) -> None:
    v, law = procedure.parameter, procedure.family
    ranges = {*procedure.ranges(), *law.ranges()}
    if isinstance(law, Gamma):
        ranges |= {st.gt(1 / law.scale, 0), st.gt(law.scale / 2, 0)}
    ranges |= {st.le(each.args[1], each.args[2]) for each in ranges}
    assumed = (h for h in st.conjuncts(st.All(*reader.hypotheses)) if depends(h, v))
    if not {h for h in assumed if evident(h) != st.TRUE} <= ranges:
        raise Stuck(f"`{word}` speaks of every value of the parameter: assume nothing about it")


def of_procedure(reader: Elaborator, term: Term) -> Statement:
    procedure = _procedure(reader, term)
    if term.text == "admissible":
        return Admissible(procedure)
    value = _squared_error(reader, procedure).minimax_risk()
    reader.cited |= {Fact.EQUALIZER.title}
    return compare(reader.scalar(term.args[0]), "<=", value)


def of_bayes_rule(reader: Elaborator, term: Term) -> Statement:
    """Its argument is a mean of 1, which asks only that the laws are laws."""
    reader.value(term.args[0])
    reader.cited |= {Fact.PROPER_BAYES.title}
    return st.TRUE
