"""Settings of the parse: the `[parse]` table."""

from sdams_spark.settings.base import Section


class ParseSettings(Section):
    """Everything that decides which relations the parser finds in a review."""

    model: str = "en_core_web_sm"
    """An English spaCy pipeline, by name or path."""
    full: bool = False
    """Parse every sentence, not only those that are likely to hold a relation."""
