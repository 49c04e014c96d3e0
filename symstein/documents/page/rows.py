"""The rows of a display: its columns put in order, and each row's label put on its relation."""

from symstein.documents.page.atoms import Atoms, TexAtom, label, listed, split, stems
from symstein.documents.page.glosses import condition_in, glossed
from symstein.documents.page.vocabulary import MEANS, RELATIONS, RISKS

_STATING = (*RELATIONS, ":=", "∼")
_COLUMN = TexAtom("sign", "&")


def rows_of(atoms: Atoms) -> list[Atoms]:
    rows: list[Atoms] = []
    for row in _by_columns(_by_cases(listed(atoms, "row"))):
        rows.append(_with_its_value(_with_its_case(row)))
        _take_tags(rows)
    return rows


def _by_cases(rows: list[Atoms]) -> list[Atoms]:
    """Rows that each give a mean under another condition on the same names. A row that begins
    with a relation then has the left side of the first."""
    cases = [_case_of(row) for row in rows]
    conditions = [condition for condition, _ in cases if condition]
    if len({*conditions}) < 2 or len({frozenset(stems(each)) for each in conditions}) > 1:
        return rows
    done: list[Atoms] = []
    left: Atoms = ()
    for row, (condition, rest) in zip(rows, cases, strict=True):
        own = tuple(a for a in (listed(rest, *RELATIONS) or [()])[0] if not a.is_sign("&", "gap"))
        rest = rest if own else (*left, *rest)
        left = (own or left) if condition else ()
        is_a_mean = condition and not stems(left).isdisjoint((*MEANS, *RISKS))
        marked = (glossed(a, condition) if a.is_sign(*RELATIONS) else a for a in rest)
        done.append(tuple(marked) if is_a_mean else row)
    return done


def _case_of(row: Atoms) -> tuple[Atoms, Atoms]:
    """A condition in its first or last column, and the rest of it."""
    cuts = [i for i, atom in enumerate(row) if atom.is_sign("&", "gap") or atom.kind == "prose"]
    for at in cuts:
        for case, rest in ((row[at:], row[:at]), (row[:at], row[at + 1 :])):
            condition = condition_in(tuple(a for a in case if not a.is_sign("&", "gap")))
            is_plain = stems(condition).isdisjoint((*MEANS, *RISKS))
            is_whole = any(a.is_sign(*RELATIONS) for a in rest) and rest[-1].kind != "prose"
            if condition and is_plain and is_whole and not rest[-1].is_sign(*RELATIONS):
                return condition, rest
    return (), row


def _by_columns(rows: list[Atoms]) -> list[Atoms]:
    """Chains that stand side by side, one after the other."""
    done: list[Atoms] = []
    waiting: list[list[Atoms]] = []
    for row in rows:
        cells = split(row, lambda atom: atom.is_sign("&"))
        pairs = [(cells[i], sum(cells[i + 1 : i + 2], ())) for i in range(0, len(cells), 2)]
        goes_on = any(all(a.is_sign("gap") for a in left) and right for left, right in pairs)
        if not (goes_on and len(pairs) <= len(waiting)):
            done += _in_order(waiting)
            waiting = [[] for _ in pairs] if len(pairs) > 1 and all(map(_states, pairs)) else []
        for column, (left, right) in zip(waiting, pairs, strict=False):
            column += [(*left, _COLUMN, *right)] * bool(left or right)
        done += [row] * (not waiting)
    return done + _in_order(waiting)


def _in_order(columns: list[list[Atoms]]) -> list[Atoms]:
    if columns and all(len(column) == 1 for column in columns):
        return [sum(((_COLUMN, *column[0]) for column in columns), ())[1:]]
    return [row for column in columns for row in column]


def _states(pair: tuple[Atoms, Atoms]) -> bool:
    left, right = pair
    return bool(left and right and right[0].is_sign(*_STATING)) and left[0].kind != "prose"


def _on_its_relation(row: Atoms, gloss: Atoms) -> Atoms:
    """Nothing, if it has none."""
    at = next((i for i, atom in enumerate(row) if atom.is_sign(*_STATING)), None)
    return () if at is None else (*row[:at], glossed(row[at], gloss), *row[at + 1 :])


def _with_its_case(row: Atoms) -> Atoms:
    """`theta = 0: ...`."""
    at = next((i for i, atom in enumerate(row) if atom.is_sign(":")), 0)
    case = tuple(atom for atom in row[:at] if not atom.is_sign("&", "gap"))
    is_a_case = condition_in(case) and not any(a.is_sign("∀", r"\exists", ":=") for a in case)
    return (_on_its_relation(row[at + 1 :], case) if is_a_case else ()) or row


def _with_its_value(row: Atoms) -> Atoms:
    """A value that is given beside a later step of a chain is not for the earlier ones."""
    if not next((a for a in row if not a.is_sign("&", "gap")), _COLUMN).is_sign(*RELATIONS):
        return row
    at = next((i for i, a in enumerate(row) if i > 2 and a.is_sign("gap", "&")), len(row))
    gloss = tuple(atom for atom in row[at:] if not atom.is_sign("&", "gap", ",", "."))
    value = condition_in(gloss)
    is_a_value = len(value) == 3 and value[1].is_sign("=") and label(value[2:]).isdigit()
    ending = tuple(atom for atom in row[-1:] if atom.is_sign(",", "."))
    return _on_its_relation(row[:at] + ending, value) if is_a_value else row


def _take_tags(rows: list[Atoms]) -> None:
    """Those of the last row, which may only go on with the relation of an earlier one."""
    tags = [atom for atom in rows[-1] if atom.is_group("tag")]
    rows[-1] = tuple(atom for atom in rows[-1] if not atom.is_group("tag"))
    for tag in tags:
        for at in reversed(range(len(rows))):
            if row := _on_its_relation(rows[at], tag.inside):
                rows[at] = row
                break
