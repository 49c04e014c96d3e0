"""A proof with matrices as a lecturer writes it: g, its divergence, the chain, and the bounds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.symbols import free
from symstein.budget import OutOfTime, check_time, time_limit
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.language.notation.scalars import squared_norm
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, call, chain, name, number, product, wrap
from symstein.matrices.algebra import Matrix
from symstein.matrices.calculus import Calculus
from symstein.matrices.order import Inference
from symstein.matrices.proof import Justification, MatrixProof
from symstein.matrices.terms import SCALAR, MatrixTerm
from symstein.matrices.theorems import Cited
from symstein.matrices.words import flat
from symstein.matrices.writing import Writer, typed
from symstein.results import Step

WRITING_SECONDS, SIFTING_SECONDS, SHORT, LONGEST = 0.8, 0.25, 12, 400
_TURNED = {"<": ">", "<=": ">="}


def steps_of(proof: MatrixProof) -> list[Step]:
    steps = [_sentence(*proof.case)] if proof.case else []
    cited, count = set(proof.knowledge.cited), len(proof.knowledge.inferences)
    for argument in proof.arguments:
        lecture = _Lecture(proof, argument)
        with suppress(Stuck, OutOfTime), time_limit(WRITING_SECONDS):
            steps.extend(step for step in lecture.steps() if len(step.text) < LONGEST)
        steps.append(lecture.conclusion())
    # What the writing asked is no ground of the proof.
    proof.knowledge.cited = cited
    del proof.knowledge.inferences[count:]
    return steps


def _line(tree: Tree, reason: str, *cited: Cited | None) -> Step:
    cites = tuple(theorem.title for theorem in cited if theorem)
    return Step(write_text(tree), write_latex(tree), reason or "; ".join(cites), cites=cites)


def _sentence(words: str, *trees: Tree) -> Step:
    """With a formula for each {}."""
    parts, typeset = words.split("{}"), list[str]()
    for part, tree in zip(parts, trees, strict=False):
        typeset += part, write_latex(tree)
    text, typeset = words.format(*map(write_text, trees)), [*typeset, parts[-1]]
    latex = "".join(part if i % 2 else rf"\text{{{part}}}" for i, part in enumerate(typeset))
    return Step(text, latex, "", is_sentence=True, typeset=tuple(typeset))


class _Lecture:
    def __init__(self, proof: MatrixProof, argument: Justification) -> None:
        self.argument, self.symbolic = argument, proof.symbolic
        self.problem, self.writer = proof.symbolic.problem, Writer(proof.symbolic)
        self.sides = argument.relation.left, argument.relation.right
        self.left, self.right = (typed(side, self.problem) for side in self.sides)
        self._has_values = False

    def conclusion(self) -> Step:
        argument = self.argument
        reason = "algebra" if argument.body is None else "the lines above"
        reason = "the lines above" if self._has_values else reason
        if argument.theorem is not None:
            reason = "the proof without matrices"
        if argument.relation.is_dominance:
            return _line(call("dominates", self.left.args[0], self.right.args[0]), reason)
        return _line(chain(self.left, argument.relation.operator, self.right), reason)

    def steps(self) -> Iterator[Step]:
        argument, writer = self.argument, self.writer
        if argument.is_by_coordinates:
            yield _sentence("Both sides are sums over the coordinates, so take one of them.")
            yield _sentence("That is a claim about one normal variable, which has no matrices.")
            return
        if argument.blocks:
            for form, degrees in argument.blocks:
                words = "Up to its scale, {} is chi-squared with {} degrees of freedom."
                yield _sentence(words, writer.scalar(form), writer.scalar(degrees))
            yield _sentence("So this is a claim in canonical form, which has no matrices.")
            return
        yield from self._setting()
        if argument.body is not None:
            yield from self._abbreviations(argument.body)
        if argument.reason in (Cited.STEIN, Cited.INDEPENDENCE):
            yield from self._shifts()
        yield from self._convergence()
        if argument.body is None:
            yield from self._values()
        else:
            yield self._difference(argument.body)
        if argument.inference and argument.relation.operator != "=":
            yield from self._bounds(argument.inference)
        if argument.strictness:
            words, form = argument.strictness
            trees = () if form is None else (writer.scalar(form),)
            yield _sentence(f"The inequality is strict {words}{' {}' * len(trees)}.", *trees)

    def _setting(self) -> Iterator[Step]:
        """The law of the observation, where the page leaves it unsaid."""
        problem, means = self.problem, self.symbolic.means
        has_mean = any(term.op == "E" for side in self.sides for term in side.walk())
        if has_mean and not any("~" in text for text in problem.reading.assumptions):
            law = call("N", *map(self.writer.matrix, (means.centre, means.covariance)))
            yield _sentence("Here {}.", chain(name(problem.observation), "~", law))
        has_risk = any(t.op == "E" and t.args[1:] for side in self.sides for t in side.walk())
        if has_risk and not any("loss(" in text for text in problem.reading.assumptions):
            yield _sentence("The loss is squared error.")

    def _abbreviations(self, body: Expr) -> Iterator[Step]:
        writer = self.writer
        for form in list(dict.fromkeys(self.symbolic.means.forms(body)))[:1]:
            if len(write_text(tree := writer.scalar(form))) > SHORT and tree.op != "neg":
                word = writer.new_name("form", "TFN")
                writer.abbreviate(form, word)
                yield _sentence("Let {}.", chain(word, "=", tree))

    def _shifts(self) -> Iterator[Step]:
        symbolic, writer, x = self.symbolic, self.writer, self.problem.x
        rules = [side.args[1] for side in self.sides if side.op == "E" and side.args[1:]]
        for rule in (
            rule for rule in rules if rule != x and not rule.names & self.problem.chi_squared.keys()
        ):
            g, shift = writer.new_name(str(rule), "ghf"), symbolic.value(rule) - symbolic.means.x
            words, own = (
                "Let {}, so that the rule is {}.",
                call("risk", wrap("add", name(x.text), g)),
            )
            trees = zip(self.sides, (self.left, self.right), strict=True)
            self.left, self.right = (own if s.args[1:] == (rule,) else tree for s, tree in trees)
            yield _sentence(
                words, chain(g, "=", writer.matrix(shift)), wrap("add", name(x.text), g)
            )
            weight: Matrix = symbolic.value(self.problem.loss_matrix)
            size = product(wrap("transpose", g), writer.matrix(weight), g)
            size = squared_norm(g) if weight.equals(weight.identity) else size
            yield _line(chain(size, "=", writer.scalar(shift.dot(weight @ shift))), "algebra")
            weight, slopes = symbolic.means.covariance @ weight, symbolic.calculus.jacobian(shift)
            divergence = call("tr", product(writer.matrix(weight), call("jacobian", g)))
            if set(weight.normal.terms) == {()}:
                weight, divergence = weight.identity, call("div", g)
            yield _line(chain(divergence, "=", writer.scalar((weight @ slopes).trace)), "calculus")

    def _convergence(self) -> Iterator[Step]:
        ranks = self.symbolic.means.convergence.ranks.items()
        needed = [
            self.writer.statement(st.ge(rank, n)) for rank, n in ranks if n > 1 and free(rank)
        ]
        if needed:
            more = ", so Stein's identity applies" * (Cited.STEIN in self.symbolic.knowledge.cited)
            yield _sentence(f"The means are finite because {{}}{more}.", wrap("and", *needed))

    def _expansions(self) -> Iterator[tuple[MatrixTerm | None, Step]]:
        """Each mean of a quadratic, in the error of the observation, which is introduced first."""
        symbolic, writer, means = self.symbolic, self.writer, self.symbolic.means
        z = symbolic.knowledge.probe(self.problem.dimension, "error")
        noise, lines = Calculus(symbolic.algebra, min(z.vectors), {}), []
        for term in dict.fromkeys(t for side in self.sides for t in side.walk() if t.op == "E"):
            if term.shape != SCALAR or term.indices or term.names & self.problem.chi_squared.keys():
                continue
            if symbolic.calculus.degree(body := symbolic.value(term.args[0])) != 2:
                continue
            letter = writer.new_name(noise.name, "zwy")
            parts = noise.by_degree(symbolic.calculus.at(body, means.centre + z))
            slope = noise.gradient(parts.get(1, S.Zero))
            form = noise.jacobian(noise.gradient(parts[2])).times(S.Half)
            terms = [product(wrap("transpose", letter), writer.matrix(form), letter)]
            if slope.normal.terms:
                half = writer.matrix(slope.times(S.Half))
                terms.append(product(number(2), wrap("transpose", letter), half))
            if 0 in parts:
                rest = writer.scalar(parts[0])
                terms += rest.args if rest.op == "add" else [rest]
            expanded = chain(typed(term, self.problem), "=", call("E", wrap("add", *terms)))
            lines.append((term, _line(expanded, "expanding")))
        if lines:
            error, spread = writer.matrix(means.x - means.centre), writer.matrix(means.covariance)
            m = writer.new_name("any matrix", "MKL")
            mean = call("E", product(wrap("transpose", letter), m, letter))
            trace = call("tr", m if spread.text == "I" else product(m, spread))
            words = "Let {}. It has mean 0, and {} for any matrix {}."
            yield None, _sentence(words, chain(letter, "=", error), chain(mean, "=", trace), m)
            yield from lines

    def _values(self) -> Iterator[Step]:
        expanded: dict[MatrixTerm | None, Step] = {}
        with suppress(Stuck):
            expanded = dict(self._expansions())
        yield from (line for term, line in expanded.items() if term not in self.sides)
        for side, tree in zip(self.sides, (self.left, self.right), strict=True):
            value = self.symbolic.value(side)
            if isinstance(value, Matrix) or free(value).isdisjoint(self.symbolic.bodies):
                if write_text(worked_out := self.writer.value(value)) != write_text(tree):
                    has_mean = any(term.op == "E" for term in side.walk())
                    cited, self._has_values = [Cited.MOMENTS] * has_mean, True
                    if side in expanded and len(expanded[side].text) < LONGEST:
                        yield expanded[side]
                        line = _line(worked_out, "", *cited)
                        yield replace(line, text=f"= {line.text}", latex=f"= {line.latex}")
                    else:
                        yield _line(
                            chain(tree, "=", worked_out), "" if cited else "algebra", *cited
                        )

    def _difference(self, body: Expr) -> Step:
        argument, terms = self.argument, Add.make_args(flat(body))
        fixed = Add(*(term for term in terms if not self.symbolic.calculus.moves(term)))
        if argument.inference and not argument.theorem:
            fixed = S.Zero
        mean = self.writer.mean(fixed, Add(*terms) - fixed)
        difference = wrap("add", self.right, wrap("neg", self.left))
        line = chain(difference, ">=" if argument.is_bound else "=", mean)
        return _line(
            line,
            ""
            if argument.reason
            else "the bound below"
            if argument.is_bound
            else "linearity of the mean",
            argument.reason,
        )

    def _bounds(self, inference: Inference) -> Iterator[Step]:
        goal, knowledge = inference.theorem.conclusion, self.symbolic.knowledge
        for fact in _needed(inference):
            if isinstance(fact, st.Implies):
                yield _line(self.writer.statement(fact.args[1]), "assumed")
            elif isinstance(fact, st.Relation) and not (
                fact in knowledge.supposed
                or (fact.operator == "=" and fact.lhs.is_Atom and fact.rhs.is_Atom)
            ):
                cited = sorted(inference.facts[fact], key=lambda c: c is Cited.POSITIVE)[:1]
                is_assumed = fact in self.symbolic.assumed and not cited
                line = self.writer.statement(fact)
                if fact.lhs == 0 and "<" in fact.operator and fact.rhs.is_Add:
                    line = self.writer.balanced(fact.rhs, _TURNED[fact.operator])
                yield _line(line, "assumed" if is_assumed else "" if cited else "algebra", *cited)
        if isinstance(goal, st.Relation) and self.argument.body is not None:
            line = chain(self.writer.scalar(goal.rhs), _TURNED.get(goal.operator, "!="), number(0))
            yield _line(line, "the lines above")


def _needed(inference: Inference) -> list[st.Statement]:
    """Those of its facts that it cannot do without; none, if that takes long to tell."""
    facts, goal = list(inference.facts), inference.theorem.conclusion
    with suppress(OutOfTime), time_limit(SIFTING_SECONDS):
        if context(*facts).holds(goal):
            for width in (8, 3, 1):
                for end in range(len(facts), 0, -width):
                    check_time()
                    fewer = facts[: max(end - width, 0)] + facts[end:]
                    facts = fewer if context(*fewer).holds(goal) else facts
            return facts
    return []
