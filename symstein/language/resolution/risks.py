"""Risks, under squared error or a declared loss, and the statements that compare them."""

from dataclasses import replace

from symstein.errors import Stuck
from symstein.language.resolution.means import (
    average_over_data,
    declared_draw,
    declared_draws,
    estimator,
    law_in_force,
    mean_of,
    of_the_setting,
)
from symstein.language.resolution.resolver import Resolver, is_zero
from symstein.language.resolution.scope import Scope, Typed
from symstein.language.resolution.targets import check_the_mean_is_meant, common_mean
from symstein.language.resolution.terms import Term
from symstein.language.syntax.tree import Refusal, Tree, call, name, number, wrap
from symstein.language.syntax.vocabulary import Definition, Names


def _loss(names: Names, tree: Tree) -> Definition | None:
    """None for the squared distance to theta."""
    if names.loss:
        return names.loss
    normal = [variable for variable in names.variables.values() if variable.family == "normal"]
    if not names.has_target:
        message = "it is not plain which mean is estimated here: declare loss(d) = ..."
        raise Refusal(message, tree.position)
    if names.observation:
        mean = names.observation.parameters[0]
        check_the_mean_is_meant(names, names.letter("x"), mean, tree.args[0])
    if names.observation or not normal or normal[0].is_vector:
        return None
    word = next(word for word, variable in names.variables.items() if variable is normal[0])
    check_the_mean_is_meant(names, word, normal[0].parameters[0], tree.args[0])
    # A scalar whose mean is a plain number.
    return _squared_error(normal[0].parameters[0], normal[0].source)


def _squared_error(target: Tree, source: str) -> Definition:
    error = wrap("add", name("#d"), wrap("neg", target))
    return Definition(("#d",), wrap("pow", error, number(2)), source)


def risk(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    names = resolver.names
    is_about_x = names.observation is not None or "x" in resolver.facts.words or not names.laws
    if loss := names.loss if is_about_x else _loss(names, tree):
        return _expected_loss(resolver, tree, scope, loss)
    _loss(names, tree)
    if mean := common_mean(names, tree.args[0]):
        rule = resolver.value(tree.args[0], replace(scope, argument=None, draws=None))
        if not (rule.is_vector or is_zero(rule)) and names.observation:
            return _expected_loss(
                resolver, tree, scope, _squared_error(mean, names.observation.source)
            )
    model, needs = law_in_force(resolver, tree, scope), of_the_setting(resolver, scope, "theta")
    inside = replace(scope, argument=None, is_differentiated=False, law=model, draws=None)
    rule = estimator(resolver, tree.args[0], inside)
    draws = declared_draws(resolver, [rule], tree, scope)
    binds = [*average_over_data(resolver, rule, scope), *(draw.variable for draw in draws)]
    return resolver.term("risk", tree, scope, rule, model, *draws, binds=binds, needs=needs)


def _expected_loss(resolver: Resolver, tree: Tree, scope: Scope, loss: Definition) -> Term:
    rules: list[Term] = []

    def incurred(inside: Scope) -> Term:
        rules.append(resolver.value(tree.args[0], replace(inside, draws=None)))
        typed, estimate = Typed(loss.body, loss.source), {loss.parameters[0]: rules[0]}
        return resolver.elsewhere(typed, inside, Resolver.scalar, estimate)

    mean = mean_of(resolver, tree, scope, incurred)
    if mean.indices:
        raise Refusal("a loss is a number: sum it over the coordinates", tree.position)
    term = resolver.term("expected loss", tree, scope, mean, rules[0])
    term.free = mean.free
    return term


def risk_statement(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """minimax, dominates or admissible."""
    model = law_in_force(resolver, tree, scope, len(tree.args))
    rules = list(tree.args)
    risks = [risk(resolver, call("risk", rule, position=tree.position), scope) for rule in rules]
    is_of_a_sample = resolver.names.observation and not resolver.names.loss
    if is_of_a_sample and tree.text != "dominates" and risks[0].op != "risk":
        raise Stuck(f"`{tree.text}` is not decided for a sample: declare the law of its mean")
    mean = risks[0] if risks[0].op == "risk" else risks[0].args[0]
    uses_all = len(resolver.names.variables) == 1 and any(
        not draw.variable.binder for draw in mean.args[2:]
    )
    if tree.text == "minimax" or (tree.text == "admissible" and not uses_all):
        _check_nothing_else_informs(resolver, tree, scope)
    if all(each.op == "risk" and len(each.args) == 2 for each in risks):
        term = resolver.term(tree.text, tree, scope, *(each.args[0] for each in risks), model)
        term.free = frozenset().union(*(each.free for each in risks))
        return term
    if tree.text == "minimax":
        observation = name(resolver.names.letter("x"), tree.position)
        risks.append(risk(resolver, call("risk", observation, position=tree.position), scope))
    return resolver.term("compare risks", tree, scope, *risks, model, text=tree.text)


def _check_nothing_else_informs(resolver: Resolver, tree: Tree, scope: Scope) -> None:
    """These two speak of every estimator, and so of all that could be observed."""
    for word in resolver.names.variables:
        law = declared_draw(resolver, resolver.free_name(word), tree, scope)
        tied = resolver.facts.linked(law.free)
        if tree.text == "admissible" or any(which.role == "theta" for which in tied):
            raise Stuck(f"an estimator could use {word} too, so `{tree.text}` is not about x alone")
