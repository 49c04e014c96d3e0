"""Rows to claims, each with the assumptions and the model that are in force for it.

A fault in a setting stays with the setting, and so reaches every claim that it would have reached.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from symstein.claimfiles.chains import links
from symstein.claimfiles.contents import NOTHING, ClaimStep, FileClaim, Passage, RefusedLine
from symstein.claimfiles.keywords import CONDITION, HEADINGS
from symstein.claimfiles.rows import TypedRow, rows
from symstein.errors import InputError, Stuck
from symstein.language import Reader
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.scanner import MAX_CHARACTERS, scan
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import DECLARATIONS

MAX_STEPS = 10_000
# Of the faults in its settings, a claim shows about so many characters.
_MAX_SHOWN = 1000


@dataclass(frozen=True)
class Defaults:
    assume: Passage = NOTHING
    model: Passage = NOTHING
    assume_fault: RefusedLine | None = None
    model_fault: RefusedLine | None = None

    def with_row(self, row: TypedRow, path: str) -> "Defaults":
        fault = row.fault
        if not (fault or row.last):
            fault = row.passage.fault(path, f"nothing follows `{row.keyword}`")
        if row.conditions:
            fault = fault or row.conditions[0].fault(path, "state this with `assume`")
        if row.keyword == "model":
            return replace(self, model=row.passage, model_fault=fault)
        # Among assumptions a line end separates, so each row becomes one line.
        line = Passage(" ".join(row.passage.text.split()), row.passage.lines[:1])
        if not fault and row.keyword == "let":
            try:
                line = replace(line, text=_with_each_let(line.text))
            except Refusal as refusal:
                fault = line.fault(path, refusal.message, refusal.position)
        if row.keyword != "assume":
            line = replace(line, text=f"{row.keyword} {line.text}")
        if len(self.assume.text) + len(line.text) >= MAX_CHARACTERS:
            message = f"the assumptions in force run over {MAX_CHARACTERS:,} characters"
            fault = fault or row.passage.fault(path, message)
        if fault:
            if earlier := self.assume_fault:
                more = f"\n{fault.message}" * (len(earlier.message) < _MAX_SHOWN)
                fault = replace(earlier, message=earlier.message + more)
            return replace(self, assume_fault=fault)
        return replace(self, assume=self.assume.followed_by(line))


def _with_each_let(line: str) -> str:
    """Among assumptions, the second item of `let a = 1, b = 2` would be an equation."""
    tokens = scan(line)
    starts = [
        tokens[i + 1].position
        for i, token in outermost(tokens[:-1])
        if token.kind in ("COMMA", "SEMI", "AND") and tokens[i + 1].text not in DECLARATIONS
    ]
    return " let ".join(line[a:b].strip() for a, b in pairwise([0, *starts, None]))


def read_claims(text: str, path: str) -> tuple[FileClaim, ...]:
    claims = _File(path).read(list(rows(text, path)))
    if not claims:
        raise InputError(f"{path} holds no claim")
    return tuple(claims)


class _File:
    def __init__(self, path: str) -> None:
        self.path = path
        self.claims: list[FileClaim] = []
        self.names: set[str] = set()
        self.steps = 0

    def read(self, found: list[TypedRow]) -> list[FileClaim]:
        setting, preamble = Defaults(), None
        # The heading or first line of the last claim, and the setting that no claim has used yet.
        above: TypedRow | None = None
        unused: TypedRow | None = None
        had_own_setting, since_section = False, 0
        for heading, own_rows, formula in _grouped(found):
            is_under_claim = above is not None and heading.indent > above.indent
            if heading.keyword == "section":
                if preamble and unused:
                    self._left_over(unused, since_section)
                setting = preamble = preamble or setting
                above = unused = None
                since_section = len(self.claims)
            elif heading.keyword in ("", "claim"):
                own = setting
                for row in own_rows:
                    own = own.with_row(row, self.path)
                if is_under_claim and had_own_setting and not heading.keyword:
                    message = (
                        "a claim has one statement or derivation: give this a `claim` of its own"
                    )
                    heading.fault = heading.fault or heading.passage.fault(self.path, message)
                else:
                    above, had_own_setting = heading, bool(own_rows)
                self._add(heading, formula, own)
                unused = None
            elif heading.keyword != "format":
                if is_under_claim and not heading.fault:
                    message = "a claim's own settings go between `claim NAME:` and its statement"
                    heading.fault = heading.passage.fault(self.path, message)
                if heading.fault and above and (is_under_claim or heading.keyword == CONDITION):
                    self._refuse_last(heading.fault)
                setting, above, unused = setting.with_row(heading, self.path), None, heading
        if unused:
            self._left_over(unused, since_section)
        return self.claims

    def _refuse_last(self, fault: RefusedLine, count: int = 1) -> None:
        self.claims[-count:] = [replace(c, fault=c.fault or fault) for c in self.claims[-count:]]

    def _left_over(self, setting: TypedRow, since_section: int) -> None:
        """It was probably meant for the claim above it, if there is one."""
        message = f"no claim follows this `{setting.keyword}`, which applies only to later ones"
        fault = setting.fault or setting.passage.fault(self.path, message)
        if len(self.claims) > since_section:
            self._refuse_last(fault)
        else:
            self._add(replace(setting, keyword="", fault=fault), setting, Defaults())

    def _add(self, heading: TypedRow, formula: TypedRow | None, setting: Defaults) -> None:
        path, line = self.path, heading.passage.lines[0]
        name = heading.passage.text if heading.keyword else ""
        fault = heading.fault or (formula and formula.fault)
        if formula is None:
            fault = fault or heading.passage.fault(path, "this claim has no statement")
        if name in self.names:
            fault, name = heading.passage.fault(path, f"another claim is named {name}"), ""
        self.names.update(filter(None, [name]))
        passage, assume = (formula or heading).passage, setting.assume
        steps: tuple[ClaimStep, ...] = (ClaimStep(fault.line if fault else line, passage),)
        fault = fault or setting.assume_fault or setting.model_fault
        if formula and not fault:
            try:
                steps, assume = links(passage), self._with_conditions(formula, setting)
            except Refusal as refusal:
                fault = passage.fault(path, refusal.message, refusal.position)
            except (InputError, Stuck) as error:
                fault = formula.conditions[-1].fault(path, getattr(error, "message", str(error)))
        self.steps += len(steps)
        if self.steps > MAX_STEPS:
            raise InputError(f"{path}:{line}: a file may hold {MAX_STEPS:,} steps")
        self.claims.append(
            FileClaim(path, line, name, passage.text, steps, assume, setting.model, fault)
        )
        if formula and formula.is_shared and formula.display:
            count = sum(claim.line >= formula.display for claim in self.claims[:-1]) + 1
            message = "this may be a condition for each row of the display: state it with `assume`"
            if count > 1:
                self._refuse_last(formula.conditions[-1].fault(path, message), count)

    def _with_conditions(self, formula: TypedRow, setting: Defaults) -> Passage:
        """The assumptions, and then the condition that a row of the formula states."""
        if not formula.conditions:
            return setting.assume
        if len({"".join(each.text.split()) for each in formula.conditions}) > 1:
            raise InputError("a derivation has one condition: state them all with `assume`")
        condition = formula.conditions[0].as_latex()
        texts = (condition.text, formula.passage.text)
        reader = Reader(setting.assume.text, setting.model.text or "normal", texts)
        stated = reader.assuming(condition.text)
        # As plain text, since any LaTeX would change how the other assumptions are spelt.
        plain = stated.reading(stated.expression("1")).assumptions[len(reader.assumptions) :]
        return setting.assume.followed_by(replace(condition, text=", ".join(plain)))


def _grouped(found: list[TypedRow]) -> Iterator[tuple[TypedRow, list[TypedRow], TypedRow | None]]:
    """Each row; or the heading of a claim, with its own settings and its formula."""
    at = 0
    while at < len(found):
        first, end = found[at], at + 1
        if first.keyword != "claim":
            yield first, [], None if first.keyword else first
        else:
            while end < len(found) and found[end].keyword not in ("", *HEADINGS):
                end += 1
            has_formula = end < len(found) and not found[end].keyword
            if not has_formula:
                # The settings that are not indented under it are then for the claims to come.
                ends = (i for i in range(at + 1, end) if found[i].indent <= first.indent)
                end = next(ends, end)
            yield first, found[at + 1 : end], found[end] if has_formula else None
            end += has_formula
        at = end
