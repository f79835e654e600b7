"""The `[llm]` table: the language model that fills in the sheet of `sample`."""

import re
from typing import Self

from pydantic import Field, model_validator

from sdams_spark.settings.base import Section

KEY_VARIABLE = "SDAMS_LLM_KEY"


class LlmSettings(Section):
    url: str | None = Field(default=None, exclude=True)
    """Nothing is sent without it, and it is never stored."""
    model: str | None = None
    requests: int = Field(default=4, ge=1, le=64)
    """How many are open at once."""
    timeout: float = Field(default=60, gt=0)
    """In seconds, for one review."""
    retries: int = Field(default=3, ge=0)

    @model_validator(mode="after")
    def _names_a_model_and_its_server(self) -> Self:
        if self.url is not None and not re.fullmatch(r"https?://[^\s@?#/][^\s@?#]*", self.url):
            raise ValueError(
                "write --llm-url like http://localhost:11434/v1, with no password or query. "
                f"A key goes in ${KEY_VARIABLE}"
            )
        if self.url and not (self.model or "").strip():
            raise ValueError("--llm-url needs the model's name in --llm-model")
        return self
