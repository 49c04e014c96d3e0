"""Whether a file is a document. A claim file may have any name, so its text has the last word."""

import os
import re
from pathlib import Path

from symstein.claimfiles.contents import MAX_FILE_CHARACTERS
from symstein.claimfiles.keywords import KEYWORDS
from symstein.claimfiles.pieces import uncommented_lines

Location = str | os.PathLike[str]
SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".ipynb")
_FORMAT = re.compile(r"\s*format[ \t:]+\d+[ \t]*$", re.IGNORECASE | re.MULTILINE)
_DELIMITER = re.compile(
    r"\$\$|(?<!\\)\\[\[\]]|\\(?:begin|end)\{(?:equation|align|gather|multline|eqnarray)\*?\}"
)
_MARKUP = re.compile(
    r"\$|\\\(|```|\{\{<|</|\A\s*\{\s*\""
    r"|\\(?:begin|documentclass|input|include|import|subfile|def|(?:re)?newcommand|section)\b"
)
_KEYWORD = re.compile(rf"\s*(?:{'|'.join(KEYWORDS)})[\s:]+\S")
_STATEMENT = re.compile(r"[<>=≤≥≠]|\\[lgn]eq?\b|\w\(")
_WORDS = re.compile(r"(?<![\\\w])(?!for all)[A-Za-z]{2,} [a-z]{2,}\b(?![(\[])|^\s*[A-Z][a-z]{2,}\b")


def is_document(path: Location) -> bool:
    if not isinstance(path, str | os.PathLike):
        return False
    file = Path(os.fsdecode(path))
    if file.suffix.lower() not in SUFFIXES:
        return False
    try:
        with file.open(encoding="utf-8-sig") as opened:
            return not _is_a_claim_file(opened.read(MAX_FILE_CHARACTERS))
    except (OSError, ValueError):
        # The reader of documents says what is wrong with it.
        return True


def _is_a_claim_file(typed: str) -> bool:
    """It begins with its format; or it has no markup, and either bare formulas alone or displays
    under the settings of a claim file, with no prose."""
    text = "\n".join(uncommented_lines(typed))
    if _FORMAT.match(text):
        return True
    parts = _DELIMITER.split(text)
    outside = "\n".join(parts[::2])
    if _MARKUP.search(outside):
        return False
    if len(parts) == 1:
        return bool(_STATEMENT.search(outside))
    lines = outside.split("\n")
    others = [line for line in lines if not _KEYWORD.match(line)]
    return others != lines and not any(map(_WORDS.search, others))
