"""The words of the language, and what a text has declared."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from symstein.language.syntax.tree import GIVEN, SQUARED, Tree, all_stems


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = _words(
    "alpha beta gamma delta eps zeta eta theta iota kappa lam mu nu xi pi rho sigma tau upsilon"
    " phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
ALIASES = {
    "X": "x",
    "U": "u",
    "lambda": "lam",
    "lamda": "lam",
    "epsilon": "eps",
    "varepsilon": "eps",
    "vartheta": "theta",
    "varphi": "phi",
    "varrho": "rho",
    "inf": "oo",
    "infty": "oo",
    "infinity": "oo",
    "Inf": "oo",
    "Infinity": "oo",
}
FUNCTION_ALIASES = {
    "ln": "log",
    "sgn": "sign",
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "Beta": "beta",
    "SURE": "sure",
    "var": "Var",
    "cov": "Cov",
    "Prob": "Pr",
    "integrate": "integral",
    **dict.fromkeys(("trace", "Tr"), "tr"),
    **dict.fromkeys(("lam_max", "ch_max"), "eigmax"),
    **dict.fromkeys(("lam_min", "ch_min"), "eigmin"),
}
# Each function with the least and the greatest number of its arguments.
ARITY = {
    word: counts
    for words, counts in {
        "abs bayes cosh count defined density digamma div erf erfc exp factorial gamma grad ind"
        " laplacian log mean minimax norm Phi phi poisson pos Q sign sinh sqrt sure tanh Δ": (1, 1),
        "besseli besselk beta dominates dot hard lowergamma polygamma soft uppergamma vec": (2, 2),
        "admissible inadmissible Var": (1, 1),
        "Pr": (1, 8),
        "Cov": (1, 2),
        "det diag eigmax eigmin hessian jacobian rank tr": (1, 1),
        "bayes_risk marginal": (1, 1),
        GIVEN: (2, 9),
        "at hyp1f1 limit": (3, 3),
        "hyp2f1 integral sum": (4, 4),
        "chi2 decreasing E increasing risk": (1, 2),
        "diff": (2, 3),
        "max min": (2, 8),
        "piecewise": (2, 21),
    }.items()
    for word in words.split()
}
# These may stand before their argument without brackets.
OPERATORS = _words("cosh det div erf erfc exp grad laplacian log sinh sqrt tanh tr")
# Functions that the language lacks; and other spellings, with what to write instead.
UNSUPPORTED = _words("sin cos tan cot arcsin arccos arctan asin acos atan")
MISSING = {
    spelling: advice
    for spellings, advice in {
        r"≈ ≃ \approx \simeq": "state an equation, an inequality or a limit",
        r"∝ \propto": "state an equation, or give a prior's density as in theta ~ prior(1)",
        r"… ⋯ \dots \ldots \cdots": "write sum(e, j, lo, hi)",
        r"⇒ ⟹ ⇔ ⟺ \Rightarrow \implies \iff": "a premise goes among the assumptions",
        r"± \pm \mp": "state each sign by itself",
        r"\sup \inf": "state the bound as an inequality",
        r"\binom \choose ∏ \prod": "write it with gamma(a) or n!",
        "@": "an inner product is dot(v, w)",
        "% #": "a comment stands only in a claim file",
    }.items()
    for spelling in spellings.split()
}
STATEMENTS = _words(
    "admissible decreasing defined dominates inadmissible increasing minimax regular"
)
PROSE = _words("iff not where with then else given since unless implies")
DISPLAYS = sorted(
    _words("align aligned displaymath eqnarray equation gather gathered multline split")
)
DECLARATIONS = _words("let vector function field integer real")
MATRIX_KINDS = ("matrix", "symmetric", "projection", "orthogonal")
VECTOR_ROLES = ("x", "theta", "ones", "u")
ROLES = (*VECTOR_ROLES, "p", "k", "sigma")
INDICES = ("i", "j")
LOSSES = ("L", "l", "W", "loss", "Loss")
DEFAULT_KINDS = {
    **dict.fromkeys(VECTOR_ROLES, "vector"),
    **dict.fromkeys(("f", "h", "r", "psi"), "function"),
    "g": "field",
}


def is_letter(word: str) -> bool:
    """Whether a name is one Latin or Greek letter, with its digits and subscript."""
    head = word.partition("_")[0].rstrip("0123456789")
    return len(head) == 1 or head in GREEK


def is_variable_letter(word: str) -> bool:
    """The end of the alphabet is for variables, and its beginning for constants."""
    return word in ("s", "t", "v", "w", "y", "z")


def is_function_word(word: str) -> bool:
    """Whether a name, less its subscript, is that of a function and of nothing else."""
    head = word.partition("_")[0]
    function = FUNCTION_ALIASES.get(head, head)
    return head not in GREEK and head != "Q" and (function in ARITY or head in (*UNSUPPORTED, "𝔼"))


@dataclass(frozen=True)
class Definition:
    """What `let` gave a name to, and the text that the body's positions refer to."""

    parameters: tuple[str, ...]
    body: Tree
    source: str
    # Whether it was typed as an assumed equation, which also says that the formula has a value.
    is_assumed: bool = False


@dataclass(frozen=True)
class DeclaredLaw:
    """A law that was given with ~: `normal` has a mean and a variance, and `scaled chi2` a
    multiple, degrees of freedom and perhaps a noncentrality."""

    family: str
    parameters: tuple[Tree, ...]
    is_vector: bool
    source: str
    shown: Tree
    # Whether it is carried by |u|^2.
    is_residual: bool = False
    # Whether the variance of a normal vector is its whole covariance matrix.
    has_covariance: bool = False


@dataclass(frozen=True)
class Drawn:
    """The law of a variable in a hierarchy. `words` are the names in it. With an `index` it is the
    law of each coordinate. `keyword` is rate or scale, or the range of a prior."""

    family: str
    parameters: tuple[Tree, ...]
    is_vector: bool
    words: frozenset[str]
    index: str = ""
    source: str = ""
    keyword: str = ""
    position: int = 0
    support: tuple[Tree, ...] = ()
    has_covariance: bool = False


@dataclass(frozen=True)
class Spelling:
    """What is settled once for all the texts of a problem."""

    # Every name in them; those typed whole, which LaTeX then does not take for a product; and
    # those that an assumption bounds.
    named: frozenset[str] = frozenset()
    whole: frozenset[str] = frozenset()
    bounded: frozenset[str] = frozenset()
    has_euler: bool = False
    # X and U, if they were declared with ~; and those of them that x and u then stand for too.
    capitals: frozenset[str] = frozenset()
    raised: frozenset[str] = frozenset()
    # The names that are defined with a raised 0, which is then a label.
    noughts: frozenset[str] = frozenset()
    # Those whose square has a prior, as sigma^2 may. That square is then one name.
    squares: frozenset[str] = frozenset()
    # Those set in bold, as only vectors and matrices are.
    bold: frozenset[str] = frozenset()


@dataclass
class Names:
    kinds: dict[str, str] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    # The word for each part of the setting.
    letters: dict[str, str] = field(default_factory=lambda: {role: role for role in ROLES})
    spelling: Spelling = Spelling()
    # The law of the observation, if one was declared, and the other random variables.
    observation: DeclaredLaw | None = None
    variables: dict[str, DeclaredLaw] = field(default_factory=dict)
    # Or else all of them, each after those that its law names, if one is of another family or
    # depends on another. These are plain names outside a mean.
    hierarchy: dict[str, Drawn] = field(default_factory=dict)
    laws: tuple[Tree, ...] = ()
    # The ranges that the laws imply, where they exclude an end that was typed.
    left_out: tuple[Tree, ...] = ()
    is_scalar: bool = False
    # The parts of the setting that were declared to be what they are.
    restated: frozenset[str] = frozenset()
    # The names that some writers would take to be positive: the members of N and of R+, and
    # those whose square is in a variance.
    perhaps_positive: frozenset[str] = frozenset()
    # The names by which a page that never says p may mean the dimension.
    perhaps_dimension: frozenset[str] = frozenset()
    loss: Definition | None = None
    # Whether it is plain which mean is estimated.
    has_target: bool = True
    # The sizes of each matrix and sized vector, as they were typed; the words that may stand for
    # a matrix; and the digits of the dimension, if they were given.
    sizes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    of_matrices: frozenset[str] = frozenset()
    dimension: str = ""

    def __contains__(self, name: str) -> bool:
        return name in self.kinds or name in self.definitions or name in self.variables

    @property
    def observed(self) -> list[str]:
        """The variables of the hierarchy on which no other depends."""
        laws = self.hierarchy
        return [word for word in laws if all(word not in other.words for other in laws.values())]

    @property
    def squares(self) -> frozenset[str]:
        """The variables that were typed as the square of a letter."""
        typed = self.spelling.squares
        implied = {word + SQUARED for word in self.definitions} - self.spelling.named
        random = {*self.variables, *self.hierarchy}
        return frozenset({word + SQUARED for word in typed} | (implied & random))

    def letter(self, role: str) -> str:
        return self.letters[role]

    def role(self, name: str) -> str:
        """The part of the setting that a word names, by its usual letter, if it names one."""
        roles = (role for role, word in self.letters.items() if word == name)
        return "" if name in self else next(roles, "")

    def kind(self, name: str) -> str:
        """One of let, vector, function, field, integer and real; or a kind of matrix, or a size."""
        if name in self.definitions:
            return "let"
        if name in self.variables:
            return "vector" if self.variables[name].is_vector else "real"
        if self.is_scalar and self.role(name) in ("x", "theta"):
            return "real"
        if self.is_scalar and name == "g":
            return self.kinds.get(name, "function")
        if name in ROLES or self.role(name):
            return self.kinds.get(name) or DEFAULT_KINDS.get(self.role(name), "real")
        return self.kinds.get(name) or DEFAULT_KINDS.get(name, "real")

    def words_in(self, *trees: Tree, stems: Callable[[str], set[str]] = all_stems) -> set[str]:
        """The names in these formulas and in the abbreviations that they use, with their stems."""
        words, lets = set[str](), dict(self.definitions)
        waiting: list[tuple[Tree, tuple[str, ...]]] = [(tree, ()) for tree in trees]
        while waiting:
            tree, parameters = waiting.pop()
            named = tree.words(stems) - {*parameters}
            called = {part.text.rstrip("'") for part in tree.walk() if part.op in ("name", "call")}
            words |= named
            used = [lets.pop(word) for word in (named | called).intersection(lets)]
            waiting += [(let.body, let.parameters) for let in used]
        return words

    def is_in_a_law(self, name: str) -> bool:
        parts = (part for law in self.laws for part in law.walk())
        return any((part.op, part.text) == ("name", name) for part in parts)

    def is_matrix(self, name: str) -> bool:
        return self.kinds.get(name) in MATRIX_KINDS

    def size(self, typed: str) -> str:
        return self.letter("p") if typed in ("", self.dimension) else typed

    @property
    def common_size(self) -> str:
        """The one letter that sizes the matrices. It is the dimension, unless there is a p."""
        sizes = {size for word, each in self.sizes.items() if self.is_matrix(word) for size in each}
        is_free = len(sizes) == 1 and "p" not in (*self.spelling.named, *sizes)
        return min(sizes) if is_free and min(sizes).isalpha() else ""

    def is_size(self, typed: str) -> bool:
        is_declared = any(typed in sizes for sizes in self.sizes.values())
        return bool(typed) and (is_declared or self.size(typed) == self.letter("p"))

    def sizes_of(self, name: str) -> tuple[str, ...]:
        """None for a vector that is as long as the observation."""
        if name not in self.sizes:
            return ()
        sizes = tuple(map(self.size, self.sizes[name] or ("", "")))
        return () if sizes == (self.letter("p"),) else sizes

    def takes_arguments(self, name: str) -> bool:
        if name in self.definitions:
            return bool(self.definitions[name].parameters)
        return self.kind(name) in ("function", "field")

    def is_callable(self, name: str) -> bool:
        """Whether it is an unknown or defined function, or a coordinate of an unknown field."""
        is_coordinate = name not in self and self.kind(name.rpartition("_")[0]) == "field"
        return is_coordinate or self.takes_arguments(name) or (name == "Q" and name not in self)

    def copy(self) -> "Names":
        kinds, definitions, sizes = dict(self.kinds), dict(self.definitions), dict(self.sizes)
        return replace(self, kinds=kinds, definitions=definitions, sizes=sizes)
