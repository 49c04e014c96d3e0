"""Signs that a claim is not meant in the setting that was read. None lets it be refuted."""

import re
from collections.abc import Iterator, Sequence

from symstein.documents.claims.priors import is_linear, names_in_each_mean, names_outside_means
from symstein.documents.claims.relations import PageClaim
from symstein.documents.page.atoms import label, stems, walk
from symstein.documents.page.vocabulary import RISKS
from symstein.documents.setting import Condition, Doubt, PageDefinition, PageLaw, Proviso
from symstein.documents.translation.context import OBSERVATION
from symstein.documents.translation.translator import needs_of

_A_NORM = re.compile(r"\|\^|(?:norm|dot)\(")


def doubts_of_the_setting(
    claim: PageClaim, words: set[str], conditions: Sequence[Condition], laws: list[PageLaw]
) -> Iterator[str]:
    own = set().union(*(law.names | stems(law.dimension) for law in laws))
    if not any(law.dimension for law in laws):
        own |= stems(claim.setting.dimension)
    for law in (law for law in laws if law.is_vector):
        former = (stems(old.dimension) for old in claim.setting.laws if old.word == law.word)
        for word in sorted(set().union(*former) & claim.needs.words - own):
            yield f"{word} was the dimension of {law.word} under another law"
    sizes = {c.subject for c in conditions if c.sides == {"="} and label(c.atoms[2:]) == "1"}
    if claim.needs.has_a_square and any(
        x.is_vector and label(x.dimension) not in sizes for x in laws
    ):
        yield "it has the square of a vector"
    bounded = set() if claim.is_equation else {condition.subject for condition in conditions}
    for word in sorted(claim.one_sided - bounded):
        yield f"{word} is on one side only, and may be a particular function"
    if not (claim.is_equation or claim.needs.has_operator):
        fixed = bounded.union(*(law.names for law in claim.setting.laws))
        kinds = {word: getattr(m, "kind", "") for word, m in claim.needs.meanings.items()}
        is_on_data = any(isinstance(m, PageLaw) for m in claim.needs.meanings.values())
        for word in (w for w, kind in kinds.items() if kind == "real" and w not in fixed):
            yield from [f"it may be a condition on {word}"] * (not is_on_data)
    loss = claim.setting.loss()
    if claim.needs.has_risk and loss and "MSE" not in claim.typed:
        is_scaled = any(atom.text in ("/", "frac", "w") for atom in walk(loss.body))
        if is_scaled and loss not in claim.needs.meanings.values():
            yield f"its risk may be under the loss at line {loss.where.place.line}"
    for word, meaning in claim.needs.meanings.items():
        if isinstance(meaning, PageDefinition) and not {*meaning.supposed} <= {*conditions}:
            yield f"{word} is as at line {meaning.where.place.line} in a special case only"
        if isinstance(meaning, PageDefinition) and not (meaning.labels or meaning.is_generic):
            latest = claim.setting.meanings[meaning.stem][-1]
            is_typed = any(a.stem == word and not a.sub for a in walk(sum(claim.sides, ())))
            if is_typed and latest.labels and not meaning.where.reach.is_open:
                yield f"{word} may be short for {latest.word}"
    yield from _doubts_of_sides(claim, own, conditions)
    yield from (doubt.unread for doubt in doubts_in_force(claim, words, conditions, laws))


def doubts_in_force(
    claim: PageClaim, words: set[str], conditions: Sequence[Condition], laws: list[PageLaw]
) -> Iterator[Doubt]:
    """Those of the setting that bear on a name or a part that the claim uses."""
    is_over_a_prior = claim.needs.has_mean and not (
        claim.needs.has_risk or claim.needs.parameter_at
    )
    sized = max((d.order for d in claim.setting.doubts if d.part == "size"), default=0)
    parts = {
        "prior": claim.needs.has_posterior
        or (is_over_a_prior and any(map(claim.setting.priors_of, laws))),
        "data": claim.needs.has_mean,
        "conditioning": claim.needs.has_mean and not claim.needs.has_posterior,
        "zero": not (claim.is_at_zero or any(law.target for law in laws[:1]))
        and not any(label(c.atoms[1:]) == "0" and "=" in c.sides for c in conditions),
        "size": any(law.is_vector and law.order < sized for law in laws),
        "observed": claim.needs.has_posterior or not claim.needs.has_mean,
        "posterior": _is_of_a_parameter_alone(claim),
        "rows": "'" in claim.text,
        "loss": not claim.typed.isdisjoint(RISKS),
        "norm": any(map(_A_NORM.search, (claim.text, *claim.needs.lets.values()))),
    }
    fixed = names_outside_means(claim.text, claim.needs)
    loose = {n for x in laws if not claim.setting.priors_of(x) for n in x.names} - fixed
    if not claim.needs.rests_on_a_law:
        # An identity at each point does not depend on a mean that it never names.
        words = words - ({law.target for law in laws} - claim.needs.words)
    for doubt in (doubt for doubt in claim.setting.doubts if doubt.part != "optimum"):
        parts["random"] = is_over_a_prior and bool(doubt.names & loose)
        if doubt.part == "random" and isinstance(doubt, Proviso):
            parts["random"] &= not is_linear(claim.text, claim.needs)
        if doubt.holds and parts.get(
            doubt.part, not doubt.names or bool(doubt.names & (words | claim.typed))
        ):
            yield doubt


def _is_of_a_parameter_alone(claim: PageClaim) -> bool:
    """Whether its plain means have a parameter with a prior, and no data."""
    inside = set().union(*names_in_each_mean(claim.text, claim.needs))
    laws = [law for law in claim.setting.laws if law.word in inside]
    is_plain = not (claim.needs.has_posterior or OBSERVATION in inside)
    return is_plain and bool(laws) and all(law.is_prior for law in laws)


def _doubts_of_sides(
    claim: PageClaim, of_laws: set[str], conditions: Sequence[Condition]
) -> Iterator[str]:
    """What one side has and the other lacks may show that something was not read."""
    left, right = (needs_of(claim.setting, side) for side in claim.sides)
    if not (left and right):
        return
    has_data = [any(isinstance(m, PageLaw) for m in x.meanings.values()) for x in (left, right)]
    if sum(has_data) == 1 and not (claim.needs.has_operator or claim.needs.lets):
        yield "it may be an event, or an equation to be solved"
    fixed = {c.subject for c in conditions if "=" in c.sides}
    for doubt in (d for d in claim.setting.doubts if d.holds and d.part == "optimum"):
        for word in sorted(doubt.names & (left.words - right.words - fixed - of_laws)):
            if getattr(left.meanings.get(word), "kind", "") == "real" and not left.has_derivative:
                yield f"{word} may have the best value of line {doubt.where.place.line}"
    if claim.is_equation and left.has_mean and not right.has_mean:
        estimates = (w for w, m in right.meanings.items() if getattr(m, "is_random", False))
        if not left.has_posterior and any("_hat" in word for word in estimates):
            yield "an estimate may have been put in the place of a parameter"
        priors = (law.names for law in claim.setting.laws if law.is_prior)
        tied = (stems(c.atoms) for c in conditions if "=" in c.sides or not c.sides)
        bound = (getattr(meaning, "arguments", ()) for meaning in right.meanings.values())
        known = of_laws.union(left.words, *priors, *tied, *({"x", "t"} & {*b} for b in bound))
        for word, meaning in right.meanings.items():
            if word not in known and getattr(meaning, "kind", "") == "real":
                yield f"{word} is no part of the model that was read"


def doubts_of_laws(claim: PageClaim, laws: list[PageLaw], priors: list[PageLaw]) -> Iterator[str]:
    """Where the formula itself suggests a law other than the one that was read."""
    if claim.needs.has_mean and not laws and "chi2(" not in claim.text:
        is_of_a_prior = any(law.is_prior for law in priors)
        yield from ["no law has been given for its mean"] * (not is_of_a_prior)
    if claim.needs.has_posterior and any(law.family == "prior" for law in priors):
        known = (needs_of(claim.setting, side) for side in claim.sides)
        if not all(needs and needs.has_posterior for needs in known):
            yield "one side does not depend on the prior, which may be a particular one"
    norms = (atom for atom in walk(sum(claim.sides, ())) if atom.is_group("‖‖"))
    measured = set().union(*(stems(norm.inside) for norm in norms))
    for norm in (atom for atom in walk(sum(claim.sides, ())) if atom.is_group("‖‖")):
        word = label(norm.inside)
        kind = getattr(claim.needs.meanings.get(word), "kind", claim.needs.implied.get(word))
        yield from [f"{word} was taken for a number, but may be a vector"] * (kind == "real")
    for law in laws:
        if law.stem in measured and not law.is_vector:
            yield f"{law.word} has the law of a scalar, but may be a vector"
