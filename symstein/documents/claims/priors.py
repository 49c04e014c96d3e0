"""Whether a plain mean is given a parameter or over its prior. The words say, or the formula."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symstein.documents.setting import Averaging, PageLaw
from symstein.documents.translation.context import OBSERVATION, Needs

_MEAN = re.compile(r"\bE\[|\b(?:P|Var|Cov)\(")
_MEAN_OR_RISK = re.compile(rf"{_MEAN.pattern}|\brisk\(")


@dataclass(frozen=True)
class PriorReading:
    """The priors that are taken. What it `needs` is not what the page says, so that a proof is
    conditional."""

    laws: list[PageLaw]
    needs: str = ""


def plain_mean_readings(
    claim: str, needs: Needs, priors: list[PageLaw], said: Averaging | None
) -> list[PriorReading]:
    """The reading that is taken, and then its rivals."""
    free = {law.word for law in priors} & names_outside_means(claim, needs)
    fixed = held_fixed(priors)
    if said and said.is_over and said.is_plain and not (free and len(priors) > 1):
        return [PriorReading(priors), *[PriorReading([])] * (not free and is_linear(claim, needs))]
    if said and not said.is_over:
        rest = [x for x in priors if said.name not in ("", x.stem) and x.word not in free]
        rivals = [PriorReading([], fixed)] * bool(rest)
        if not (said.is_plain or free):
            rivals.append(PriorReading(priors, "its means taken over the prior"))
        return [PriorReading(rest), *rivals]
    is_near = any(law.where.reach.is_open or law.names & needs.words for law in priors)
    if not (is_near or said):
        return [PriorReading([])]
    if free:
        rest = [law for law in priors if law.word not in free]
        taken = PriorReading(rest, fixed * bool(said and not rest))
        return [taken, *[PriorReading([], fixed)] * bool(rest)]
    return [PriorReading(priors), PriorReading([], "" if is_linear(claim, needs) else fixed)]


def names_outside_means(claim: str, needs: Needs) -> set[str]:
    """The variable of an integral is not free."""
    outside = _outside_means(claim, needs)
    return set() if "integral(" in outside else set(_names(outside))


def held_fixed(priors: list[PageLaw]) -> str:
    return f"{' and '.join(law.word for law in priors)} held fixed"


def _names(text: str) -> list[str]:
    return [re.sub(r"_[ijl]$", "", word) for word in re.findall(r"[A-Za-z]\w*", text)]


def _end_of(mean: re.Match[str]) -> int:
    depth, end, text = 1, mean.end(), mean.string
    while depth and end < len(text):
        depth, end = depth + (text[end] in "([") - (text[end] in ")]"), end + 1
    return end


def names_in_each_mean(claim: str, needs: Needs) -> Iterator[set[str]]:
    """With those of the definitions that stand there."""
    for text in (claim, *needs.lets.values()):
        for found in _MEAN_OR_RISK.finditer(text):
            inside = text[found.end() : _end_of(found)] + f" {OBSERVATION}" * found[0].islower()
            lets = {_names(head)[0]: body for head, body in needs.lets.items()}
            while used := lets.keys() & _names(inside):
                inside += "".join(f" ; {lets.pop(word)}" for word in used)
            yield {*_names(inside.replace(OBSERVATION, "")), *re.findall(OBSERVATION, inside)}


def _without_means(text: str) -> str:
    """Each mean that is linear becomes @, and each variance or covariance @^2."""
    while found := _MEAN.search(text):
        end = _end_of(found)
        text = text[: found.start()] + ("@" if found[0][0] in "EP" else "@^2") + text[end:]
    return text


def _outside_means(claim: str, needs: Needs) -> str:
    """With the definitions that stand there."""
    text, lets = _without_means(claim), {}
    for head, body in needs.lets.items():
        word, *arguments = _names(head)
        lets[word] = re.sub(rf"\b(?:{'|'.join(arguments)})\b", "c", body) if arguments else body
    while used := lets.keys() & _names(text):
        text += "".join(f" ; {_without_means(lets.pop(word))}" for word in used)
    return text


def is_linear(claim: str, needs: Needs) -> bool:
    """In its means. If it then holds at each parameter, it holds over any prior."""
    text = _without_means(claim)
    if _outside_means(claim, needs).count("@") > text.count("@") or "!=" in text:
        return False
    while (shorter := re.sub(r"\([^()@]*\)|\|[^|@]*\|(?=\^)", "c", text)) != text:
        text = shorter
    terms = [term.strip() for term in re.split(r" (?:[-+]|[<>]?=|[<>]) ", text)]
    is_plain = (re.fullmatch(r"(?:[^@]*\*|- ?)?@(?:[*/][^@]*)?|[^@]*", term) for term in terms)
    return all(is_plain) and not re.search(r"[(|]", text)
