"""What a run records about an input. This is the stored format: new fields need defaults."""

from pydantic import BaseModel


class InputCounts(BaseModel):
    """How files of one format and header were read. Counts are before duplicates are dropped."""

    path: str
    domain: str | None
    format: str
    columns: dict[str, str]
    rows: int
    positive: int = 0
    negative: int = 0
    stray_labels: int = 0
    set_aside: dict[str, int] = {}
    undecodable: int = 0
    cut: int = 0
    not_english: int = 0
