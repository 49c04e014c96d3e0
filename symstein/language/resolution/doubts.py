"""A free name in a claim is a real number only if nothing suggests that it is something else.

Each rule here names what else an undeclared name could be. Declaring it `real` settles it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from symstein.errors import InputError, Stuck
from symstein.language.resolution.families import COUNTS
from symstein.language.resolution.means import is_mixture
from symstein.language.resolution.resolver import is_zero
from symstein.language.resolution.terms import SCALAR, Name, Sort, Term
from symstein.language.syntax.tree import Tree
from symstein.language.syntax.vocabulary import INDICES, LOSSES, ROLES, Names, is_letter

_RANDOM_LETTERS = "STVWYZ"
_MEANS = ("E", "conditional mean")
_DIMENSION_LETTERS = ("d", "n")


@dataclass(frozen=True)
class _Uses:
    claim: Term
    assumptions: Sequence[Term]
    names: Names

    def everywhere(self) -> Iterator[Term]:
        return (term for whole in (self.claim, *self.assumptions) for term in whole.walk())

    @cached_property
    def means(self) -> list[Term]:
        return [term for term in self.claim.walk() if term.op in _MEANS or term.averages_data]

    def is_in_a_mean(self, name: Name, of_data: bool = False) -> bool:
        means = (mean for mean in self.means if mean.averages_data or not of_data)
        return any(name in arg.free for mean in means for arg in mean.args)

    def is_assumed_of(self, name: Name) -> bool:
        return any(name in assumption.free for assumption in self.assumptions)

    def is_named(self, role: str) -> bool:
        return any(t.op == "name" and t.variable.role == role for t in self.everywhere())

    @cached_property
    def has_matrices(self) -> bool:
        return any(whole.has_matrices for whole in (self.claim, *self.assumptions))

    @cached_property
    def is_an_algebra_of_capitals(self) -> bool:
        """Whether the problem relates two capitals, and would make sense if they were matrices."""
        capitals = {name for name in self.claim.free if name.word[0].isupper()}
        chains = [term for term in self.everywhere() if term.op == "chain" and term.free & capitals]
        sides = (side for chain in chains for side in chain.args)
        are_alike = all(is_zero(side) or _is_of_capitals(side) for side in sides)
        return len(capitals) > 1 and are_alike and not capitals & self._in_scalar_places()

    def _in_scalar_places(self) -> set[Name]:
        parts = (t for t in self.everywhere() if t.op in ("call", "over") or t in self.means)
        return {name for part in parts for name in part.free}

    def is_given_by_a_matrix(self, name: Name) -> bool:
        """As q is by rank(P) = q."""
        equations = (a for a in self.assumptions if a.op == "chain" and "=" in a.text.split())
        return any(a.has_matrices and any(s.is_name(name) for s in a.args) for a in equations)

    def is_only_a_factor_of_vectors(self, name: Name) -> bool:
        """Apart from its norm, and assumptions that a matrix could meet as well."""
        products = (term for term in self.everywhere() if term.op == "mul" and term.is_vector)
        factors = (factor for product in products for factor in product.args)
        acting = {id(t) for factor in filter(_is_of_capitals, factors) for t in factor.walk()}
        chains = (c for whole in self.assumptions for c in whole.conjuncts() if c.op == "chain")
        alike = (
            chain
            for chain in chains
            if chain.text == "=" or all(is_zero(s) or _is_of_capitals(s) for s in chain.args)
        )
        norms = (t for t in self.everywhere() if t.text == "abs" and t.op == "call")
        idle = {id(term) for chain in alike for term in chain.walk()}
        idle |= {id(norm.args[0].bare) for norm in norms}
        uses = {id(term) for term in self.everywhere() if term.op == "name" and term.name == name}
        return bool(uses & acting) and uses <= acting | idle


def _is_of_capitals(term: Term) -> bool:
    """Whether it would be a matrix, if the capitals in it were."""
    if term.op == "name":
        return term.variable.sort is Sort.REAL and term.variable.word[0].isupper()
    if term.op in ("group", "neg", "pow"):
        return _is_of_capitals(term.args[0])
    if term.op == "mul":
        divisors = (arg.args[0] for arg in term.args if arg.op == "over")
        return any(map(_is_of_capitals, term.args)) and not any(map(_is_of_capitals, divisors))
    return term.op == "add" and all(map(_is_of_capitals, term.args))


def _base(factor: Term) -> Term:
    return _base(factor.bare.args[0]) if factor.bare.op == "pow" else factor.bare


def check_names(claim: Term, assumptions: Sequence[Term], names: Names) -> None:
    uses, seen = _Uses(claim, assumptions, names), set()
    _check_functions(uses)
    _check_no_loss_is_ignored(uses)
    _check_what_is_given(claim)
    _check_the_default_law_is_meant(uses)
    for cases in (term for term in claim.walk() if term.op == "or"):
        _check_no_coordinate_in(cases)
    indices = {index.word for index in claim.indices}
    _check_no_index_is_restricted(uses)
    variances = (t for a in assumptions for t in a.walk() if t.name and t.name.word == "V")
    if uses.has_matrices:
        _check_beside_matrices(uses)
    for term in (*claim.walk(), *variances):
        name = term.name
        if term.op != "name" or name is None or name.binder or name in seen:
            continue
        seen.add(name)
        if name.word.islower() and uses.is_given_by_a_matrix(name):
            continue
        if name.word in indices:
            message = f"{name.word} is both a number and the index of a coordinate: rename one"
            raise InputError(message, term.source, term.position)
        if name.role in ("p", "k") and _has_the_range_of_a_real(name, uses):
            message = f"{name.word} is a positive integer, a dimension: declare `real {name.word}`"
            raise InputError(f"{message} or `integer {name.word}`", term.source, term.position)
        if name.role == "k" and _is_a_tuning_constant(name, uses):
            message = "k is a positive integer, the dimension of u: declare `real k` or `integer k`"
            raise InputError(message, term.source, term.position)
        if name.sort is Sort.REAL and name.word not in names and (other := _other(name, uses)):
            message = f"{name.word[:40]} could be {other}; if it is a number, declare"
            raise InputError(f"{message} `real {name.word[:40]}`", term.source, term.position)


def _check_no_index_is_restricted(uses: _Uses) -> None:
    """A formula in x_i is about every i, whatever else is said of that letter."""
    wholes, names = (uses.claim, *uses.assumptions), uses.names
    indexed = {index.word: whole for whole in wholes for index in whole.indices}
    restricted = {word: indexed[word] for word in indexed.keys() & names.definitions.keys()}
    for assumed in (part for whole in uses.assumptions for part in whole.conjuncts()):
        numbers = {name.word for name in assumed.free if name.sort is not Sort.INDEX}
        if not _is_the_range_of_an_index(assumed):
            restricted |= dict.fromkeys(numbers & indexed.keys(), assumed)
    for word, term in sorted(restricted.items()):
        message = (
            f"{word} is the index of every coordinate, so nothing can be assumed of it: "
            "write x_1 for one of them, or end the claim with `for all i != j`"
        )
        raise InputError(message, term.source, term.position)


def _is_the_range_of_an_index(assumed: Term) -> bool:
    """As 1 <= i <= p is, or either half of it."""
    if assumed.op != "chain" or len({*assumed.text.split()}) > 1:
        return False
    sides = [side.bare for side in assumed.args][:: 1 if assumed.text[0] == "<" else -1]
    words = [s.variable.role or "i" if s.op == "name" else s.text for s in sides]
    return assumed.text[:2] in ("<=", ">=") and words in (["1", "i"], ["i", "p"], ["1", "i", "p"])


def _check_beside_matrices(uses: _Uses) -> None:
    """There a capital is rather a matrix, and the v of A*v a vector."""
    names, assumed = uses.names, {name for term in uses.assumptions for name in term.free}
    products = [term for term in uses.everywhere() if term.op == "matmul"]
    whole = {*products} - {product.args[0] for product in products}
    last_factors = {t.args[1].bare for t in whole if t.args[0].is_transposed_or_matrix}
    laws = (term for term in uses.everywhere() if term.op in ("law", "family") and term.args)
    variances = [law.args[-1] for law in laws if not law.args[-1].is_matrix]
    for term in (term for term in uses.everywhere() if term.op == "name"):
        name, message = term.variable, ""
        if name.binder or name.word in (*names.kinds, *names.restated):
            continue
        word = name.word[:40]
        if name.role == "k" and not _counts(name, uses):
            message = "k could be whole or not: declare `real k` or `integer k`"
        elif name.sort is not Sort.REAL or any(name in variance.free for variance in variances):
            continue
        elif word[0].isupper() and word.partition("_")[0] != "I":
            if _stands_beside_a_coordinate(name, uses):
                continue
            message = f"{word} needs a declaration: `matrix {word}`, `vector`, `real` or `let`"
        elif term in last_factors:
            message = f"declare `vector {word}` or `real {word}`"
        elif word in (*_DIMENSION_LETTERS, "lam") and name not in assumed:
            message = f"{word} could be a dimension or the noncentrality: declare `real {word}`"
            message += ", or say what it is"
        if message:
            raise InputError(message, term.source, term.position)


def _stands_beside_a_coordinate(name: Name, uses: _Uses) -> bool:
    """What is added to D_i, or bounds it, is a number."""
    places = (term.args for term in uses.everywhere() if term.op in ("add", "chain"))
    return any(
        any(part.bare.op == "coordinate" for part in parts)
        and any(part.is_name(name) for part in parts)
        for parts in places
    )


def _counts(name: Name, uses: _Uses) -> bool:
    """Whether it is a number of degrees of freedom, or is given by an equation, as a rank is."""
    places = (t for t in uses.everywhere() if t.op == "draw" or (t.op, t.text) == ("chain", "="))
    is_placed = any(name in t.free for t in places if t.op == "draw" or t in uses.assumptions)
    return is_placed or uses.is_named("u") or uses.names.is_in_a_law(name.word)


def check_independence(assumed: Term, names: Names) -> None:
    """To give the mean of a formula in two variables a value is to speak of their dependence."""
    if any(term.op == "oo" for term in assumed.walk()):
        return
    for mean in (term for term in assumed.walk() if term.op == "E" and names.laws):
        drawn = (name for name in mean.args[0].free if name.is_random and not name.binder)
        if len(set(drawn)) > 1:
            message = (
                "declared variables are independent, which settles this mean: to name it write "
                "`let`, and for a correlation write Y as a formula in X and another variable"
            )
            raise InputError(message, mean.source, mean.position)


def check_no_single_coordinate(assumed: Term) -> None:
    for term in assumed.walk():
        if term.op == "coordinate" and term.variable.word.isdigit():
            message = (
                "an assumption is about every coordinate, as theta_i > 0 is; if this is another "
                "vector, declare it with `vector`"
            )
            raise InputError(message, term.source, term.position)


def _check_no_coordinate_in(cases: Term) -> None:
    """Each case would be about every coordinate, where its writer speaks of one."""
    if sum(bool(case.indices) for case in cases.args) > 1:
        raise Stuck("cases about one coordinate have no dimension-free form")


def _check_no_loss_is_ignored(uses: _Uses) -> None:
    """Beside a risk, an equation that defines L, and is put to no use, was meant for its loss."""
    risks = [mean for mean in uses.means if mean.op != "E"]
    used = {term.text for term in uses.everywhere() if term.op == "group"}
    for word, definition in uses.names.definitions.items():
        is_idle = definition.is_assumed and word not in used and not uses.names.loss
        if risks and is_idle and word.partition("_")[0] in LOSSES:
            message = f"{word} could be the loss of this risk: then write loss(d) = ..."
            raise InputError(message, risks[0].source, risks[0].position)


def _check_the_default_law_is_meant(uses: _Uses) -> None:
    """Where x has no law of its own, a Sigma or a mu is rather a part of the one that is meant."""
    means = [mean for mean in uses.means if mean.averages_data]
    if not means or uses.names.observation or uses.names.hierarchy:
        return
    sorts = {name.word: name.sort for name in uses.claim.free}
    is_plain = all(mean.op == "E" for mean in means) and "theta" not in uses.names.spelling.named
    if uses.names.is_matrix("Sigma") and "Sigma" in sorts:
        message = "Sigma could be the covariance: declare x ~ N(theta, Sigma), or x ~ N(theta, I)"
    elif sorts.get("mu") is Sort.VECTOR and is_plain:
        message = "mu could be the mean of x: declare x ~ N(mu, I), or x ~ N(theta, I)"
    else:
        return
    raise InputError(message, means[0].source, means[0].position)


def _check_what_is_given(claim: Term) -> None:
    """E_theta[...] is given theta, and then leaves no X. Beside an X it is rather over theta.
    And E[...] leaves no theta, so beside one it is rather given theta."""
    outside = _outside_means(claim)
    for mean in (term for term in claim.walk() if term.op == "conditional mean"):
        given = [part for part in mean.args[1:] if part.op == "given"]
        laws = [part for part in mean.args[1:] if part.op == "family"]
        priors = {law.variable for law in laws} & {name for law in laws for name in law.free}
        if not given and priors & outside and not outside & {law.variable for law in laws} - priors:
            word = min(name.word for name in priors & outside)
            message = f"this mean is over {word} too: to hold it fixed write E[... | {word}]"
            raise InputError(message, mean.source, mean.position)
        if given and given[0].args[0].position == mean.position:
            drawn = {part.variable for part in mean.args[1:] if part.op == "family"}
            if (drawn - {given[0].variable}) & mean.args[0].free & claim.free:
                word = given[0].variable.word
                message = (
                    f"this could be a mean over {word}, or given it: write what is given after |"
                )
                raise InputError(message, mean.source, mean.position)


def _outside_means(term: Term) -> set[Name]:
    if term.op in (*_MEANS, "marginal") or term.averages_data:
        return set()
    return {term.variable} if term.op == "name" else set().union(*map(_outside_means, term.args))


def _check_functions(uses: _Uses) -> None:
    """Some functions of the language have another usual meaning."""
    assumed = {name for assumption in uses.assumptions for name in assumption.free}
    calls = {term.text for term in uses.claim.walk() if term.op == "call"}
    rules = (term for mean in uses.means if mean.op != "E" for term in mean.args[0].walk())
    in_rules = {id(term) for term in rules}
    for term in uses.claim.walk():
        message, name = "", term.name
        if term.op == "Q" and uses.names.is_scalar:
            message = "Q could be the normal tail: write 1 - Phi(...), or define it"
        elif (term.op, term.text) == ("call", "phi") and id(term) in in_rules:
            if _base(term.args[0]).text == "norm" and _base(term.args[0]) is not term.args[0].bare:
                message = "phi is the normal density: for an unknown one declare `function phi`"
        elif term.op == "apply" and name and name.word == "psi" and name not in assumed:
            if "psi" not in uses.names and calls & {"log", "gamma"} and not term.has_data:
                message = "psi could be digamma: write that, or declare `function psi`"
        elif (term.op, term.text) == ("draw", "chi2") and len(term.args) == 2:
            if [other.word for other in term.args[1].free] == [
                "alpha"
            ] and "alpha" not in uses.names:
                message = (
                    "this could be a quantile; if alpha is the noncentrality, declare it `real`"
                )
        if message:
            raise InputError(message, term.source, term.position)


def _has_the_range_of_a_real(name: Name, uses: _Uses) -> bool:
    """Nobody writes 0 <= p <= 1 of a dimension; nor k > 0, where it is the dimension of nothing."""
    if name.word != name.role or name.word in uses.names.restated:
        return False
    draws = (term for term in uses.everywhere() if term.op == "draw" and term.text != "normal")
    laws = (tree for law in uses.names.laws for tree in law.walk() if tree.text == "chi2")
    is_a_dimension = (
        uses.is_named("u")
        if name.role == "k"
        else any(t.shape != SCALAR for t in uses.everywhere())
    )
    if is_a_dimension or any(name in draw.free for draw in draws):
        return False
    if any(tree.text == name.word for law in laws for tree in law.walk()):
        return False
    chains = (term for whole in uses.assumptions for term in whole.walk() if term.op == "chain")
    pairs = [pair for chain in chains for pair in pairwise(chain.args)]
    bounds = [b for pair in pairs for a, b in (pair, pair[::-1]) if a.is_name(name)]
    if name.role == "k" and uses.names.laws and not any(b.op == "number" for b in bounds):
        # On a page with its own setting, a range is all that is meant.
        return any(name in side.free for pair in pairs for side in pair)
    return any(is_zero(b) or b.op == "neg" for b in bounds)


def _is_a_tuning_constant(name: Name, uses: _Uses) -> bool:
    """Whether k is a factor or a term in an estimator or an event, where there is no residual."""
    if uses.names.is_in_a_law(name.word) or uses.is_named("u") or name.word in uses.names.restated:
        return False
    rules = [mean.args[0] for mean in uses.means if mean.op != "E"]
    events = [
        t
        for mean in uses.means
        for t in mean.walk()
        if t.op == "chain" and _is_of_named_variables(t)
    ]
    return any(_is_outside_exponents(name, term) for term in (*rules, *events))


def _is_of_named_variables(event: Term) -> bool:
    return event.has_data or any(name.is_random and not name.binder for name in event.free)


def _is_in(word: str, tree: Tree) -> bool:
    return any((part.op, part.text) == ("name", word) for part in tree.walk())


def _is_outside_exponents(name: Name, term: Term) -> bool:
    parts = term.args[:1] if term.op == "pow" else term.args
    return term.is_name(name) or any(_is_outside_exponents(name, part) for part in parts)


def _other(name: Name, uses: _Uses) -> str:
    """What else the name could be, and what to write for that."""
    rules = _IN_ANY_PLACE if uses.names.is_in_a_law(name.word) else _IN_ANY_PLACE + _OUTSIDE_LAWS
    return next(filter(None, (rule(name, uses) for rule in rules)), "")


def _a_mixing_variance(name: Name, uses: _Uses) -> str:
    if name.word == "V" and any(t.op == "law" and is_mixture(t) for t in uses.everywhere()):
        return "the model's variance, which it is only inside E[ ]"
    return ""


def _something_bold(name: Name, uses: _Uses) -> str:
    if (word := name.word) in uses.names.spelling.bold:
        return f"a matrix or a vector, being bold: then declare `matrix {word}` or `vector {word}`"
    return ""


def _the_noncentrality(name: Name, uses: _Uses) -> str:
    if name.word != "lam":
        return ""
    names = uses.names
    has_risk = any(mean.averages_data for mean in uses.means)
    has_risk |= names.letter("x") in names.hierarchy and any(
        law.family == "Poisson" for law in names.hierarchy.values()
    )
    is_of_x = any(_is_in(name.word, law) for law in names.laws if names.role(law.args[0].text))
    if has_risk and not (is_of_x or uses.is_in_a_mean(name, of_data=True)):
        related = (a.free for a in uses.assumptions if name in a.free)
        if all(other.role != "theta" for free in related for other in free):
            return f"the noncentrality: then write `let lam = |{names.letter('theta')}|^2`"
    return ""


def _a_matrix(name: Name, uses: _Uses) -> str:
    word, head = name.word, name.word.partition("_")[0]
    matrix = f"a matrix: then declare `matrix {word}`"
    if word[0].isupper() and uses.is_an_algebra_of_capitals:
        return matrix
    if head == "I":
        return "the identity matrix"
    if head == "Sigma" or (word[0].isupper() and uses.is_only_a_factor_of_vectors(name)):
        return matrix
    return ""


def _its_capital(name: Name, uses: _Uses) -> str:
    return f"the variable {name.word.upper()}" if _could_be_its_capital(name, uses) else ""


def _a_part_of_the_setting(name: Name, uses: _Uses) -> str:
    word, names = name.word, uses.names
    has_vector = names.observation is not None and not names.is_scalar
    if word in ROLES and word not in ("k", "u") and has_vector:
        return f"a slip for {names.letter(word)}"
    if word == names.letter("sigma") + "2" or names.role(word.rstrip("0123456789")) == "x":
        return "a power or a coordinate, which is written with ^ or _"
    return ""


def _a_part_of_a_vector(name: Name, uses: _Uses) -> str:
    head, _, subscript = name.word.partition("_")
    if subscript in INDICES or (subscript == "bar" and not uses.is_assumed_of(name)):
        x = uses.names.letter("x")
        return f"a part of a vector: then declare `vector {head}`, or `let {head} = {x}`"
    return ""


def _a_quantile(name: Name, uses: _Uses) -> str:
    is_given = any(name in a.free and a.text == "=" for a in uses.assumptions)
    if name.word.partition("_")[2] == "alpha" and not is_given:
        return f"a quantile: then assume its equation, as in `Phi({name.word}) = 1 - alpha`"
    return ""


def _the_chance_of_failure(name: Name, uses: _Uses) -> str:
    laws = uses.names.hierarchy.values()
    chances = {law.parameters[-1].text for law in laws if law.family in COUNTS[1:]}
    is_related = any({"p", "q"} <= {n.word for n in a.free} for a in uses.assumptions)
    if name.word == "q" and "p" in chances and not is_related:
        return "1 - p: then assume `q = 1 - p`"
    return ""


def _a_usual_symbol(name: Name, uses: _Uses) -> str:
    """Nothing would be assumed of one."""
    if uses.is_assumed_of(name):
        return ""
    word, (head, _, subscript) = name.word, name.word.partition("_")
    powers = (term for term in uses.claim.walk() if term.op == "pow")
    if word == "T" and any(term.args[1].is_name(name) for term in powers):
        return "a transpose: then declare what it transposes a `matrix` or a `vector`"
    if word in ("e", "Pi"):
        return f"the constant {'exp(1)' if word == 'e' else 'pi'}"
    if head == "e" and subscript.isdigit():
        return "a vector of the basis, whose part is played by a coordinate, as in x_1"
    functions = {term.text for term in uses.claim.walk() if term.op == "call"}
    if word == "gamma" and functions & {"gamma", "digamma", "log"}:
        return "Euler's constant, which is -digamma(1)"
    return ""


def _a_misspelling(name: Name, uses: _Uses) -> str:
    if is_letter(name.word) or uses.is_assumed_of(name):
        return ""
    return "a misspelling, or an abbreviation that needs a `let`"


def _a_random_variable(name: Name, uses: _Uses) -> str:
    names, head = uses.names, name.word.partition("_")[0]
    observed = [names.letter("x")] * (names.observation is not None)
    drawn = (*names.variables, *names.hierarchy, *observed)
    is_like_one_drawn = any(other.startswith(f"{head}_") for other in drawn)
    if (head in _RANDOM_LETTERS or is_like_one_drawn) and uses.is_in_a_mean(name):
        return f"a random variable: then give its law, as in `{name.word} ~ chi2(n)`"
    return ""


def _the_dimension(name: Name, uses: _Uses) -> str:
    word, names = name.word, uses.names
    has_dimension = any(n.role == "p" for n in uses.claim.free) and not uses.is_named("p")
    is_like_one = word in _DIMENSION_LETTERS or (bool(names.laws) and word in ("N", "m", "q"))
    if is_like_one and has_dimension and names.letter("p") == "p" and not names.is_scalar:
        degrees = (t for t in uses.everywhere() if t.op == "draw" and t.text != "normal")
        if not any(word == "n" or name in draw.free for draw in degrees):
            return f"the dimension, which is p unless you declare `{names.letter('x')} in R^{word}`"
    return ""


def _a_defined_quantity(name: Name, uses: _Uses) -> str:
    if not uses.is_assumed_of(name) and _is_only_in_the_answer(name, uses):
        return "a quantity that the page defines: then give it with `let`"
    return ""


# The first rule that applies gives the advice. A parameter of a law is spared the second list.
_IN_ANY_PLACE = [_a_mixing_variance, _something_bold, _the_noncentrality]
_OUTSIDE_LAWS = [
    _a_matrix,
    _its_capital,
    _a_part_of_the_setting,
    _a_part_of_a_vector,
    _a_quantile,
    _the_chance_of_failure,
    _a_usual_symbol,
    _a_misspelling,
    _a_random_variable,
    _the_dimension,
    _a_defined_quantity,
]


def _is_only_in_the_answer(name: Name, uses: _Uses) -> bool:
    """No mean equals a formula in a name of which it knows nothing, so nobody means that."""
    claim = uses.claim
    if (claim.op, claim.text) != ("chain", "=") or any(name in mean.free for mean in uses.means):
        return False
    uses_of_it = [term for term in claim.walk() if term.op == "name" and term.name == name]
    others = [side for side in claim.args if name not in side.free]
    has_mean = any(term in uses.means for side in others for term in side.walk())
    return has_mean and len(uses_of_it) == 1


def _could_be_its_capital(name: Name, uses: _Uses) -> bool:
    """y is a value of Y only beside it, as in P(Y <= y), or where Y is averaged over."""
    capital, names = name.word.upper(), uses.names
    if capital == name.word or not (
        capital in (*names.variables, *names.hierarchy) or names.role(capital) == "x"
    ):
        return False

    def names_it(term: Term) -> bool:
        return any(other.word == capital for other in term.free)

    bodies = [mean.args[0] for mean in uses.means if name in mean.args[0].free]
    if bodies and any(map(names_it, bodies)):
        return False
    return bool(bodies) or names_it(uses.claim)
