"""A relation between two sides of a display, translated, with what it needs of the setting."""

from collections.abc import Sequence

from symstein.documents.claims.assumptions import Attempt, AttemptWriter
from symstein.documents.page.atoms import Atoms, TexAtom, Unread, label, stems, walk
from symstein.documents.setting import Condition, PageLaw, PageSetting
from symstein.documents.translation.calculus import extreme, is_everywhere
from symstein.documents.translation.translator import Translator, needs_of


class PageClaim:
    def __init__(
        self,
        setting: PageSetting,
        sides: tuple[Atoms, Atoms],
        relation: TexAtom,
        is_at_zero: bool,
        is_of_vectors: bool,
    ) -> None:
        self.setting, self.place = setting, relation.place
        if relation.text in ("<=", ">="):
            left, right = ("max", "min") if relation.text == "<=" else ("min", "max")
            sides = _for_all(sides[0], left), _for_all(sides[1], right)
        self.translator = translator = Translator(setting, is_of_vectors)
        self.needs = needs = translator.needs
        self.text, self.premise = extreme(translator, *sides) if relation.text == "=" else ("", "")
        count = 0
        if not self.text:
            left, count = translator.formula(sides[0]), len(needs.unknowns)
            self.text = f"{left} {relation.text} {translator.formula(sides[1])}"
            if relation.text == "!=":
                # It may say only that the sides are not the same function.
                self.premise = self.text.replace(" != ", " = ")
        self.one_sided = set(needs.unknowns[:count]) ^ set(needs.unknowns[count:])
        self.is_equation = relation.text == "="
        self.sides = sides
        numbers = (atom.text for atom in walk(sum(sides, ())) if atom.kind == "number")
        self.decimals = self.is_equation * max(
            (len(n.partition(".")[2]) for n in numbers), default=0
        )
        self.typed = stems(sum(sides, ())) | needs.words.difference(
            *(x.names for x in setting.laws)
        )
        self.is_at_zero = is_at_zero or "0" in needs.parameter_at
        if self.is_at_zero and len(needs.parameter_at) > 1:
            raise Unread("it has means at 0 and at other values")
        if self.is_at_zero:
            self._doubt_a_free_mean()
        if needs.has_mean and needs.has_free_data and not needs.has_posterior:
            self._doubt_the_reach()

    def _doubt_the_reach(self) -> None:
        """Data that are left over after a mean, on one side alone, may belong inside it."""
        sides = (needs_of(self.setting, side) for side in self.sides)
        if [side.has_mean for side in sides if side and side.has_free_data] == [True]:
            self.needs.doubts.append("it is not plain how far its mean reaches")

    def _doubt_a_free_mean(self) -> None:
        """Beside a mean at 0, the letter of the parameter may stand for any value."""
        for side in self.sides:
            names = [a for a in walk(side) if self.translator.is_target(a.stem)]
            if any(label(name.sub) == "0" for name in names):
                raise Unread(f"its mean at 0 may be that at {names[0].stem}_0")
            needs = needs_of(self.setting, side) if names else None
            if needs and not (needs.has_mean or needs.parameter_at):
                self.needs.provisos.append(f"that {names[0].stem} is 0 outside its means too")

    def attempt(self, laws: list[PageLaw], conditions: Sequence[Condition]) -> Attempt:
        targets = (law.estimand for law in laws if law.estimand and self.is_at_zero)
        return AttemptWriter(self.text, self.translator, laws).attempt(
            conditions, next(targets, "")
        )


def _for_all(side: Atoms, word: str) -> Atoms:
    """To be below a least value is to be below every value, and likewise above a greatest."""
    words = (word, {"min": "inf", "max": "sup"}[word])
    at = next((i for i, atom in enumerate(side) if atom.text in words and atom.sub), None)
    if at is None or not side[at + 1 :] or (at and not side[at - 1].is_sign("+")):
        return side
    name, *extent = side[at].sub
    is_plain = not any(a.is_sign("+", "-") for a in side[at:]) and name.stem not in stems(side[:at])
    return side[:at] + side[at + 1 :] if is_everywhere(extent) and is_plain else side
