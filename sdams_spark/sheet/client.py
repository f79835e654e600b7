"""Asks a language model for a structured answer, by the OpenAI chat protocol."""

import os
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sdams_spark.common.errors import InputError, SdamsError
from sdams_spark.settings.sections import KEY_VARIABLE, LlmSettings

Answer = TypeVar("Answer", bound=BaseModel)

_BYTES_PER_TOKEN, _FRAMING_TOKENS = 4, 20
_MAX_ANSWER_TOKENS = 4000
"""It leaves room for a model that reasons before it answers."""


class BadAnswer(SdamsError):
    """One request came to nothing. Others may well succeed."""


class NoAnswer(BadAnswer):
    """The server was out of reach, busy or broken, even after the retries."""


def tokens_in(request: str) -> int:
    """Roughly, since each model has its own tokeniser."""
    return _FRAMING_TOKENS + len(request.encode()) // _BYTES_PER_TOKEN


class LanguageModel:
    """The client retries after a time-out, a 429 or a 5xx, and waits as Retry-After says."""

    def __init__(self, settings: LlmSettings) -> None:
        try:
            import openai
        except ImportError as error:
            raise InputError("--llm-url needs a client. Install sdams-spark[llm].") from error
        assert settings.url and settings.model  # Or the client would turn to its maker's service.
        self.name, self.settings = settings.model, settings
        self.where = f"{settings.model} at {settings.url}"
        self.usage: list[tuple[int, int]] = []
        """The tokens in and out of each request, by the server's count."""
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"${KEY_VARIABLE} has characters that no key has. Set it again.")
        self._options: dict[str, Any] = {"temperature": 0}
        # What $OPENAI_API_KEY and its kin hold is for another server. So is a redirected request.
        key, omit = self._key or "none", openai.Omit()
        headers: Any = {"OpenAI-Organization": omit, "OpenAI-Project": omit}
        self._client = openai.OpenAI(
            base_url=settings.url,
            api_key=key,
            max_retries=settings.retries,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, task: str, data: str, form: type[Answer], patience: float = 1) -> Answer:
        """`patience` multiplies the time-out. No error quotes the key or the answer."""
        import openai

        options = self._options
        schema: Any = {"name": "answer", "strict": True, "schema": form.model_json_schema()}
        try:
            reply = self._client.chat.completions.create(
                model=self.name,
                messages=[{"role": "system", "content": task}, {"role": "user", "content": data}],
                response_format={"type": "json_schema", "json_schema": schema},
                max_completion_tokens=_MAX_ANSWER_TOKENS,
                timeout=patience * self.settings.timeout,
                **options,
            )
            choice, usage = reply.choices[0], reply.usage
            if usage:
                self.usage.append((usage.prompt_tokens or 0, usage.completion_tokens or 0))
            if choice.finish_reason == "length":
                raise BadAnswer("the answer was cut off")
            content = (choice.message.content or "").strip()
            return form.model_validate_json(content.removeprefix("```json").strip("`"))
        except ValidationError:
            raise BadAnswer(
                "the answer was not in the form asked for, or not from the list"
            ) from None
        except openai.APITimeoutError:
            raise NoAnswer("no answer came within llm.timeout") from None
        except openai.APIConnectionError:
            raise NoAnswer("the server could not be reached") from None
        except openai.APIStatusError as error:
            if error.param in options:  # Some reasoning models take no temperature.
                self._options = {}
                return self.ask(task, data, form, patience)
            raise self._refusal(error.status_code, error.body) from None
        except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
            raise NoAnswer("the reply was not of the chat protocol, so check --llm-url") from None

    def _refusal(self, status: int, body: Any) -> SdamsError:
        if status in (401, 403):  # Such a reply often quotes a part of the key.
            return InputError(f"{self.where} refused access ({status}). Check ${KEY_VARIABLE}.")
        if status < 400 or status in (404, 405):
            return InputError(
                f"{self.where} was not found ({status}). Check --llm-model, and --llm-url, which "
                "usually ends in /v1."
            )
        said = str(body.get("message", "") if isinstance(body, dict) else body)
        said = " ".join((said.replace(self._key, "[key]") if self._key else said).split())
        failure = NoAnswer if status == 429 or status >= 500 else BadAnswer
        return failure(f"the server said {status} {said[:200]!r}")
