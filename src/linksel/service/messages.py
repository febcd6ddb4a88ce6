"""The bodies of requests and answers, and reading a body within the limits."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal, TypeVar

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model, with_config
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from linksel.deploy import Label

MAX_BODY_BYTES = 4_000_000
MAX_BATCH_ROWS = 10_000
BODY_TIMEOUT_S = 10
MAX_PROBLEMS = 1000
Body = TypeVar("Body", bound=BaseModel)


class Answer(BaseModel):
    label: Label | None = Field(description="null if there is neither a decision nor a safe label")
    confidence: float = Field(ge=0, le=1)
    reason: str


class Answers(BaseModel):
    decisions: list[Answer]


class HopStatus(Answer):
    time_s: float
    switches: int
    links: dict[str, Literal["working", "unknown", "dead"]]
    override: Label | None = Field(description="The link that an operator holds the hop on")


class HopAnswer(HopStatus):
    switched: bool


class Override(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    label: Label


class Refusal(BaseModel):
    detail: str


def request_schemas(inputs: Sequence[str], texts: Collection[str], flags: Collection[str]) -> tuple[Any, Any, Any]:
    """The bodies of a single decision, a batch and a hop's reading. A misspelt input is refused, never ignored."""
    name: Any = Literal[tuple(inputs)] if inputs else Annotated[str, Field(pattern="^$")]
    row: Any = Annotated[dict[name, float | None], Field(description="A number for each input; null if it is missing")]
    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    if texts or flags:
        kinds: dict[str, Any] = dict.fromkeys(flags, bool | None)
        kinds |= {key: str | None if key in texts else float | None for key in inputs}
        row = with_config(config)(TypedDict("Inputs", kinds, total=False))  # type: ignore[operator]
    rows = Annotated[list[row], Field(max_length=MAX_BATCH_ROWS, fail_fast=True)]
    clock = Field(None, ge=0, description="Seconds since 1970, or on any rising clock; now, unless given")
    in_use = Field(None, description="The link that carries the traffic now, if the client knows it")
    return (
        create_model("Single", __config__=config, inputs=row),
        create_model("Batch", __config__=config, rows=rows),
        create_model(
            "Reading", __config__=config, inputs=row, time_s=(float | None, clock), in_use=(Label | None, in_use)
        ),
    )


def documented(body: type[BaseModel], answer: type[BaseModel]) -> dict[str, Any]:
    """The OpenAPI description of a route that reads its own body."""
    content = {"application/json": {"schema": body.model_json_schema()}}
    return {
        "response_model": answer,
        "responses": {"4XX": {"model": Refusal}},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


async def read_body(request: Request) -> bytearray:
    """Stops at the limit, whether or not the client said how much it would send."""
    # A web page cannot send this type to another site unasked.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "send JSON, with the header Content-Type: application/json")
    too_large = HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"the whole body must arrive within {BODY_TIMEOUT_S} s") from error
    return body


def parse(body: bytearray, schema: type[Body]) -> Body:
    try:
        return schema.model_validate_json(body)
    except ValidationError as error:
        if error.error_count() > MAX_PROBLEMS:  # listing them all, as pydantic must to give one, takes seconds
            raise HTTPException(422, f"the body has {error.error_count():,} wrong keys or values") from None
        first = error.errors(include_url=False, include_input=False)[0]
        place = ".".join(str(part)[:80] for part in first["loc"]) or "body"
        raise HTTPException(413 if first["type"] == "too_long" else 422, f"{place}: {first['msg'][:500]}") from None


def as_json(content: Any) -> Response:
    """Much quicker than letting FastAPI check and encode the answer."""
    return Response(to_json(content), media_type="application/json")
