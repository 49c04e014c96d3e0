"""Declarations and conditions, each added to the setting with its scope."""

from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    as_name,
    as_signs,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.heads import head_of
from symstein.documents.page.sentences import Sentence
from symstein.documents.page.vocabulary import IDENTITY, INDICES, RELATIONS, has_ellipsis
from symstein.documents.scopes import Extent, Scopes, TextScope
from symstein.documents.setting import (
    Condition,
    Doubt,
    Meaning,
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
    Proviso,
)
from symstein.documents.translation.translator import needs_of
from symstein.language.syntax.vocabulary import MATRIX_KINDS, is_letter

COUNT_LETTERS = ("d", "k", "m", "n", "p", "N")
TUNING_LETTERS = ("a", "b", "c", "alpha", "beta", "gamma", "rho", "tau", "zeta")
_SUBJECTS = ("real", "vector", "function", "unknown", "field", *MATRIX_KINDS)
_RANDOM_LETTERS = tuple("STUVWXYZ")


def _bounds(sides: list[Atoms], signs: list[str], at: int) -> set[str]:
    """From which sides one of these is bounded: `<` is from above."""
    if signs == ["∈"]:
        ends = zip("><", listed(sides[1][0].inside), strict=False)
        return {side for side, end in ends if not any(atom.is_sign("∞") for atom in end)}
    mirrored = {"<": ">", ">": "<"}
    before = {mirrored.get(sign[0], sign[0]) for sign in signs[max(at - 1, 0) : at]}
    return before | {sign[0] for sign in signs[at : at + 1]}


def _is_a_set(meaning: Meaning | None) -> bool:
    return isinstance(meaning, PageDefinition) and meaning.body[0].text != "ℝ"


class Gatherer:
    """The setting, and the scopes that are open where its next fact is stated."""

    def __init__(self) -> None:
        self.setting, self.scopes = PageSetting(), Scopes()
        self.stated_in: dict[PageLaw, Sentence] = {}
        # The order of the last law that a displayed formula has followed.
        self.last_used = 0
        # Words by which the second part of every normal law may be no variance.
        self.second_part = ""

    def declare(
        self,
        atom: TexAtom,
        kind: str,
        detail: str = "",
        extent: Extent = Extent.DOCUMENT,
        shape: tuple[str, ...] = (),
    ) -> None:
        head = head_of((replace(atom, sup=()) if label(atom.sup) == "2" else atom,))
        if not head or (head.atom.stem in (*INDICES, "I") and not head.labels):
            return
        kind = "vector" if head.index and kind == "real" else kind
        old = self.setting.find(head.atom)
        meaning = old.meaning if old and not old.values and old.meaning.word == head.word else None
        if isinstance(meaning, PageLaw) and kind != "unread":
            return
        if isinstance(meaning, PageDefinition) and kind in (
            "real",
            "vector",
            "integer",
            *MATRIX_KINDS,
        ):
            is_free = meaning.word in TUNING_LETTERS or kind in ("vector", *MATRIX_KINDS)
            if meaning.where.reach.is_open or meaning.arguments or not is_free:
                return
        if isinstance(meaning, PageDeclaration) and meaning.kind != "unread":
            is_vaguer = (kind, meaning.kind) in (
                ("unknown", "field"),
                ("unknown", "function"),
                ("real", "dimension"),
                ("real", "integer"),
                ("integer", "dimension"),
            )
            if kind == meaning.kind or {kind, meaning.kind} <= {*MATRIX_KINDS}:
                shape = shape or meaning.shape
                kind = meaning.kind if kind == "matrix" and meaning.where.sentence.is_open else kind
            if is_vaguer and (kind != "unknown" or meaning.where.paragraph.is_open):
                return
        self.setting.add(
            PageDeclaration(
                self.scopes.where(atom.place, extent),
                head.atom.stem,
                head.labels,
                kind,
                detail,
                shape,
            )
        )

    def declare_new(self, atoms: Atoms, kind: str) -> None:
        for atom in walk(atoms):
            if atom.kind == "name" and is_letter(atom.stem) and not self.setting.find(atom):
                self.declare(atom, kind)

    def doubt(self, atoms: Atoms, extent: Extent) -> None:
        where = self.scopes.where(atoms[0].place, extent, any(a.is_sign("=") for a in atoms))
        self.setting.add(Doubt(where, "a condition", frozenset(stems(atoms) - {*INDICES} or "?")))

    def free(self, atom: TexAtom) -> None:
        """It may have any value again."""
        self.setting.add(
            Condition(self.scopes.where(atom.place, Extent.DOCUMENT), (), atom.stem, frozenset())
        )

    def forget(self, stem: str) -> None:
        """What an earlier section assumed of a letter is not said of it when it is new."""
        ended, setting = TextScope(is_open=False), self.setting
        for old in setting.conditions:
            if stem in stems(old.atoms) and old.holds and not old.where.section.is_open:
                old.where = replace(old.where, scope=ended, reach=self.scopes.document)
        setting.doubts = [d for d in setting.doubts if d.names != {stem} or d.where.section.is_open]

    def end_special_cases(self) -> None:
        setting, sentence = self.setting, self.scopes.sentence
        if setting.circumstance and setting.circumstance.where.sentence is not sentence:
            setting.circumstance = None
        setting.wordings = [
            wording
            for wording in setting.wordings
            if wording.where.sentence is sentence or wording.where.extent is Extent.INTRODUCED
        ]
        for meaning in (each for meanings in setting.meanings.values() for each in meanings):
            where = meaning.where
            if getattr(meaning, "is_tacit", False) and where.extent is not Extent.DOCUMENT:
                if where.sentence is not sentence:
                    meaning.where = replace(where, scope=TextScope(is_open=False))
        for condition in list(self.setting.conditions):
            where = condition.where
            is_special = where.extent in (Extent.SENTENCE, Extent.PASSING) and where.reach.is_open
            if is_special and "=" in condition.sides and where.sentence is not self.scopes.sentence:
                self.free(TexAtom("name", condition.subject, place=where.place))

    def equal_coordinates(self, sides: list[Atoms], extent: Extent) -> None:
        """theta_1 = ... = theta_p, with or without their common value."""
        first = sides[0][0]
        indexed = [side for side in sides if side and side[0].stem == first.stem and side[0].sub]
        if label(first.sub) != "1" or indexed[-1][0].sub != self.setting.dimension:
            self.doubt(sides[0], extent)
            return
        self.constant_vector(
            replace(first, sub=()), () if sides[-1] is indexed[-1] else sides[-1], extent
        )

    def constant_vector(self, name: TexAtom, value: Atoms, extent: Extent) -> None:
        if not value:
            value = (TexAtom("name", "level", place=name.place),)
            self.declare(value[0], "real")
        ones = () if label(value) == "0" else as_name("𝟙")
        self.condition((name, *as_signs("="), *value, *ones), extent)

    def membership(self, left: Atoms, right: Atoms, extent: Extent) -> None:
        for member in listed(left):
            if len(member) != 1 or member[0].kind != "name" or len(right) != 1:
                if not has_ellipsis(member) and not (right and right[0].text == "ℝ"):
                    self.doubt(left, extent)
                continue
            atom, space = member[0], right[0]
            size = space.sup if label(space.sup) != "plus" else ()
            space = replace(space, text="ℝ") if space.text == "R" else space
            if space.kind == "group" and len(listed(space.inside)) == 2 and space.text != "set":
                self.condition((atom, TexAtom("sign", "∈"), space), extent)
            elif space.text == "ℝ" and any(each.is_sign("*") for each in size):
                self.declare(atom, "matrix", shape=self.shape_of(atom, size))
            elif space.text == "ℝ" and size:
                self.declare(atom, "vector", shape=self.sizes(size))
                for law in self.setting.laws:
                    if law.where.sentence.is_open and not (law.is_vector or law.labels):
                        if law.family == "normal" and atom.stem in (law.stem, label(law.parts[0])):
                            law.is_vector, law.dimension = True, size
                if not self.setting.dimension or any(
                    atom.stem in stems(() if law.design else law.parts[0]) | {law.stem}
                    for law in self.setting.laws
                    if law.parts
                ):
                    self.setting.dimension = size
            elif space.text in ("ℝ", "ℤ", "ℕ"):
                self.declare(atom, "real" if space.text == "ℝ" else "integer")
                if space.text == "ℝ" and space.is_bare:
                    self.forget(atom.stem)
                if space.text == "ℕ" or not space.is_bare:
                    self.condition((atom, *as_signs(">", "0")), extent)
            elif atom.text in INDICES and (has_ellipsis(right) or space.is_group("[]")):
                self.index_range(listed(space.inside)[-1])
            elif space.text != "Theta" or _is_a_set(self.setting.plain("Theta")):
                self.doubt(left, extent)
            if space.text in ("ℝ", "Theta"):
                self.free(atom)

    def sizes(self, size: Atoms) -> tuple[str, ...]:
        """The letters of n, or of n x p."""
        self.declare_new(size, "dimension")
        parts = listed(size, "*")
        is_plain = all(len(part) == 1 and part[0].kind == "name" for part in parts)
        return tuple(part[0].stem for part in parts) if is_plain else ()

    def shape_of(self, matrix: TexAtom, size: Atoms) -> tuple[str, ...]:
        """One such as n x (p + 1) is not read. Any size then does, but for the page's letters."""
        if not (shape := self.sizes(size)) and size:
            where = self.scopes.where(matrix.place, Extent.LASTING)
            record = Proviso if stems(size) else Doubt
            self.setting.add(record(where, f"the size of {matrix.stem}", frozenset([matrix.stem])))
        return shape

    def index_range(self, last: Atoms, index: str = "") -> None:
        self.declare_new(last, "dimension")
        self.setting.dimension = last
        laws = [law for law in self.setting.laws if law.index and law.where.sentence.is_open]
        for law in [law for law in laws if law.index == index] or laws:
            if law.dimension and (own := label(law.dimension)) != label(last):
                law.grant(f"{law.word} has {label(last)} coordinates, and not {own}")
            law.dimension = last

    def mapping(self, left: Atoms, right: Atoms) -> None:
        """h : R^d -> R^d."""
        ends = listed(right, "→")
        if len(ends) == 2 and all(ends):
            is_field = ends[1][0].text == "ℝ" and label(ends[1][0].sup) not in ("", "plus")
            for name in listed(left):
                shape = self.sizes(ends[0][0].sup) if label(ends[0][0].sup) != "plus" else ()
                self.declare(name[0], "field" if is_field else "function", shape=shape)
                if ends[1][0].is_group("()", "[)") and label(ends[1][0].inside[:1]) == "0":
                    sign = ">" if ends[1][0].text == "()" else ">="
                    self.condition((name[0], *as_signs(sign, "0")), Extent.LASTING)

    def condition(self, atoms: Atoms, extent: Extent) -> None:
        sides = listed(atoms, *RELATIONS, "∈")
        if len(names := listed(sides[0])) > 1 and not has_ellipsis(atoms):
            for name in names:
                self.condition((*name, *atoms[len(sides[0]) :]), extent)
            return
        if any(atom.is_sign("∞") for atom in sides[-1]) and stems(sides[0]) & {"𝔼", "E"}:
            # That means exist is granted wherever a function is unknown.
            return
        signs = [atom.text for atom in atoms if atom.is_sign(*RELATIONS, "∈")]
        order = [1, 0, 2] if len(sides) == 3 else range(len(sides))
        at = next(
            (i for i in order if head_of(sides[i]) and sides[i][0].stem not in IDENTITY), None
        )
        atom, is_value = None if at is None else sides[at][0], "=" in signs
        if atom and atom.text in INDICES:
            if len(sides) == 3 and label(sides[0]) == "1":
                self.index_range(sides[2])
            return
        if (
            atom
            and self._introduces(atom, sides, signs)
            and extent is Extent.PASSING
            and not is_value
        ):
            extent = Extent.INTRODUCED
        if (needs := needs_of(self.setting, atoms)) is None:
            self.doubt(atoms, extent)
            return
        is_on_data = any(isinstance(meaning, PageLaw) for meaning in needs.meanings.values())
        if (
            is_on_data
            and label(sides[-1]) == "0"
            and (signs == ["!="] or sides[0][0].is_group("‖‖"))
        ):
            # Statements are about almost every point.
            return
        if atom and at is not None:
            subject = use.meaning.word if (use := self.setting.find(atom)) else atom.stem
            bounds = _bounds(sides, signs, at)
        else:
            own = {w for w, m in needs.meanings.items() if getattr(m, "kind", "") in _SUBJECTS}
            parameters = (stems(sum(law.parts, ())) for law in self.setting.laws)
            of_laws = set().union(*parameters)
            own = {word for word in own if needs.meanings[word].stem not in of_laws} or own
            subject, bounds = own.pop() if len(own) == 1 else "", set()
        where = self.scopes.where(atoms[0].place, extent, is_value)
        self.setting.add(Condition(where, atoms, subject, frozenset(bounds | ({"="} & {*signs}))))

    def _introduces(self, atom: TexAtom, sides: list[Atoms], signs: list[str]) -> bool:
        """A bound explains a new letter as a number."""
        is_function = any(len(side) == 2 and side[0] is atom for side in sides)
        if self.setting.find(atom) or atom.text in _RANDOM_LETTERS or not is_letter(atom.stem):
            return False
        if signs == ["!="] and isinstance(self.setting.plain(atom.stem.upper()), PageLaw):
            return False
        least = label(sides[-1]) if signs[0][0] in ">=" else ""
        is_count = atom.text in COUNT_LETTERS and least.isdigit() and least[0] != "0"
        self.declare(atom, "function" if is_function else "dimension" if is_count else "real")
        return True

    def is_of_a_design(self, atoms: Atoms) -> bool:
        """Whether it equates a product of a plain matrix with a multiple of the identity."""
        needs, sides = needs_of(self.setting, atoms), listed(atoms, "=")
        if not needs or needs.lets or needs.unexplained or len(sides) != 2:
            return False
        kinds = [getattr(meaning, "kind", "") for meaning in needs.meanings.values()]
        is_plain = {*kinds} <= {"matrix", "dimension", "real"} and kinds.count("matrix") == 1
        return is_plain and sides[1][-1].stem in IDENTITY and len(sides[0]) == 2

    def is_simple(self, atoms: Atoms) -> bool:
        """Whether a relation only bounds parameters, and so could be no theorem."""
        needs = needs_of(self.setting, tuple(a for a in atoms if not a.is_sign(",")))
        sides = listed(atoms, *RELATIONS, "∈")
        has_subject = any(
            all(len(name) == 1 and name[0].kind == "name" for name in listed(side))
            for side in sides
            if side
        )
        is_plain = needs and not needs.has_operator and not needs.lets
        return bool(
            is_plain
            and has_subject
            and needs
            and not any(isinstance(m, PageLaw) for m in needs.meanings.values())
        )
