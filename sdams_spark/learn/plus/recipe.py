"""How much each part of sdams-plus counts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """As chosen on the tuning domains. The ablation sets each to zero in turn."""

    seeds: float = 2.8
    unseen_seeds: float = 3.2
    """What a seed gains for as long as the domain's text has hardly used it."""
    labels: float = 0.4
    source_text: float = 4.0
    text: float = 4.0
    negated_text: float = 1.3
    """The text's evidence counts this much more for a negated term."""
    graph_nodes: float = 0.7
    """Likewise for a word that the graph has, since such a word describes."""
    everyday_words: float = 0.7
    """And this much less for a term that is in many reviews, since those follow the topic."""
    graph: float = 2.8
    negation: float = 0.5
    rounds: int = 5
