"""Where x cannot be beaten, and what shrinking does not promise."""

from mpmath import mpf, ncdf, npdf, quad

from symstein.proving import Case, Evidence, Fault, Proof, Theorem, erratum, note, theorem
from symstein.proving.reasons.base import because
from symstein.proving.reasons.calculus import integrating
from symstein.proving.reasons.coordinates import blyth

from .js_advanced import conjugate_posterior_mean
from .sources import BS2012, UNIT

TAIL = "integral(s^(1 - p), s, 1, oo)"


@theorem(
    "js.prop-3.bayes",
    UNIT.at("Proposition 3"),
    (
        "bayes(exp(-|theta|^2/(2*n*sigma^2))) = n*x/(n + 1)",
        Case(f"{TAIL} = oo", "p <= 2"),
        Case(f"{TAIL} = 1/(p - 2)", "p > 2"),
    ),
    assume="n > 0",
)
def diffuse_normal_priors(proof: Proof) -> list[Theorem]:
    """The Bayes rule for N(0, n sigma^2 I), and the integral that tells p <= 2 from p >= 3."""
    rule = "bayes(exp(-|theta|^2/(2*n*sigma^2))) = n*x/(n + 1)"
    return [
        proof.have(rule, by=conjugate_posterior_mean.at("tau = sqrt(n)*sigma")),
        proof.assuming("p <= 2").have(f"{TAIL} = oo", by=because("the comparison test")),
        proof.assuming("p > 2").have(f"{TAIL} = 1/(p - 2)", by=integrating),
    ]


@erratum(
    "js.prop-3",
    UNIT.at("Proposition 3"),
    Fault.GAP,
    printed="limit(gap/mass_of_unit_ball, n, oo) = 0",
    corrected="admissible(x)",
    witness="p = 2, sigma = 1",
    effect="Normal priors do for p = 1 only: in the plane the ratio tends to 4. Priors that taper "
    "as the logarithm of |theta| do for both, so the proposition stands.",
    let="gap = p*sigma^2/(n + 1), mass_of_unit_ball = E[ind(n*sigma^2*chi2(p) < 1)]",
    assume="p <= 2",
)
def admissible_in_the_plane(proof: Proof) -> Theorem:
    """On the line and in the plane no estimator dominates x."""
    return proof.have("admissible(x)", by=blyth("1 - log(s)/log(1 + n)", reach="1 + n"))


@note(
    "js.each-coordinate",
    UNIT.at("Intuition"),
    printed="E[dot((1 - (p - 2)/|x|^2)*x - theta, theta)^2]/|theta|^2 <= 20",
    witness="p = 100, theta = (10, 0)",
    effect="Only the sum of the errors is protected. One large mean among many zeros is pulled "
    "halfway in: its own risk is about 25, against 1 for x.",
    assume="p >= 3, |theta| > 0",
)
def one_coordinate_can_lose(proof: Proof) -> list[Theorem]:
    """The accuracy given up on a single coordinate need not be small."""
    return []


def _outside_the_set() -> Evidence:
    def risk(theta: int) -> float:
        def loss(z: mpf) -> mpf:
            return (z + npdf(z) / ncdf(z) - theta) ** 2 * npdf(z - theta)

        return float(quad(loss, [theta - 12, theta, theta + 12], method="gauss-legendre"))

    risks = {theta: risk(theta) for theta in (-1, 0, 1)}
    listed = ", ".join(f"{value:.4f} at theta = {theta}" for theta, value in risks.items())
    return Evidence(f"p = 1, the set [0, oo): the risk is {listed}", risks[-1] > 1.001)


@note(
    "bs.hartigan",
    BS2012.at("Section 7"),
    printed="The Bayes rule for the uniform prior on any convex set dominates x.",
    witness=_outside_the_set,
    effect="The theorem is about theta in the convex set, which the survey leaves unsaid. Outside "
    "the half line its Bayes rule loses.",
    claim="integral(m*phi(z - m), m, 0, oo)/integral(phi(z - m), m, 0, oo) = z + phi(z)/Phi(z)",
)
def uniform_prior_on_a_half_line(proof: Proof) -> Theorem:
    """The posterior mean under the uniform prior on [0, oo) is x + phi(x)/Phi(x)."""
    return (
        proof.calc("integral(m*phi(z - m), m, 0, oo)/integral(phi(z - m), m, 0, oo)")
        .eq("z + phi(z)/Phi(z)", by=integrating)
        .qed()
    )
