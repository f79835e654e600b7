"""What a person is told. It imports nothing heavy, since the API names it."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

Kind = Literal["theme", "phrase", "share"]


@dataclass(frozen=True)
class Alert:
    """One incident, in the period in which it started or became much worse."""

    domain: str
    group: str | None
    """The one group that it is in, or None if it is wider."""
    period: date
    """Its first day."""
    kind: Kind
    subject: str
    reviews: int
    """How many tell of it. For a share, how many are negative. Copies count once."""
    expected: float
    quotes: list[str]
    related: list[str]
    """The other themes and phrases that rose in the same reviews."""
    where: dict[str, int]
    """The groups that have more than their share of those reviews, and how many."""
    sentence: str
    """All of it in words, but for the quotes."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"period": self.period.isoformat()}

    def as_text(self) -> str:
        """With none of the control characters by which a review could rewrite a terminal."""
        lines = [self.sentence, *(f"  “{quote}”" for quote in self.quotes)]
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
