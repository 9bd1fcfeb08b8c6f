"""The one place where text leaves the machine: a call to Anthropic, OpenAI or their like."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.util import find_spec
from threading import Thread
from typing import TypeVar

from pydantic import BaseModel

from triagedesk.core.base.errors import DeskError, needs_extra
from triagedesk.core.base.text import one_line
from triagedesk.core.config.brief import Provider

MOST_OUTPUT_TOKENS = 8192
T = TypeVar("T")


class ProviderError(DeskError):
    """The model gave no usable reply. `cost_usd` is what the attempt was billed, where known."""

    def __init__(self, message: str, cost_usd: float | None = None) -> None:
        super().__init__(message)
        self.cost_usd = cost_usd


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: Provider
    model: str
    base_url: str | None = None
    timeout: float = 30
    price: tuple[float, float] | None = None
    """US dollars per million input and output tokens."""


@dataclass(frozen=True, slots=True)
class ModelReply:
    text: str
    model: str
    duration_s: float
    cost_usd: float | None


@dataclass(frozen=True, slots=True)
class _Call:
    endpoint: Endpoint
    key: str
    system: str
    prompt: str
    schema: type[BaseModel] | None


@dataclass(frozen=True, slots=True)
class _Outcome:
    text: str
    model: str
    tokens: tuple[int, int] | None
    stopped: str | None
    """Why the model stopped, unless it simply finished."""


def ask(
    endpoint: Endpoint, system: str, prompt: str, schema: type[BaseModel] | None = None
) -> ModelReply:
    """The model's reply within `endpoint.timeout`, retries included, or else ProviderError.

    A schema asks for JSON of that shape. The caller still validates it.
    """
    name = f"{endpoint.provider} model {endpoint.model}"
    if not find_spec(endpoint.provider):
        raise ProviderError(needs_extra(name, "llm"))
    call = _Call(endpoint, _key(endpoint), system, prompt, schema)
    send = _SENDERS[endpoint.provider](call)
    started = time.perf_counter()
    try:
        # An SDK's timeout is per read, so a server that trickles bytes would never trip it.
        outcome = in_background(send).result(endpoint.timeout)
        cost = _cost(endpoint.price, outcome.tokens)
    except TimeoutError as error:
        raise ProviderError(f"{name}: no reply within {endpoint.timeout:g} s") from error
    except Exception as error:
        # The SDKs do not validate replies, so a malformed one can raise anything.
        cause = one_line(str(error).replace(call.key, "[key]"))[:300]
        raise ProviderError(f"{name}: {type(error).__name__}: {cause}") from error
    if outcome.stopped or not outcome.text.strip():
        raise ProviderError(f"{name}: no complete reply ({outcome.stopped or 'empty'})", cost)
    return ModelReply(outcome.text, outcome.model, time.perf_counter() - started, cost)


def in_background(call: Callable[[], T]) -> Future[T]:
    """Unlike an executor's thread, this one can be abandoned: it does not hold up the exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _key(endpoint: Endpoint) -> str:
    variable = f"{endpoint.provider.upper()}_API_KEY"
    if key := os.environ.get(variable):
        return key
    if endpoint.base_url:
        return "no-key-needed"  # Local servers want none, but the SDKs refuse to send none.
    raise ProviderError(f"{endpoint.provider}: no API key; set {variable}")


def _cost(price: tuple[float, float] | None, tokens: tuple[int, int] | None) -> float | None:
    if price is None or tokens is None:
        return None
    return round((price[0] * tokens[0] + price[1] * tokens[1]) / 1e6, 8)


def _anthropic(call: _Call) -> Callable[[], _Outcome]:
    """Imports the SDK now, so that the import does not count against the timeout."""
    import anthropic

    def send() -> _Outcome:
        endpoint, schema = call.endpoint, call.schema
        with anthropic.Anthropic(
            api_key=call.key, base_url=endpoint.base_url, timeout=endpoint.timeout, max_retries=1
        ) as client:
            message = client.messages.create(
                model=endpoint.model,
                max_tokens=MOST_OUTPUT_TOKENS,
                system=call.system,
                messages=[{"role": "user", "content": call.prompt}],
                output_config=(
                    {
                        "format": {
                            "type": "json_schema",
                            "schema": anthropic.transform_schema(schema),
                        }
                    }
                    if schema
                    else anthropic.omit
                ),
            )
        usage = message.usage
        return _Outcome(
            text="".join(block.text for block in message.content if block.type == "text"),
            model=str(message.model or endpoint.model),
            tokens=(usage.input_tokens, usage.output_tokens) if usage else None,
            stopped=None if message.stop_reason == "end_turn" else message.stop_reason,
        )

    return send


def _openai(call: _Call) -> Callable[[], _Outcome]:
    """Uses chat completions, the protocol that local servers speak."""
    import openai

    def send() -> _Outcome:
        endpoint, schema = call.endpoint, call.schema
        with openai.OpenAI(
            api_key=call.key, base_url=endpoint.base_url, timeout=endpoint.timeout, max_retries=1
        ) as client:
            completion = client.chat.completions.create(
                model=endpoint.model,
                max_completion_tokens=MOST_OUTPUT_TOKENS,
                messages=[
                    {"role": "system", "content": call.system},
                    {"role": "user", "content": call.prompt},
                ],
                response_format=(
                    {
                        "type": "json_schema",
                        "json_schema": {
                            "name": schema.__name__,
                            "schema": schema.model_json_schema(),
                            "strict": True,
                        },
                    }
                    if schema
                    else openai.omit
                ),
            )
        choice, usage = completion.choices[0], completion.usage
        finish = None if choice.finish_reason == "stop" else choice.finish_reason
        return _Outcome(
            text=str(choice.message.content or ""),
            model=str(completion.model or endpoint.model),
            tokens=(usage.prompt_tokens, usage.completion_tokens) if usage else None,
            stopped="refusal" if choice.message.refusal else finish,
        )

    return send


_SENDERS = {"anthropic": _anthropic, "openai": _openai}
