"""Section 6: a generalized Bayes rule that is minimax under every spherical density."""

from symstein.proving import Case, Proof, Theorem, theorem
from symstein.proving.reasons.calculus import beta_integral, covariance, splitting, substitution

from .sources import BS2012

SHRINKAGE = """
    c = (p - b)/2 - 1, m = k/2 + a + b/2 + 2
    L(lam, w) = lam^(b/2 - 1)*(1 - lam)^c*(1 + w*lam)^(-m)
    r(w) = w*integral(lam*L(lam, w), lam, 0, 1)/integral(L(lam, w), lam, 0, 1)
    K(v) = v^(b/2 - 1)*(1 + v)^(-m), T(v, w) = ind(v < w)*|1 - v/w|^c
    tilted(w) = integral(v*T(v, w)*K(v), v, 0, oo)/integral(T(v, w)*K(v), v, 0, oo)
"""
LEMMA_6_3 = "0 < b <= p - 2, k/2 + a + 1 > 0, w > 0"


@theorem(
    "bs.lemma-6.3.substitution",
    BS2012.at("Lemma 6.3, proof"),
    "r(w) = tilted(w)",
    assume=LEMMA_6_3,
    let=SHRINKAGE,
)
def shrinkage_as_a_mean(proof: Proof) -> Theorem:
    """r(w) is the mean of v under the weight K(v), tapered to [0, w]."""
    return (
        proof.calc("r(w)")
        .eq(
            "integral(v*T(v, w)*K(v), v, 0, w)/integral(T(v, w)*K(v), v, 0, w)",
            by=substitution("v/w", "v", "0", "w"),
        )
        .eq("tilted(w)", by=splitting(at="w"))
        .qed()
    )


@theorem(
    "bs.lemma-6.3.1",
    BS2012.at("Lemma 6.3(1)"),
    Case("r(w) <= r(z)", "w < z"),
    assume=LEMMA_6_3,
    let=SHRINKAGE,
)
def shrinkage_rises(proof: Proof) -> Theorem:
    """The Bayes shrinkage function is nondecreasing."""
    strictly = proof.assuming("w < z")
    # The ratio of the two tapers falls because b <= p - 2.
    ratio = "ind(v < w)*(|1 - v/w|/|1 - v/z|)^c"
    return (
        strictly.calc("r(w)")
        .eq("tilted(w)", by=shrinkage_as_a_mean)
        .eq(
            "integral(v*T(v, w)*K(v), v, 0, z)/integral(T(v, w)*K(v), v, 0, z)",
            by=splitting(at="z"),
        )
        .le(
            "integral(v*T(v, z)*K(v), v, 0, z)/integral(T(v, z)*K(v), v, 0, z)",
            by=covariance("v", rising="v", falling=ratio, weight="T(v, z)*K(v)"),
        )
        .eq("tilted(z)", by=splitting(at="z"))
        .eq("r(z)", by=shrinkage_as_a_mean.at("w = z"))
        .qed()
    )


@theorem(
    "bs.lemma-6.3.2",
    BS2012.at("Lemma 6.3(2)"),
    (
        "0 < r(w) <= b/(k + 2*a + 2)",
        "integral(v*K(v), v, 0, oo)/integral(K(v), v, 0, oo) = b/(k + 2*a + 2)",
    ),
    assume=LEMMA_6_3,
    let=SHRINKAGE,
)
def shrinkage_is_bounded(proof: Proof) -> list[Theorem]:
    """The Bayes shrinkage function never exceeds b/(k + 2a + 2)."""
    untapered = (
        proof.calc("integral(v*K(v), v, 0, oo)/integral(K(v), v, 0, oo)")
        .eq("beta(b/2 + 1, k/2 + a + 1)/beta(b/2, k/2 + a + 2)", by=beta_integral)
        .eq("b/(k + 2*a + 2)")
        .qed()
    )
    bound = (
        proof.calc("r(w)")
        .eq("tilted(w)", by=shrinkage_as_a_mean)
        # T falls because b <= p - 2, so dropping it raises the mean of v.
        # The paper lets w grow instead; this route needs no limit.
        .le(
            "integral(v*K(v), v, 0, oo)/integral(K(v), v, 0, oo)",
            by=covariance("v", rising="v", falling="T(v, w)", weight="K(v)"),
        )
        .eq("b/(k + 2*a + 2)", by=untapered)
        .qed()
    )
    return [untapered, bound]
