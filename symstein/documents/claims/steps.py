"""One step of a display, ready to be judged."""

from dataclasses import dataclass

from symstein.documents.claims.assumptions import Attempt
from symstein.documents.claims.cases import UnreadCase
from symstein.documents.formats.contents import FilePlace


@dataclass(frozen=True)
class DisplayStep:
    """With no `attempts`, `doubts` says why. Otherwise they stand in the way of a refutation.
    `bounds` are those that the author put on names, such as "c <"."""

    place: FilePlace
    attempts: tuple[Attempt, ...] = ()
    doubts: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()
    bounds: tuple[str, ...] = ()
    # A formula for a name that has one already may be a new definition.
    may_define: bool = False
    may_not_be_asserted: bool = False
    # It is less than what the page says.
    only_refutes: bool = False
    # A refutation stands only if this is proved.
    premise: Attempt | None = None
    # And only if none of these may explain it.
    cases: tuple[UnreadCase, ...] = ()
    # What a proof needs: above all the cases, named in words, for which its parts were given.
    given_for: tuple[str, ...] = ()
    # Unread words about a part that it uses. They may explain any failure but a wrong sign.
    revisions: tuple[str, ...] = ()
    # The numbers in it that have no value, and are no part of a law.
    constants: frozenset[str] = frozenset()
