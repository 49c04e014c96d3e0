"""What Sections 4 and 6 say of spherically symmetric laws themselves."""

from symstein.proving import Case, Proof, Theorem, theorem
from symstein.proving.reasons.calculus import integrating
from symstein.proving.reasons.laws import radial_density, radius_and_angles

from .sources import BS2012

T_DENSITY = "gamma((nu + n)/2)/(gamma(nu/2)*(pi*nu)^(n/2))*(1 + t/nu)^(-(nu + n)/2)"
COVARIANCE = "E[dot(x - theta, v)*dot(x - theta, w)] = dot(v, w)*E[|x - theta|^2 + |u|^2]/n"


@theorem(
    "bs.mixtures",
    BS2012.at("Section 4"),
    (Case(f"E[kernel] = {T_DENSITY}", "t >= 0", "t(nu)"), COVARIANCE),
    let="vector v, vector w, n = p + k, kernel = (2*pi*V)^(-n/2)*exp(-t/(2*V))",
    model="isotropic",
)
def t_is_a_mixture(proof: Proof) -> list[Theorem]:
    """The t density mixes normal ones, and any spherical covariance is a multiple of I."""
    return [
        proof.under("t(nu)", "t >= 0").have(f"E[kernel] = {T_DENSITY}", by=integrating),
        proof.have(COVARIANCE, by=integrating),
    ]


@theorem(
    "bs.conditional-density",
    BS2012.at("Section 4"),
    (
        "E[psi(|x - theta|^2)] = integral(psi(R^2*sigma^2*b)*share(b), b, 0, 1)",
        "E[psi(|u|^2)] = integral(psi(R^2*sigma^2*(1 - b))*share(b), b, 0, 1)",
    ),
    let="share(b) = b^(p/2 - 1)*(1 - b)^(k/2 - 1)/beta(p/2, k/2)",
    model="sphere(R)",
)
def density_given_the_radius(proof: Proof) -> list[Theorem]:
    """Given the radius of (X, U), the share of X in its square has a Beta density if k > 0.

    The direction of X - theta is uniform, so X has a density too.
    """
    return [proof.have(c.statement, by=radius_and_angles) for c in density_given_the_radius.claims]


@theorem(
    "bs.moment",
    BS2012.at("Theorem 6.1, note"),
    (
        Case("moment = tail(a + 2)/tail(0)", "defined(tail(a + 2))"),
        Case("moment = tail(a + 2)/tail(0)", "defined(moment)"),
    ),
    let=(
        "moment = E[(|x - theta|^2 + |u|^2)^(a + 2)],"
        " tail(m) = integral(t^((k + p)/2 + m - 1)*density(t/sigma^2), t, 0, oo)"
    ),
    model="spherical",
)
def moment_of_the_radius(proof: Proof) -> list[Theorem]:
    """The moment of order 2a + 4 of the radius is finite just when the integral of Lemma 6.2 is."""
    return [
        proof.assuming(case.assume).have(case.statement, by=radial_density)
        for case in moment_of_the_radius.claims
    ]
