"""Declarations of matrices, and of vectors with a size of their own."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symstein.language.resolution.implicit import is_a_regression
from symstein.language.resolution.variables import Item, is_a_law, normal_parts, spelt
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import (
    DECLARATIONS,
    INDICES,
    MATRIX_KINDS,
    Names,
    is_function_word,
    is_letter,
)

_NO_NAMES = ("oo", "pi", "ones", "regular", "increasing", "decreasing")
_SIZES = ("( NAME|NUMBER )", "( NAME|NUMBER COMMA NAME|NUMBER )")


def without_matrices(listed: list[Item], source: str, names: Names) -> list[Item]:
    """Enter the matrices and the sizes into `names`, and give back the other items."""
    kept = list(_declaring(list(_with_keywords_first(listed)), source, names))
    headed = (_joined(item, names) for item in kept if _has_keyword(item, DECLARATIONS))
    declared = {word.text: keyword.text for keyword, word, *_ in headed}
    for token in _plainly_matrices(kept, names):
        if token.text not in (*declared, *names.kinds) and not token.is_capital:
            _declare(token, "matrix", (), names)
    if not names.sizes and all(token.text not in ("I", "diag") for item in kept for token in item):
        return kept
    _note_abbreviations(kept, names)
    if names.sizes and any(_declares_u(item) for item in kept):
        names.letters["u"] = "u_residual"
    kept = [*_coefficients(kept, declared, names), *_with_sized_vectors(kept, names)]
    for item in list(kept) if "r" not in declared else ():
        if spells(item, 0, "rank") and spells(item, len(item) - 2, "= r"):
            kept.append(spelt(item[-1], "real", "r"))
    is_sized = any(is_a_law(item) or spells(item, 0, "x|theta SET") for item in kept)
    if (size := names.common_size) and not is_sized:
        kept.append([Token("NAME", "x", 0), Token("SET", "vector", 0, size)])
    return kept


def _declares_u(item: Item) -> bool:
    """Beside matrices, a u that is declared is a fixed vector, and not the residual."""
    words = [token.text for token in item]
    return words in (["vector", "u"], ["u"]) or (words == ["u", "vector"] and item[1].style != "k")


def enter_sizes(assumed: list[Item], names: Names) -> None:
    """Once the parts of the setting have their letters, every other size is a name of its own."""
    for item in assumed:
        if spells(item, 0, "NAME = NUMBER") and not item[3:] and names.role(item[0].text) == "p":
            names.dimension = item[2].text
    for word, sizes in names.sizes.items():
        for size in sizes:
            if names.role(size) in ("p", "k"):
                names.restated |= {size}
            elif names.role(size) or names.kind(size) not in ("real", "positive integer"):
                if names.kind(size) != "integer":
                    raise Refusal(f"{size} cannot be a size of {word}", 0)
            if not (size.isdigit() or names.role(size)):
                names.kinds[size] = "positive integer"
        if names.role(word) in ("x", "theta") and names.size(sizes[0]) != names.letter("p"):
            raise Refusal(f"{word} is as long as the observation: {names.letter('p')}", 0)
        if names.is_matrix(word) and (word in names.letters.values() or word in names.variables):
            raise Refusal(f"{word} belongs to the model, and is no matrix", 0)


def _joined(tokens: Item, names: Names) -> Item:
    plain = [token._replace(style="") if token.kind == "NAME" else token for token in tokens]
    return whole_names(plain, Names(spelling=names.spelling))


def _has_keyword(item: Item, keywords: frozenset[str] | tuple[str, ...]) -> bool:
    return item[0].text in keywords and spells(item, 1, "NAME|ACCENT")


def _with_keywords_first(listed: list[Item]) -> Iterator[Item]:
    """`A, B in R^(p x q)` is `matrix A(p, q), matrix B(p, q)`, and so with `A, B symmetric`."""
    waiting: list[Item] = []
    for item in listed:
        space = item[-1]
        kind, _, order = space.text.partition(" ")
        if space.kind == "SET" and kind in MATRIX_KINDS and item[1:]:
            rows, _, columns = space.style.partition(" ")
            size = ("(", rows, ",", columns, ")") if rows else ()
            bound = (order, "0") if order else ()
            for member in (*waiting, item[:-1]):
                keyword = () if _has_keyword(member, MATRIX_KINDS) else (kind,)
                yield spelt(space, *keyword, member, *size, *bound)
            waiting = []
        elif len(item) <= 5 and len(_joined(item, Names())) == 1 and item[0].text != "regular":
            waiting.append(item)
        else:
            yield from (*waiting, item)
            waiting = []
    yield from waiting


def _declaring(listed: list[Item], source: str, names: Names) -> Iterator[Item]:
    kind, end = "", 0
    for item, following in pairwise([*listed, []]):
        # `matrix A, B` declares B too, but a list ends with its line.
        goes_on = "\n" not in source[end : item[0].position].partition(",")[0]
        end, rest = item[-1].position, item
        if _has_keyword(item, (*MATRIX_KINDS, "vector")):
            kind, rest = item[0].text, item[1:]
            rest = rest[kind != "vector" and _has_keyword(rest, ("matrix",)) :]
        elif not (kind and goes_on):
            kind = ""
            yield item
            continue
        cut = next((i for i, t in outermost(rest) if t.kind == "RELATION" and i), len(rest))
        head, *sizes = _joined(rest[:cut], names)
        pattern = _SIZES[kind != "vector"]
        is_sized = spells(sizes, 0, pattern) and len(sizes) == len(pattern.split())
        is_name = head.kind == "NAME" and head.text not in _NO_NAMES and (is_sized or not sizes)
        if rest is item and (cut < len(rest) or not is_name):
            kind = ""
        if not kind or (kind == "vector" and not is_sized):
            yield item
            continue
        if not is_name or (is_function_word(head.text) and len(head.text) > 1):
            raise Refusal("expected a name, and perhaps its size, as in Z(p, q)", head.position)
        if rest is item and not sizes and head.text.islower() and not head.is_capital:
            if any(token.kind in ("RELATION", "IN") for token in following[1:2]):
                message = f"{head.text} could be a matrix, or share the bound after it: "
                raise Refusal(message + "repeat the one that is meant", head.position)
        _declare(head, kind, tuple(token.text for token in sizes[1::2]), names)
        if kind == "vector":
            yield spelt(item[0], kind, [head])
        if cut < len(rest):
            yield [head, *rest[cut:]]
            kind = ""


def _declare(head: Token, kind: str, sizes: tuple[str, ...], names: Names) -> None:
    word = head.text
    if any(size[0].isdigit() and not (size.isdigit() and int(size)) for size in sizes):
        raise Refusal("a size is a positive integer", head.position)
    if head.is_capital and kind != "vector":
        # X is another spelling of x, unless it is a matrix.
        word = word[0].upper() + word[1:]
        names.spelling = replace(names.spelling, capitals=names.spelling.capitals | {word[0]})
    kinds = {kind, names.kinds.get(word, kind)}
    earlier = names.sizes.get(word) or sizes
    if len(kinds - {"matrix"}) > 1 or (len(kinds) > 1 and "vector" in kinds):
        raise Refusal(f"{word} is already declared", head.position)
    if sizes not in ((), earlier):
        raise Refusal(f"{word} is already declared, with another size", head.position)
    if kinds - {"matrix", "vector"} and len(set(earlier)) > 1:
        raise Refusal(f"a {min(kinds - {'matrix'})} matrix is square", head.position)
    names.sizes[word] = earlier
    if kind != "vector":
        names.kinds[word] = next(iter(kinds - {"matrix"}), "matrix")
        names.of_matrices |= {word}


def _plainly_matrices(listed: list[Item], names: Names) -> Iterator[Token]:
    """A Sigma in a covariance; the C of N_p(theta, C); and a capital in the Loewner order."""
    laws = (parts for item in listed if is_a_law(item) and (parts := normal_parts(item, names)))
    with_sigma = {
        mean[0].text for _, mean, spread in laws if not mean[1:] and spread[-1].text == "Sigma"
    }
    for item in listed:
        if is_a_law(item) and (parts := normal_parts(item, names)):
            dimension, mean, spread = parts
            capitals = [token for token in spread if token.text[0].isupper()]
            is_a_vector = bool(dimension) or (len(mean) > 1 and names.is_matrix(mean[0].text))
            is_a_vector |= item[0].text in with_sigma and len(spread) == 1
            is_alone = is_a_vector and capitals == spread[-1:]
            for token in spread:
                head, _, label = token.text.partition("_")
                is_usual = head == "Sigma" or (is_alone and _is_a_capital(token))
                if is_usual and label not in INDICES:
                    yield token
        elif any(token.style == "loewner" for token in item):
            tokens = whole_names(item, names)
            for i, token in enumerate(tokens):
                around = {token_at(tokens, i + step).kind for step in (-1, 1)}
                if _is_a_capital(token) and around <= {"", "RELATION"}:
                    yield token


def _is_a_capital(token: Token) -> bool:
    is_identity = token.text.partition("_")[0] == "I"
    is_upper = token.kind == "NAME" and token.text[0].isupper() and is_letter(token.text)
    return is_upper and not is_identity


def _note_abbreviations(listed: list[Item], names: Names) -> None:
    """Those that may stand for a matrix."""
    equations = [_joined(item, names)[item[0].text == "let" :] for item in listed]
    for _ in equations:
        for head, *body in (tokens for tokens in equations if spells(tokens, 0, "NAME =")):
            glued = {letter for token in body if len(token.text) <= 3 for letter in token.text}
            words = {token.text for token in body} | (glued & names.sizes.keys())
            has_identity = any(
                token.text.partition("_")[0] == "I" and not spells(body, i + 1, "OPEN")
                for i, token in enumerate(body)
            )
            if words & {*names.of_matrices, "diag"} or has_identity:
                names.of_matrices |= set() if names.role(head.text) else {head.text}


def _coefficients(listed: list[Item], declared: dict[str, str], names: Names) -> Iterator[Item]:
    """In the mean Z*b, b is a vector."""
    for item in listed:
        parts = normal_parts(item, names) if is_a_law(item) else None
        mean = [t for t in (parts[1] if parts else whole_names(item, names)) if t.kind != "STAR"]
        mean = mean if parts else mean[2:4] * is_a_regression(mean, names)
        if len(mean) == 2 and names.is_matrix(mean[0].text) and mean[1].kind == "NAME":
            word = mean[1].text
            is_in_a_set = any(each[-1].kind == "SET" and each[0].text == word for each in listed)
            is_free = declared.get(word, "vector") == "vector" and not is_in_a_set
            if is_free and word not in (*names.sizes, "ones"):
                names.sizes[word] = names.sizes[mean[0].text][1:] or ("",)
                yield spelt(mean[1], "vector", [mean[1]])


def _with_sized_vectors(listed: list[Item], names: Names) -> Iterator[Item]:
    """`b in R^q` is `vector b(q)`, if q is a size of a matrix and b is not the observation's."""
    sizes = {size for each in names.sizes.values() for size in each}
    laws = [item for item in listed if is_a_law(item)]
    means = [parts[1] for item in laws if (parts := normal_parts(item, names))]
    own = {_joined(item, names)[0].text for item in laws} | {"x", names.letter("u")}
    equations = ([t for t in whole_names(i, names) if t.kind != "STAR"] for i in listed)
    own |= {tokens[0].text for tokens in equations if is_a_regression(tokens, names)}
    own |= {mean[0].text for mean in means if len(mean) == 1} if means else {"theta"}
    size, kept = "", []
    for item in reversed(listed):
        is_set = (item[-1].kind, item[-1].text) == ("SET", "vector")
        member = _joined(item[: -1 if is_set else None], names)
        size = item[-1].style if is_set else size
        if size in sizes - {""} and len(member) == 1 and member[0].text not in (*own, "regular"):
            _declare(member[0], "vector", (size,), names)
            kept.append(spelt(item[0], "vector", member))
        else:
            size = size if len(member) == 1 else ""
            kept.append(item)
    return reversed(kept)
