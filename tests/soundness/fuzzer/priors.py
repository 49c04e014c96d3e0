"""Claims with counts, scales and priors, in the notation of `grammar`.

Most give a mean the value that symstein finds for it. The near misses are zero counts, improper
priors, means that do not exist, and the slips of `claims`.
"""

from random import Random

from .claims import Case, _completed, _constant, _expand, _sign, _strictness

RULES = {
    rule: [option.strip() for option in options.split(";")]
    for rule, options in {
        "n": "1; 2; 3; 4",
        "q": "{n}; {n}; 1/2; 3/2; 5/2; 1/3",
        "a": "a; a; {q}; (a + {n})",
        "b": "b; b; {q}; 2*b",
        "s": "s; s; 1/2; 1/3; 3/4",
        "z": "{q}; (-{q}); 0; c",
        "op": "<; <=; >; >=; =",
        "trials": "n; n; {n}; 5",
        "count": "Poisson({a}); Binomial({trials}, {s}); NegativeBinomial({a}, q={s});"
        "Bernoulli({s})",
        "scale": "Gamma({a}, rate={b}); Gamma({a}, scale={b}); InverseGamma({a}, scale={b});"
        "Exponential(rate={b})",
        "chance": "Beta({a}, {b}); Beta({a}, {b}); Uniform(0, 1)",
        "loose": "prior(1); prior(1/#); prior(#^{z}); prior(#^{q}*exp(-{b}*#)); prior(exp(-#))",
        "poly": "#; #; #^2; #^3; (# - {z})^2; #*(# - 1); ({n}*# + {z})",
        "whole": "{poly:#}; {poly:#}; 1/(# + {n}); 1/#; #/#; ind(# {op} {n}); ind(# = 0);"
        "pos(# - {n});"
        "abs(# - {n}); {q}^#; #*{q}^#; #/(# + 1); ind(# > 0)*#^2; min(#, {n}); 1/(# - {n})",
        "smooth": "{poly:#}; {poly:#}; 1/#; 1/#^2; log(#); sqrt(#); exp(-#); exp(#); #^{z}",
        "line": "{poly:#}; {poly:#}; ind(# > {z}); exp({z}*#); ind({n}*# < 1)",
        "rate": "{scale}; {scale}; {loose:m}",
        "pair": "K ~ Poisson(m), m ~ {rate}; K ~ Poisson({b}*m), m ~ {scale};"
        "K ~ Binomial({trials}, m), m ~ {chance}; K ~ NegativeBinomial({a}, q=m), m ~ {chance};"
        "K ~ Binomial({trials}, m), m ~ prior(m^{z}*(1 - m)^{z2})",
        "real": "T ~ N(m, {a}), m ~ N({z}, {b}); T ~ N({q}*m + {z}, {a}), m ~ N(0, {b});"
        "T ~ N(m, {a}), m ~ prior(1); T ~ Gamma({a}, rate=m), m ~ {rate};"
        "T ~ N({z}, 1/m), m ~ {rate}; T ~ N(0, m), m ~ InverseGamma({a}, scale={b})",
        "twins": "K ~ Poisson({a}), J ~ Poisson({b});"
        "K ~ Binomial({trials}, s), J ~ Binomial({n}, s);"
        "K ~ NegativeBinomial({a}, q=s), J ~ NegativeBinomial({b}, q=s);"
        "K ~ Gamma({a}, rate=s), J ~ Gamma({b}, rate=s);"
        "K ~ Poisson(m), J ~ Poisson({n}*m), m ~ {scale}",
        "vector": "x_i ~ Poisson(theta_i); x_i ~ Poisson({a}); x_i ~ Gamma({a}, scale=theta_i);"
        "x_i ~ Gamma({a}, rate={b}); x_i ~ Binomial({trials}, {s})",
        "sum": "dot(x, ones); |x|^2; sum({poly:x_i}, i, 1, p); dot(x, ones)^2; mean(x)*|x|^2;"
        "|x|^2/({n} + dot(x, ones)); 1/dot(x, ones)",
        "normal": "theta ~ N(0, {a}*I); theta ~ N({z}*ones, {a}*I);"
        "x ~ N(theta, {b}*I), theta ~ N(0, {a}*I);"
        "x_i ~ N(theta_i, {b}), theta_i ~ N(m, {a}), m ~ N(0, {q})",
        "rule": "{q}*x; x + {z}*ones; (1 - {q}/|x|^2)*x; mean(x)*ones; E[theta | x]",
        "ratio": "(K + {n})*marginal(K + 1)/marginal(K); (K + 1)*marginal(K + 1)/marginal(K);"
        "(K + 1)*(K + 2)*marginal(K + 2)/marginal(K); marginal(K - 1)/(K*marginal(K))",
        "loss": "(d - m)^2; (d - m)^2/m; (d/m - 1)^2",
    }.items()
}
TOPICS = {
    "counts": ["E[{whole:K}] = ? ; K ~ {count}", "Var({poly:K}) = ? ; K ~ {count}",
               "E[{poly:K} | K > {n}] = ? ; K ~ {count}", "{poly:K} {op} {z} ; K ~ {count}"],
    "scales": ["E[{smooth:T}] = ? ; T ~ {scale}", "E[{poly:T}] = ? ; T ~ {chance}"],
    "posteriors": ["E[{poly:m} | K] = ? ; {pair}", "E[{smooth:m} | K = {n} - 1] = ? ; {pair}",
                   "Var(m | K) = ? ; {pair}", "E[{poly:m} | T] = ? ; {real}",
                   "E[{line:m} | T] = ? ; T ~ N(m, {a}), m ~ N({z}, {b})"],
    "marginals": ["marginal(K) = ? ; {pair}", "marginal({n} - 1) = ? ; {pair}",
                  "marginal(T) = ? ; {real}", "E[{poly:K}*{poly2:m}] = ? ; {pair}",
                  "E[{poly:T}*m] = ? ; {real}"],
    "sums": ["E[{poly:K} | K + J] = ? ; {twins}", "E[K*J | K + J = {n}] = ? ; {twins}",
             "P(K + J {op} {n}) = ? ; {twins}",
             "E[{poly:K} | J] = ? ; K ~ {count}, J ~ Binomial(K, {s})"],
    "vectors": ["E[{sum}] = ? ; {vector}", "E[|x|^2 given dot(x, ones)] = ? ; {vector}",
                "E[{poly:m} | x] = ? ; x_i ~ Poisson(m), m ~ {rate}"],
    "risks": ["bayes_risk({rule}) = ? ; {normal}, p >= {n}", "E[|theta|^2 given x] = ? ; {normal}",
              "bayes_risk({q}*K + {z}) = ? ; {pair}, loss(d) = {loss}",
              "dominates({s}*K, K) ; K ~ Gamma({a}, scale=m), loss(d) = {loss}"],
    "unknown": ["E[m^(2*{n} - 3) | K] = {ratio} ; K ~ Poisson(m), m ~ prior",
                "E[m | K] {op} {ratio} ; K ~ Poisson(m), m ~ prior",
                "E[{poly:m} | T] = ? ; T ~ N(m, {a}), m ~ prior",
                "E[{poly:m} | T] = ? ; T ~ Gamma({a}, rate=m), m ~ prior",
                "E[{poly:m} | K] = ? ; K ~ NegativeBinomial({a}, q=m), m ~ prior"],
}  # fmt: skip
WEIGHTS = {"counts": 4, "scales": 2, "posteriors": 4, "marginals": 3, "sums": 2, "vectors": 2}
WEIGHTS |= {"risks": 1, "unknown": 1}
_MUTANT_SHARE = 0.3


def case_of(seed):
    random = Random(f"priors {seed}")
    (topic,) = random.choices(list(WEIGHTS), list(WEIGHTS.values()))
    claim, assume = _expand(random.choice(TOPICS[topic]), random, RULES).split(" ; ")
    case = _completed(Case(topic, claim, (assume,), "normal"))
    is_mutant = random.random() < _MUTANT_SHARE
    return random.choice((_sign, _constant, _strictness))(case, random) if is_mutant else case
