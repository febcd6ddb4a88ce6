"""linksel serve"""

import logging
import os
import sys
from pathlib import Path
from typing import Any

from linksel.cli.output import JsonFlag, print_json
from linksel.cli.thresholds import Thresholds
from linksel.errors import InputError


def serve(
    model: Path,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    token_file: Path | None = None,
    equipment: str | None = None,
    distance_m: float | None = None,
    safe_link: str | None = None,
    thresholds: Thresholds | None = None,
    json: JsonFlag = False,
) -> None:
    """Serve the decisions of a saved model, or of hysteresis, over HTTP, until interrupted.

    Parameters
    ----------
    model
        A file from linksel train; the folder of a linksel replay, for the hysteresis that it tuned; or the word
        hysteresis, for your own thresholds.
    port
        0 takes any free port.
    host
        The address to listen on. Any but loopback needs a token.
    token_file
        A file that holds the token that clients must send. Otherwise it is LINKSEL_TOKEN, if that is set.
    equipment
        For the word hysteresis: a preset or a TOML file.
    distance_m
        For the word hysteresis: the hop's length, if it is known.
    safe_link
        For the word hysteresis: the link to take when none reads as working; the sturdiest unless given.
    """
    from linksel import service

    thresholds = thresholds or Thresholds()
    selector: Any = model
    if str(model) == "hysteresis" and not (model.is_file() or (model / "results.json").is_file()):
        from linksel.policies import Hop, Hysteresis

        if equipment is None:
            raise InputError("hysteresis needs the thresholds of the links. Give `equipment`.")
        hop = equipment if distance_m is None else Hop(distance_m, equipment)
        selector = Hysteresis(hop, safe_link=safe_link, **thresholds.given())
    elif equipment or distance_m or safe_link:
        raise InputError(f"{model} holds its own hop, so `equipment`, `distance_m` and `safe_link` do not apply")
    elif model.is_dir() or model.suffix == ".json":
        from linksel.switching import load_hysteresis

        selector = load_hysteresis(model).changed(**thresholds.given())
    elif given := thresholds.given(beside_a_model=True):
        raise InputError(f"`{next(iter(given))}` is a setting of hysteresis, but {model} is a saved model")

    def announce(url: str) -> None:
        if json:
            print_json({"url": url})
        else:
            print(f"Serving {model} at {url}. The routes are in {url}/openapi.json. Ctrl-C stops it.")
        sys.stdout.flush()

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("linksel.service").setLevel(logging.INFO)
    token = token_file.read_text("utf-8-sig", "replace").strip() if token_file else os.environ.get("LINKSEL_TOKEN")
    service.serve(selector, host=host, port=port, hold_s=thresholds.model_hold_s, token=token, on_ready=announce)
