"""The `[encoder]` table: the sentence encoder that helps to learn themes."""

from sdams_spark.settings.base import Section

DEFAULT_ENCODER, NO_ENCODER = "Xenova/all-MiniLM-L6-v2", "none"


class EncoderSettings(Section):
    model: str = DEFAULT_ENCODER
    """A name on the Hugging Face Hub, a folder, or "none"."""
    languages: tuple[str, ...] = ()
    """Those that it knows. By default English for the default model, and all for another."""

    def knows(self, language: str) -> bool:
        known = self.languages or ("en" if self.model == DEFAULT_ENCODER else language,)
        return self.model != NO_ENCODER and language in known
