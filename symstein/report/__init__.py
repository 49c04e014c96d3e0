"""Reports of formulas, proofs, claim files and studies, as LaTeX, Markdown or HTML."""

from symstein.report.contents import claims_report, formulas_report, proofs_report, study_report
from symstein.report.document import Document
from symstein.report.files import FORMATS, render, save
from symstein.report.studies import Study, study

__all__ = [
    "FORMATS",
    "Document",
    "Study",
    "claims_report",
    "formulas_report",
    "proofs_report",
    "render",
    "save",
    "study",
    "study_report",
]
