"""Settings of the parse: the `[parse]` table."""

from typing import Literal

from sdams_spark.settings.base import Section

Rules = Literal["precise", "paper"]
DEFAULT_RULES: Rules = "precise"


class ParseSettings(Section):
    """Everything that decides which relations the parser finds in a review."""

    model: str = "en_core_web_sm"
    """An English spaCy pipeline, by name or path."""
    full: bool = False
    """Parse every sentence, not only those that are likely to hold a relation."""
    rules: Rules | None = None
    """Unless it is given, a store keeps the rules that parsed it, and a new one gets `precise`."""
