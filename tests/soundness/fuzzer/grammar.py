"""The grammar of generated claims.

`{name}` stands for one production of a rule. Within a production, `{name}` is the same text each
time and `{name2}` is another draw. `{name:e}` puts e for the rule's argument, `#`. A claim is
"statement ; assumptions ; model", and a right side of `?` is worked out by symstein itself.
Nothing here needs to be true: the oracle is the judge.
"""

RULES = {
    "n": ["1", "2", "3", "4", "5"],
    "q": ["{n}", "{n}", "1/2", "3/2", "1/3", "5/2", "{n}/{n2}"],
    "z": ["{q}", "{q}", "(-{q})", "0"],
    "c": ["{q}", "{q}", "a", "b"],
    "power": ["2", "3", "(-1)", "(-2)", "(1/2)", "(-1/2)", "(3/2)", "(1/3)", "a", "(-a)"],
    "op": ["<", "<=", ">", ">=", "<=", ">="],
    "range": ["# > 0", "# > 0", "# >= 0", "0 < # < 1", "0 <= # <= 1", "# >= 1", "# > {q}"],
    "wild": ["{range:#}", "{range:#}", "# < 0", "# <= 0", "# != 0", "# >= -1", "# = {z}"],
    "ab": ["{range:a}, {range2:b}"],
    "dim": ["p >= {n}", "p >= 3", "p >= 3", "p = {n}", "p >= 5"],
    "leaf": ["a", "b", "a", "b", "{q}", "(a - {q})", "(a + b)", "(a - b)", "(a*b)", "(-b)"],
    "unary": ["sqrt(#)", "abs(#)", "pos(#)", "sign(#)", "exp(#)", "log(#)", "(#)^{power}"],
    "scalar": [
        "{leaf}",
        "{leaf}",
        "{unary:@leaf}",
        "{unary:@leaf}",
        "({leaf} + {scalar})",
        "({scalar}*{leaf})",
        "({scalar}/{leaf})",
        "ind({leaf} {op} {leaf2})",
        "min({leaf}, {scalar})",
        "{unary:@scalar}",
    ],
    "order": ["a", "a", "a + 1", "a + 2", "a + 1/2", "2*a", "a - 1", "{q}"],
    "special": [
        "gamma({order})",
        "digamma({order})",
        "beta({order}, #)",
        "lowergamma({order}, #)",
        "uppergamma({order}, #)",
        "besseli({order}, #)",
        "besselk({order}, #)",
        "hyp1f1({order}, {order2}, #)",
        "hyp1f1({n}, {order}, -#)",
        "hyp2f1({order}, {q}, {order2}, -#)",
        "Phi({z}*#)",
        "erf(#)",
    ],
    "profile": [
        "(#)^{power}",
        "(#)^{power}",
        "1/({c} + #)",
        "({c} + #)^{power}",
        "exp(-{c}*#)",
        "log(#)",
        "log({c} + #)",
        "(#)^{power}*exp(-{q}*#)",
        "#/({c} + #)",
    ],
    "kinked": ["ind(# {op} {c})", "pos(1 - {c}/(#))", "min(#, {c})", "abs(# - {c})"],
    "shape": ["{profile:#}", "{profile:#}", "{kinked:#}", "{kinked:#}*{profile:#}"],
    "moment": ["(#)^{power}", "(#)^{n}", "1/(#)", "log(#)", "exp(-{c}*#)", "({c} + #)^2"],
    "square": ["|x|^2", "|x|^2", "|x|^2", "|x - theta|^2", "|x - mean(x)*ones|^2"],
    "vector": ["x", "x", "theta", "ones", "(x - theta)", "(x - mean(x)*ones)", "pos(x)"],
    "form": ["dot({vector}, {vector2})", "|{vector}|^2", "mean({vector})", "p", "{q}"],
    "constant": ["(p - 2)", "2*(p - 2)", "(p - {n})", "{q}*(p - 2)", "{q}", "a"],
    "factor": [
        "{constant}/#",
        "{constant}/#",
        "{constant}/({c} + #)",
        "{constant}/({c} + #)",
        "{q}/(#)^{power}",
        "min(1, {constant}/#)",
        "{constant}*ind(# > {c})/#",
        "{q}/6",
    ],
    "rule": [
        *["(1 - {factor:|x|^2})*x"] * 5,
        "x - {factor:|x - mean(x)*ones|^2}*(x - mean(x)*ones)",
        "{q}/6*x + {z}*mean(x)*ones",
    ],
    "threshold": ["soft(x, {c})", "hard(x, {c})", "pos(x)", "max(x, {z})", "{q}*sign(x)"],
    "law": [
        "t({n} + 1)",
        "t(nu)",
        "contaminated(1/{n}, {q})",
        "ball({q})",
        "sphere({q})",
        "density(t^{n}*exp(-t))",
        "density(exp(-t^{q}))",
        "mixture",
        "spherical",
    ],
    "end": ["0", "0", "oo", "oo", "1"],
    "interval": ["0, 1", "0, oo", "0, oo", "1, oo", "0, b", "b, oo", "{z}, {z2}", "a, b"],
}

# Each topic with its weight, which favours the claims that are quick to judge, and its claims.
TOPICS = {
    "algebra": (
        22,
        [
            *["{scalar}*{scalar2} = ? ; {wild:a}, {wild2:b}"] * 2,
            "{unary:@scalar} = ? ; {wild:a}, {wild2:b}",
            "{scalar} {op} {scalar2} ; {ab}",
            "{scalar} {op} 0 ; {wild:a}, {wild2:b}",
            "sqrt({leaf}*{leaf2}) = sqrt({leaf})*sqrt({leaf2}) ; {ab}",
            "(({leaf})^{power})^{power2} = ({leaf})^({power}*{power2}) ; {wild:a}, {wild2:b}",
            "log({leaf}*{leaf2}) = log({leaf}) + log({leaf2}) ; {ab}",
            "{leaf}*{scalar}/{leaf} = {scalar} ; {wild:a}, {wild2:b}",
        ],
    ),
    "geometry": (
        8,
        [
            "dot({vector}, {vector2})^2 {op} |{vector}|^2*|{vector2}|^2 ; {dim}",
            "{form} + {form2} {op} {form3} ; {dim}",
            "{form}*{form2} = ? ; {dim}",
            "{form}*{form2} != {z} ; {dim}",
            "{form} - {z}*{form2} = ? ; {dim}, theta = 0",
        ],
    ),
    "calculus": (
        16,
        [
            "div({shape:@square}*{vector}) = ? ; {ab}",
            "laplacian({profile:@square}) = ? ; {ab}",
            "laplacian({profile:@square}) {op} 0 ; {dim}, {ab}",
            "div({form}*{vector}) = ? ; {dim}",
            "diff({profile:t}*{profile2:t}, t) = ? ; t > 0, {ab}",
            "increasing({shape:t}, t) ; {ab}",
            "decreasing({shape:t}, t) ; {ab}",
        ],
    ),
    "sure": (
        7,
        [
            "sure({rule}) = ? ; {dim}, {ab}",
            "sure({rule}) {op} p ; {dim}, {ab}",
            "sure((1 - r(|x|^2)/|x|^2)*x) <= p ; {dim}, 0 <= r <= {constant}, r' >= 0",
        ],
    ),
    "special": (
        10,
        [
            "{special:b}*{leaf} = ? ; {ab}",
            "{special:b} - {special2:b} = ? ; {ab}",
            "{special:b} {op} {z} ; {wild:a}, {wild2:b}",
            "diff({special:b}, b) = ? ; {ab}",
            "lowergamma({order}, b)/lowergamma({order2}, b) = ? ; {ab}",
            "gamma({order})/gamma({order2}) = ? ; {wild:a}",
        ],
    ),
    "limits": (
        8,
        [
            "limit({shape:t}*{profile:t}, t, {end}) = ? ; {ab}",
            "limit({special:t}*t^{power}, t, {end}) = ? ; {ab}",
            "limit(({profile:t} - {profile2:t})*t^{power}, t, {end}) = ? ; {ab}",
        ],
    ),
    "integrals": (
        6,
        [
            "integral({shape:t}, t, {interval}) = ? ; {ab}",
            "integral({profile:t}*t^{power}, t, {interval}) < oo ; {ab}",
            "sum(({z}/3)^j*j^{n}, j, {n2}, oo) = ?",
        ],
    ),
    "moments": (
        7,
        [
            "E[{moment:chi2(p)}] = ? ; {dim}, {ab}",
            "E[{shape:chi2(b)}] < oo ; {ab}",
            "E[chi2(p, b)^{n}] = ? ; {wild:b}",
            "E[{moment:chi2(p)}] {op} {moment:p} ; {dim}, {ab}",
            "E[{moment:|x|^2}] = ? ; {dim}, theta = 0, {ab}",
            "E[{form}*{form2}] = ? ; {dim}",
        ],
    ),
    "risk": (
        4,
        [
            "risk({rule}) = ? ; {dim}, theta = 0, {ab}",
            "risk({rule}) < oo ; {dim}, {ab}",
            "E[dot(x - theta, {shape:|x|^2}*x)] = E[div({shape:|x|^2}*x)] ; {dim}, {ab}",
        ],
    ),
    "dominance": (
        4,
        [
            "minimax({rule}) ; {dim}, {ab}",
            "dominates({rule}, x) ; {dim}, {ab}",
            "dominates((1 - {constant}/|x|^2)*x, (1 - {constant2}/|x|^2)*x) ; {dim}, {range:a}",
        ],
    ),
    "spherical": (
        4,
        [
            "E[{moment:|x - theta|^2}] = ? ; {dim}, {ab} ; {law}",
            "E[(|x|^2)^{power}] < oo ; {dim}, {range:a} ; {law}",
            "Q(t) = ? ; {range:t} ; {law}",
            "minimax((1 - {constant}/({n}*|x|^2))*x) ; {dim}, {range:a} ; {law}",
        ],
    ),
    "residual": (
        2,
        [
            "E[(|u|^2)^{power}] = ? ; k >= {n}, {range:a}",
            "minimax((1 - {constant}*|u|^2/((k + {z})*|x|^2))*x) ; {dim}, k >= {n}",
        ],
    ),
    "coordinates": (
        2,
        [
            "risk({threshold}) = ? ; theta = 0, {ab}",
            "E[dot(x - theta, {threshold})] = E[div({threshold})] ; {dim}, {ab}",
            "minimax({threshold}) ; theta >= {z}, {ab}",
        ],
    ),
}
