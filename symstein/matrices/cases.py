"""Other ways to put a claim, which are tried where it cannot be proved as it stands."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations

from symstein.budget import OutOfTime, seconds_left, time_limit
from symstein.errors import Stuck
from symstein.language.syntax.tree import chain, number, wrap
from symstein.matrices import terms
from symstein.matrices.canonical import CanonicalProof
from symstein.matrices.coordinates import CoordinateProof
from symstein.matrices.proof import MatrixProof
from symstein.matrices.terms import (
    ARGUMENT,
    OF_MATRICES,
    ONES,
    SCALAR,
    UNIT,
    MatrixClaim,
    MatrixRelation,
    MatrixTerm,
    Shape,
    multiply,
)
from symstein.matrices.theorems import Cited
from symstein.matrices.writing import typed

MAX_ROTATIONS = 5
_ZERO = terms.number(0)


def proofs_of(problem: MatrixClaim) -> list[MatrixProof]:
    """One for each case."""
    try:
        return [MatrixProof(problem)]
    except Stuck:
        has_means = any(term.op == "E" for term in problem.terms())
        is_cut_short = False
        for way in _OF_MEANS if has_means else (_at_a_fixed_observation, _on_principal_axes):
            try:
                with suppress(Stuck), time_limit(0.8 * seconds_left()):
                    return way(problem)
            except OutOfTime:
                is_cut_short = True
        if is_cut_short:
            raise OutOfTime from None
        raise


def _through_the_plain_rule(problem: MatrixClaim) -> list[MatrixProof]:
    """A rule with positive parts may be no worse than the rule without them."""
    relation, *others = problem.claim
    rule = relation.left.args[-1] if relation.left.op == "E" else _ZERO
    plain = terms.far_out(relation.left)
    if others or "<" not in relation.operator or plain in (relation.left, relation.right):
        raise Stuck("there is no positive part")
    if not rule.is_vector:
        raise Stuck("there is no rule")
    links = MatrixRelation(relation.left, "<=", plain), replace(relation, left=plain)
    return [proof for link in links for proof in proofs_of(replace(problem, claim=[link]))]


def _at_a_fixed_observation(problem: MatrixClaim) -> list[MatrixProof]:
    """What holds of every vector but 0 holds of x, which may then stand in an inverse."""
    x, parts = problem.x, list(problem.terms())
    functions = (part for part in parts if part.op in OF_MATRICES)
    if any(part.op in ("jacobian", "field", "potential") for part in parts):
        raise Stuck("the claim has derivatives in the observation")
    if not any(x.text in part.names for part in functions):
        raise Stuck("no matrix is random")
    fixed = replace(
        _assuming(problem, MatrixRelation(x, "!=", _zero(x.shape))),
        observation=f"#{x.text}",
        shapes={**problem.shapes, f"#{x.text}": x.shape},
        kinds={**problem.kinds, x.text: "vector", f"#{x.text}": "observation"},
    )
    return proofs_of(fixed)


def _on_principal_axes(problem: MatrixClaim) -> list[MatrixProof]:
    """What no rotation changes may be proved with one symmetric matrix diagonal."""
    for turned, equations in islice(_rotations(problem), MAX_ROTATIONS):
        each = (chain(typed(a, turned), "=", typed(b, turned)) for a, b in equations)
        case = "After a rotation, {}.", wrap("and", *each)
        with suppress(Stuck):
            return [MatrixProof(turned, case, Cited.SPECTRAL)]
    raise Stuck("no choice of axes helps")


def _rotations(
    problem: MatrixClaim,
) -> Iterator[tuple[MatrixClaim, list[tuple[MatrixTerm, MatrixTerm]]]]:
    others = sum(problem.chi_squared.values(), ())
    laws = problem.centre, problem.covariance, problem.loss, *others
    parts = [*problem.terms(), *(part for law in laws for part in law.walk())]
    named = (p for p in parts if p.op in ("diag", "vec") or (p.op, p.text) == ("name", ONES))
    fixed = {part.shape[0] for part in named}
    fixed |= {part.args[0].shape[0] for part in parts if part.op == "coordinate"}
    # Vectors are ordered coordinate by coordinate.
    orders = (r for r in (*problem.claim, *problem.hypotheses) if "<" in r.operator)
    fixed |= {size for r in orders if not r.gap.is_matrix for size in r.gap.shape}
    used = {part.text for part in parts if part.op == "name" and part.is_matrix}
    words = [w for w in problem.shapes if w in used and problem.shapes[w][1] not in fixed]
    words = [w for w in words if problem.kinds[w] not in ("projection", "orthogonal")]
    symmetric = [word for word in words if problem.is_symmetric(word)]
    for other, word in permutations(symmetric, 2):
        square = problem.shapes[word]
        if MatrixRelation(_zero(square), "<", problem.named(other)) in problem.hypotheses:
            turned, root = _with_a_new(problem, "WVUR", square, "symmetric")
            turned, spectrum = _with_a_spectrum(turned, square[0])
            turned = _assuming(turned, MatrixRelation(_zero(square), "<", root))
            values = {other: multiply(root, root), word: multiply(root, spectrum, root)}
            turned = turned.with_value(other, values[other]).with_value(word, values[word])
            yield turned, [(problem.named(each), value) for each, value in values.items()]
    for word in words:
        turned, spectrum = _with_a_spectrum(problem, problem.shapes[word][1])
        if word in symmetric:
            yield turned.with_value(word, spectrum), [(problem.named(word), spectrum)]
        elif len(set(problem.shapes[word])) == 2:
            gram = multiply(terms.transpose(problem.named(word)), problem.named(word))
            yield _assuming(turned, MatrixRelation(gram, "=", spectrum)), [(gram, spectrum)]


def _with_a_spectrum(problem: MatrixClaim, size: str) -> tuple[MatrixClaim, MatrixTerm]:
    problem, values = _with_a_new(problem, "lmnr", (size, UNIT), "vector")
    return problem, MatrixTerm("diag", (values,), (size, size))


def _zero(shape: Shape) -> MatrixTerm:
    return MatrixTerm("zero", shape=shape)


def _with_a_new(
    problem: MatrixClaim, letters: str, shape: Shape, kind: str
) -> tuple[MatrixClaim, MatrixTerm]:
    words = (letter + suffix for suffix in ("", *"0123456789") for letter in letters)
    word = next(word for word in words if word not in problem.kinds)
    wider = replace(
        problem, shapes={**problem.shapes, word: shape}, kinds={**problem.kinds, word: kind}
    )
    return wider, wider.named(word)


def _with_or_without_shrinkage(problem: MatrixClaim) -> list[MatrixProof]:
    """Given 0 <= a <= bound, the dimension may be too low for a pole, but then a is 0."""
    weak = [h for h in problem.hypotheses if h.operator == "<=" and h.gap.shape == SCALAR]
    amounts = [h.right for h in weak if h.left == _ZERO and h.right.op in ("name", "apply")]
    for bound in (h for h in weak if h.left in amounts and ARGUMENT not in h.right.names):
        room, none = (
            MatrixRelation(_ZERO, "<", bound.right),
            MatrixRelation(bound.right, "<=", _ZERO),
        )
        word, top = bound.left.text, typed(bound.right, problem)
        some, zero = (("Suppose that {}.", chain(top, op, number(0))) for op in ">=")
        return [
            MatrixProof(_assuming(problem, room), some),
            MatrixProof(replace(_assuming(problem, none), vanishing=word), zero),
        ]
    raise Stuck("there are no cases")


def _assuming(problem: MatrixClaim, *relations: MatrixRelation) -> MatrixClaim:
    return replace(problem, hypotheses=[*problem.hypotheses, *relations])


def ties(problem: MatrixClaim) -> Iterator[MatrixClaim]:
    """That the sides of a strict claim are equal: always, or at an end of an assumed range."""
    ends = [
        [replace(h, operator="=")]
        for h in problem.hypotheses
        if h.operator == "<=" and h.gap.shape == SCALAR
        if h.gap.names.isdisjoint({ARGUMENT, *problem.centre.names})
    ]
    for relation in problem.claim:
        is_strict = relation.is_dominance or relation.operator == "<"
        if is_strict and relation.left.op == relation.right.op == "E":
            equality = MatrixRelation(relation.left, "=", relation.right)
            for end in ([], *reversed(ends)):
                yield replace(_assuming(problem, *end), claim=[equality])


def _in_every_direction(problem: MatrixClaim) -> list[MatrixProof]:
    """Means of vectors or matrices are equal if their forms are, which are means of scalars."""
    shapes, kinds, claim = dict(problem.shapes), dict(problem.kinds), []

    def direction(size: str, side: str) -> MatrixTerm:
        if size == UNIT:
            return terms.number(1)
        word = f"{side}_{size}"
        if word in problem.kinds:
            raise Stuck(f"{word} is taken")
        shapes[word], kinds[word] = (size, UNIT), "vector"
        return MatrixTerm("name", shape=(size, UNIT), text=word)

    for relation in problem.claim:
        if relation.operator == "=" and relation.gap.shape != SCALAR:
            left, right = map(direction, relation.gap.shape, ("left", "right"))
            relation = MatrixRelation(
                _form(relation.gap, left, right, problem.observation), "=", _ZERO
            )
        claim.append(relation)
    if claim == problem.claim:
        raise Stuck("there is no equation between vectors")
    return [MatrixProof(replace(problem, shapes=shapes, kinds=kinds, claim=claim))]


def _form(term: MatrixTerm, left: MatrixTerm, right: MatrixTerm, x: str) -> MatrixTerm:
    """left'*term*right, with the fixed factors taken inside each mean."""

    def is_fixed(part: MatrixTerm) -> bool:
        return x not in part.names and all(inside.op != "E" for inside in part.walk())

    match term.op, term.args:
        case "add", parts:
            return terms.add(*(_form(part, left, right, x) for part in parts))
        case "transpose", [inside]:
            return _form(inside, right, left, x)
        case "E", [body]:
            return terms.mean(multiply(terms.transpose(left), body, right))
        case "mul", [factor, inside] if factor.shape == SCALAR:
            return multiply(factor, _form(inside, left, right, x))
        case "mul", [inside, factor] if factor.shape == SCALAR:
            return multiply(factor, _form(inside, left, right, x))
        case "mul", [factor, inside] if is_fixed(factor) and not is_fixed(inside):
            return _form(inside, multiply(terms.transpose(factor), left), right, x)
        case "mul", [inside, factor] if is_fixed(factor) and not is_fixed(inside):
            return _form(inside, left, multiply(factor, right), x)
    return multiply(terms.transpose(left), term, right)


_OF_MEANS: tuple[Callable[[MatrixClaim], list[MatrixProof]], ...] = (
    _in_every_direction,
    _with_or_without_shrinkage,
    lambda problem: [CanonicalProof(problem)],
    lambda problem: [CoordinateProof(problem)],
    _through_the_plain_rule,
    _on_principal_axes,
)
