"""Section 4: an unknown scale, estimated from the residual u."""

from symstein.proving import Fault, Proof, Theorem, erratum

from .sources import BS2012


@erratum(
    "bs.example-4.1.display",
    BS2012.at("Example 4.1"),
    Fault.MISPRINT,
    printed="|g|^2 + 2*div(g) = r(t)^2/t - 2*((p - 2)*r(t)/t - 2*r'(t))",
    corrected=(
        "|g|^2 + 2*div(g) = r(t)^2/t - 2*((p - 2)*r(t)/t + 2*r'(t))",
        "|g|^2 + 2*div(g) <= 0",
    ),
    witness="p = 3, r(s) = s/(1 + s), |x|^2 = 1",
    effect="The bound on the next line stands, but needs the corrected sign.",
    let="t = |x|^2, g = -r(t)*x/t",
    assume="p >= 3, 0 <= r <= 2*(p - 2), r' >= 0",
)
def baranchik_inequality(proof: Proof) -> Theorem:
    """Baranchik's field meets Stein's differential inequality; r' enters with a plus sign."""
    return (
        proof.calc("|g|^2 + 2*div(g)")
        .eq("r(t)^2/t - 2*((p - 2)*r(t)/t + 2*r'(t))")
        .le("r(t)^2/t - 2*(p - 2)*r(t)/t")
        .le("0")
        .qed()
    )
