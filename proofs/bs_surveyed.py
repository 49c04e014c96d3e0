"""What Sections 5 and 6 only report from other papers."""

from symstein.proving import citation

from .sources import BS2012

general_cones = citation(
    "bs.cones",
    BS2012.at("Section 5"),
    "Shrinkage on the orthant extends to every polyhedral cone.",
    "Sengupta and Sen (1991)",
)
admissible_priors = citation(
    "bs.bayes-survey",
    BS2012.at("Section 6"),
    "Which hierarchical priors give admissible rules, and which give minimax ones.",
    "Brown (1971), and the papers that Section 6 surveys",
)
