"""`check`: one claim, judged in a worker process. Nothing here imports SymPy."""

from dataclasses import dataclass, replace

from symstein.reading import Reading
from symstein.results import Result, Verdict
from symstein.worker import OverLimit, checked_texts, checked_timeout, run_limited

# These have steps or a repair.
EXPLAINED = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.REFUTED)
_SHOWN_CHARACTERS = 500
# With more time than this, the search loads its methods as it needs them, and so starts sooner.
_ROOM_FOR_IMPORTS_SECONDS = 5


@dataclass(frozen=True)
class Question:
    """A claim as it was typed. A step of a derivation takes its defaults from the whole `chain`."""

    claim: str
    assume: str = ""
    model: str = "normal"
    chain: str = ""

    def unread(self) -> Reading:
        """What stands for the reading, where even that was too much work."""
        claim, assume, model = (
            text[:_SHOWN_CHARACTERS] for text in (self.claim, self.assume, self.model)
        )
        return Reading(claim, "", (), (assume,) if assume else (), model, "as named")


def check(claim: str, assume: str = "", model: str = "normal", timeout: float = 10) -> Result:
    """Prove or refute a claim for every value of its symbols that the assumptions allow.

    The verdict is `unknown` if `timeout` seconds or 1 GB of memory run out. Text that cannot be
    read, and assumptions that nothing meets, raise `InputError`. The steps and the repair are
    worked out when the result is first read beyond its verdict, within the same limit.

    >>> check("E[1/chi2(p)] = 1/(p - 2)", assume="p > 2").verdict
    <Verdict.PROVED: 'proved'>
    """
    question = Question(*checked_texts(claim=claim, assume=assume, model=model))
    return _deferring(EXPLAINED, question, timeout)


def answer(question: Question, timeout: float) -> Result:
    """The verdict, with the repair of a refuted claim. A proof is written only if it is read."""
    return _deferring((Verdict.PROVED,), question, timeout)


def _deferring(verdicts: tuple[Verdict, ...], question: Question, timeout: float) -> Result:
    result = _asked("decided", question, timeout)
    if result.verdict not in EXPLAINED:
        return result

    def explained() -> Result:
        fuller = _asked("explained", question, timeout)
        return fuller if fuller.verdict is result.verdict else result

    return result.explained_by(explained) if result.verdict in verdicts else explained()


def _asked(work: str, question: Question, timeout: float) -> Result:
    timeout = checked_timeout(timeout)
    # A search that stops by itself can say where it got stuck, and its worker stays warm.
    budget = timeout - min(0.1 * timeout, 1)
    module = "preloaded" if timeout < _ROOM_FOR_IMPORTS_SECONDS else "judging"
    try:
        result: Result = run_limited(
            f"{__name__}.{module}:{work}", question, budget, timeout=timeout
        )
    except OverLimit as over:
        nothing = Result(Verdict.UNKNOWN, question.unread())
        result = cut_short(nothing if over.partial is None else over.partial, str(over))
        if over.is_of_time and result.verdict is Verdict.UNKNOWN:
            return replace(result, ran_out_of_time=True)
    return result


def cut_short(latest: Result, why: str) -> Result:
    """The last answer before the work had to stop. A verdict that was reached stands."""
    if latest.verdict is not Verdict.UNKNOWN:
        return latest
    return replace(latest, note="; ".join(filter(None, (latest.note, why))))
