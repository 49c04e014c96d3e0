"""Every command and public function, at the usual size and at ten times that or more.

"Cold" is a new process, with its imports. "Warm" is a further call in that process, on other
numbers, so that no answer is remembered.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np

import symstein as ss
from benchmarks.harness import best_of, clock, duration, python


def rule(terms: int, variant: int = 0) -> str:
    """A minimax rule for p >= 3, with so many rational terms."""
    parts = (f"1/({terms}*({n + 1 + variant} + |x|^2))" for n in range(terms))
    return f"(1 - {' - '.join(parts)})*x"


def claim_file(claims: int, variant: int = 0) -> str:
    kinds = (
        "div(x/({n} + |x|^2)) = p/({n} + |x|^2) - 2*|x|^2/({n} + |x|^2)^2",
        "E[1/chi2(p + {n})] = 1/(p + {n} - 2)",
        "risk(x/{n}) = p/{n}^2 + (1 - 1/{n})^2*|theta|^2",
        "laplacian(exp(-{n}*|x|^2)) = 2*{n}*(2*{n}*|x|^2 - p)*exp(-{n}*|x|^2)",
    )
    return "\n".join(kinds[n % 4].format(n=n + 3 + variant * claims) for n in range(claims))


def positive_part(variant: int) -> "ss.Estimator":
    return ss.Estimator(f"pos(1 - {7 + variant}/|x|^2)*x")


def inverse_power(order: int, constant: str) -> "ss.Estimator":
    return ss.Estimator(f"(1 - {constant}/|x|^{2 * order})*x")


def check(terms: int, variant: int) -> None:
    assert ss.check(f"minimax({rule(terms, variant)})", "p >= 3", timeout=100)


def check_file(claims: int, variant: int) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "many.claims")
        path.write_text(claim_file(claims, variant), encoding="utf-8")
        assert all(step.result for claim in ss.check_file(path) for step in claim.steps)


def assert_implements(p: int, variant: int) -> None:
    def code(x: np.ndarray, sigma: float) -> np.ndarray:
        return x * (1 - 1 / (2 + variant))

    ss.testing.assert_implements(code, f"x - x/{2 + variant}", p=p)


def assert_risk(p: int, variant: int) -> None:
    c = 2 + variant
    ss.testing.assert_risk(lambda x: x / c, f"(p + {c - 1}^2*lam)/{c}^2", p=p, vectorized=True)


def assert_unbiased(p: int, variant: int) -> None:
    c = 2 + variant

    def sure(x: np.ndarray) -> np.ndarray:
        return (1 - 1 / c) ** 2 * (x * x).sum(-1) + p * (2 / c - 1)

    ss.testing.assert_unbiased(sure, f"x/{c}", p=p, vectorized=True)


def estimators() -> ModuleType:
    """Imported inside a call, whose cold time includes that."""
    return import_module("symstein.estimators")


def data(variant: int, *shape: int) -> np.ndarray:
    return np.random.default_rng(variant).normal(size=shape)


def regression(rows: int, variant: int) -> None:
    form = estimators().from_regression(data(variant, rows, 50), data(variant + 2, rows))
    form.estimate(ss.catalogue.james_stein_unknown_scale())


def replicates(coordinates: int, variant: int) -> None:
    form = estimators().from_replicates(data(variant, 10, coordinates))
    form.estimate(ss.catalogue.james_stein_unknown_scale())


def with_matrices(factors: int, variant: int) -> None:
    product = "*".join("AB"[n % 2] for n in range(factors))
    claim = f"E[x'*{product}*x] + {variant} = tr({product}*Sigma) + {variant}"
    assert ss.check(claim, "x ~ N(0, Sigma), matrix A, B", timeout=100)


def covariance_curve(p: int, variant: int) -> None:
    rule, root = ss.Estimator("(1 - 3/|x|^2)*x", "x ~ N(theta, Sigma)"), data(variant, p, 2 * p)
    rule.risk_curve(theta=np.outer(np.linspace(0, 3, 20), np.ones(p)), Sigma=root @ root.T / p)


def curve(model: str) -> Callable[[int, int], object]:
    return lambda n, v: positive_part(v).risk_curve(np.linspace(0, 10, n), p=10, model=model)


# What is called, on what, the two sizes, and the call for a size and a variant.
CALLS: list[tuple[str, str, tuple[int, int], Callable[[int, int], object]]] = [
    ("`check`, minimax", "terms", (2, 20), check),
    ("`check`, with matrices", "factors", (2, 20), with_matrices),
    (
        "`derive`, a posterior moment",
        "in the exponent",
        (2, 20),
        lambda n, v: ss.derive(f"E[m^{n} | K]", f"K ~ Poisson(m), m ~ Gamma(a, rate={2 + v})"),
    ),
    (
        "`posterior`",
        "in the exponent",
        (1, 10),
        lambda n, v: ss.posterior(f"|theta|^{2 * n}*exp(-|theta|^2/{2 + v})", timeout=100),
    ),
    ("`check_file`", "claims", (20, 1000), check_file),
    (
        "`derive`, a moment",
        "in the exponent",
        (2, 20),
        lambda n, v: ss.derive(f"E[chi2(p + {v}, c)^{n}]"),
    ),
    ("`Estimator.sure`", "terms", (2, 20), lambda n, v: ss.Estimator(rule(n, v)).sure()),
    (
        "`Estimator.risk`",
        "in the exponent",
        (1, 10),
        lambda n, v: inverse_power(n, f"{1 + v}").risk(),
    ),
    (
        "`Estimator.minimax_region`",
        "in the exponent",
        (1, 10),
        lambda n, v: inverse_power(n, f"{1 + v}*a").minimax_region("a", f"p >= {4 * n - 1}"),
    ),
    ("a rule on data", "terms", (2, 20), lambda n, v: ss.Estimator(rule(n, v))(np.ones(10))),
    ("a rule on data", "rows", (10**5, 10**6), lambda n, v: positive_part(v)(np.ones((n, 10)))),
    (
        "`risk_curve`",
        "terms",
        (2, 20),
        lambda n, v: ss.Estimator(rule(n, v)).risk_curve(np.linspace(0, 10, 200), p=10),
    ),
    ("`risk_curve`", "points", (200, 10**4), curve("normal")),
    ("`risk_curve`, t(5)", "points", (200, 10**4), curve("t(5)")),
    ("`risk_curve`, with a covariance", "coordinates", (50, 500), covariance_curve),
    ("`sure_at`", "rows", (10**5, 10**6), lambda n, v: positive_part(v).sure_at(data(v, n, 10))),
    (
        "`tune`",
        "coordinates",
        (10**5, 10**6),
        lambda n, v: ss.Estimator("soft(x, c)").tune(data(v, n), "c"),
    ),
    (
        "`export_module`",
        "terms",
        (2, 20),
        lambda n, v: estimators().export_module(ss.Estimator(rule(n, v))),
    ),
    ("`from_regression`", "rows", (10**3, 10**5), regression),
    ("`from_replicates`", "coordinates", (10**3, 10**5), replicates),
    ("`risk_at`", "digits", (50, 500), lambda n, v: positive_part(v).risk_at(2, p=10, digits=n)),
    (
        "`simulate`",
        "draws",
        (10**5, 10**6),
        lambda n, v: ss.simulate(positive_part(v), [0, 3], p=10, draws=n),
    ),
    ("`assert_implements`", "coordinates", (10, 500), assert_implements),
    ("`assert_risk`", "coordinates", (10, 100), assert_risk),
    ("`assert_unbiased`", "coordinates", (10, 100), assert_unbiased),
]

# The command, on what, the two sizes, and its arguments for a size.
COMMANDS: list[tuple[str, str, tuple[int, int], Callable[[int], list[str]]]] = [
    ("check", "terms", (2, 20), lambda n: [f"minimax({rule(n)})", "--assume=p >= 3"]),
    ("check", "claims", (20, 1000), lambda n: [f"{n}.claims"]),
    ("derive", "terms", (2, 20), lambda n: [f"sure({rule(n)})"]),
    ("study", "terms", (2, 20), lambda n: [rule(n), "--plot=risk.png"]),
    ("export", "terms", (2, 20), lambda n: [rule(n)]),
    ("verify", "entries", (1, 94), lambda n: ["bs.example-4.1.display"] if n == 1 else []),
    ("report", "claims", (20, 1000), lambda n: [f"{n}.claims", "--format=html"]),
]


def cold_and_warm(index: int, size: int) -> list[float]:
    call = CALLS[index][-1]
    return [best_of(lambda v=variant: call(size, v), 1) for variant in (0, 1)]


def command_seconds(command: str, arguments: list[str], size: int) -> float:
    with TemporaryDirectory() as folder:
        Path(folder, f"{size}.claims").write_text(claim_file(size), encoding="utf-8")
        start = clock()
        python("-m", "symstein", command, *arguments, folder=Path(folder))
        return clock() - start


def row(work: str, unit: str, sizes: tuple[int, int], times: list[str]) -> dict[str, str]:
    return {
        "Work": work,
        "Sizes": f"{sizes[0]:,} and {sizes[1]:,} {unit}",
        "Usual: cold, warm": times[0],
        "Large: cold, warm": times[1],
    }


def or_failed(measure: Callable[..., list[float]], *arguments: object) -> str:
    with suppress(subprocess.CalledProcessError):
        return ", ".join(map(duration, measure(*arguments)))
    return "no answer"


def in_new_process(index: int, size: int) -> list[float]:
    return json.loads(python("-m", "benchmarks.sizes", str(index), str(size)))


def rows() -> Iterator[dict[str, str]]:
    for command, unit, sizes, arguments in COMMANDS:
        times = [
            or_failed(lambda *a: [command_seconds(*a)], command, arguments(n), n) for n in sizes
        ]
        yield row(f"`symstein {command}`", unit, sizes, times)
    for index, (work, unit, sizes, _) in enumerate(CALLS):
        yield row(work, unit, sizes, [or_failed(in_new_process, index, n) for n in sizes])


if __name__ == "__main__":
    print(json.dumps(cold_and_warm(*map(int, sys.argv[1:]))))
