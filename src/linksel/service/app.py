"""The routes of the service."""

from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client.exposition import choose_encoder
from starlette.concurrency import run_in_threadpool

from linksel import __version__
from linksel.deploy import Decision, Model
from linksel.errors import InputError
from linksel.policies import HOLD_S, Policy
from linksel.service import messages
from linksel.service.deciding import MAX_HOPS, DecisionService, TooManyHopsError
from linksel.service.gate import Gate, Metrics, require_strong
from linksel.service.hop_metrics import HopMetrics
from linksel.service.messages import as_json, documented, parse, read_body

MAX_HOP_NAME = 100


def create_app(selector: Model | Policy, *, hold_s: float = HOLD_S, token: str | None = None) -> FastAPI:
    """The ASGI application for a saved model, or for any policy, such as one from `Replay.fitted`.

    On a hop, a model's label is followed once it has stood for `hold_s`. With a `token`, every route but `/health`
    asks for it. Hops live in memory, so run one process.
    """
    require_strong(token)
    decider, metrics = DecisionService(selector, hold_s), Metrics()
    metrics.hops.set_function(lambda: len(decider.hops))
    metrics.registry.register(HopMetrics(decider))
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="linksel", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Gate, token=token, metrics=metrics)
    app.add_exception_handler(InputError, _refuse)
    inputs = list(dict.fromkeys([*decider.policy.ranges, *decider.levels.numbers]))
    single, batch, reading = messages.request_schemas(inputs, decider.categories, decider.levels.flags)
    _add_decisions(app, decider, metrics, single, batch)
    _add_hops(app, decider, metrics, reading)
    _add_status(app, decider, metrics)
    decider.warm_up()
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, 429 if isinstance(error, TooManyHopsError) else 422)


def _add_decisions(app: FastAPI, decider: DecisionService, metrics: Metrics, single: Any, batch: Any) -> None:
    @app.post("/decide", **documented(single, messages.Answer))
    async def decide(request: Request) -> Response:
        """One decision, with no memory of earlier ones."""
        decision = decider.one(parse(await read_body(request), single).inputs)
        metrics.count([decision])
        return as_json(decision._asdict())

    def answer_batch(body: bytearray) -> Response:
        decisions = decider.batch(parse(body, batch).rows)
        metrics.count(decisions)
        return as_json({"decisions": [{"label": a, "confidence": b, "reason": c} for a, b, c in decisions]})

    @app.post("/decide/batch", **documented(batch, messages.Answers))
    async def decide_batch(request: Request) -> Response:
        """A decision for each row, each on its own."""
        return await run_in_threadpool(answer_batch, await read_body(request))


def _add_hops(app: FastAPI, decider: DecisionService, metrics: Metrics, reading: Any) -> None:
    """These routes change a hop only between awaits, so two requests never do at once."""
    refusals: Any = {"4XX": {"model": messages.Refusal}}

    def known(hop: str) -> str:
        if hop not in decider.hops:
            raise HTTPException(404, "there is no such hop")
        return hop

    @app.post("/hops/{hop}/decide", **documented(reading, messages.HopAnswer))
    async def decide_for_hop(hop: str, request: Request) -> Response:
        """The link for a hop, given its earlier readings. A new name starts a hop."""
        if len(hop) > MAX_HOP_NAME:
            raise HTTPException(422, f"a hop's name has at most {MAX_HOP_NAME} characters")
        body = parse(await read_body(request), reading)
        status = decider.advance(hop, body.inputs, body.time_s, body.in_use)
        metrics.count([Decision(status["label"], status["confidence"], status["reason"])])
        metrics.switches.inc(status["switched"])
        return as_json(status)

    @app.get("/hops/{hop}", response_model=messages.HopStatus, responses=refusals)
    async def read_hop(hop: str) -> Response:
        """A hop's last decision."""
        return as_json(decider.status(known(hop)))

    @app.put("/hops/{hop}/override", **documented(messages.Override, messages.HopStatus))
    async def override_hop(hop: str, request: Request) -> Response:
        """Hold a hop on one link, even a dead one, until it is released."""
        label = parse(await read_body(request), messages.Override).label
        decider.override(known(hop), label)
        return as_json(decider.status(hop))

    @app.delete("/hops/{hop}/override", status_code=204, responses=refusals)
    async def release_hop(hop: str) -> None:
        """Give the hop back to its policy."""
        decider.override(known(hop), None)

    @app.delete("/hops/{hop}", status_code=204, responses=refusals)
    async def forget_hop(hop: str) -> None:
        """Forget a hop."""
        del decider.hops[known(hop)]


def _add_status(app: FastAPI, decider: DecisionService, metrics: Metrics) -> None:
    policy = decider.policy
    description = {
        "inputs": {name: {"low": low, "high": high} for name, (low, high) in policy.ranges.items()},
        "level_inputs": [*decider.levels.numbers, *decider.levels.flags],
        "defaults": decider.defaults,
        **({"categories": decider.categories} if decider.categories else {}),
        "labels": policy.links,
        "safe_label": (*policy.links, None)[policy.safe],
        "switching": policy.describe(),
        "limits": {"body_bytes": messages.MAX_BODY_BYTES, "batch_rows": messages.MAX_BATCH_ROWS, "hops": MAX_HOPS},
        "openapi": app.openapi_url,
    }

    @app.get("/")
    async def describe() -> Response:
        """The inputs and their accepted ranges, the labels, and the limits."""
        return as_json(description)

    @app.get("/health")
    async def health() -> Response:
        """Whether the service is up."""
        return as_json({"status": "ok"})

    @app.get("/metrics", response_class=Response)
    async def read_metrics(request: Request) -> Response:
        """Metrics in the Prometheus text format, in the version that the scraper asks for."""
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(metrics.registry), media_type=media_type)
