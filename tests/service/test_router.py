"""The manual's poller, against a real service and a real Prometheus on loopback."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
from prometheus_client import CollectorRegistry, Gauge, start_http_server

PAGE = Path(__file__).parents[2] / "docs" / "router.md"
COMMAND = """#!/bin/sh
if [ -n "$1" ]; then echo "$1" >> "$0.log"; else tail -n 1 "$0.log"; fi
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.skipif(not shutil.which("prometheus"), reason="there is no prometheus")
def test_the_poller_moves_traffic_only_when_it_must(tmp_path):
    registry = CollectorRegistry()
    rx, tx, up = (Gauge(name, "", ["link"], registry=registry) for name in ("rx_level_dbm", "tx_level_dbm", "link_up"))
    for gauge, link, value in [(rx, "radio", -35), (tx, "radio", 12), (rx, "laser", -5), (up, "laser", 1)]:
        gauge.labels(link).set(value)
    (tmp_path / "poller.py").write_text(re.search(r"```py\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])
    command, moves, said = tmp_path / "use-link", tmp_path / "use-link.log", tmp_path / "said"
    command.write_text(COMMAND), command.chmod(0o700), moves.write_text("laser\n")
    prometheus_port, port = free_port(), free_port()

    with ExitStack() as stack:

        def start(*arguments, **options):
            process = stack.enter_context(subprocess.Popen(list(map(str, arguments)), cwd=tmp_path, **options))
            stack.callback(process.kill)
            return process

        def serve():
            options = "--equipment", "starter", "--safe-link", "radio", "--port", port
            process = start(
                sys.executable, "-m", "linksel", "serve", "hysteresis", *options, stdout=subprocess.PIPE, stderr=log
            )
            process.stdout.readline()
            return process

        def get(port, path):
            try:
                return httpx2.get(f"http://127.0.0.1:{port}{path}", trust_env=False).text
            except httpx2.TransportError:
                return ""

        exporter, _ = start_http_server(0, "127.0.0.1", registry)
        stack.callback(exporter.server_close), stack.callback(exporter.shutdown)
        job = {"job_name": "radios", "static_configs": [{"targets": [f"127.0.0.1:{exporter.server_port}"]}]}
        (tmp_path / "p.yml").write_text(json.dumps({"scrape_configs": [job | {"scrape_interval": "200ms"}]}))
        listen = f"--web.listen-address=127.0.0.1:{prometheus_port}"
        start("prometheus", "--config.file=p.yml", "--storage.tsdb.path=data", listen, stderr=subprocess.DEVNULL)
        log = stack.enter_context(said.open("a"))
        service = serve()
        wait_for(lambda: "laser" in get(prometheus_port, "/api/v1/query?query=rx_level_dbm"))
        urls = (f"http://127.0.0.1:{each}" for each in (prometheus_port, port))
        start(sys.executable, "poller.py", "ridge", command, 0.5, *urls, stdout=log)
        wait_for(lambda: '"laser":"working"' in get(port, "/hops/ridge"))

        service.kill(), service.wait()
        wait_for(lambda: "traffic stays where it is" in said.read_text())
        serve()
        wait_for(lambda: '"laser":"working"' in get(port, "/hops/ridge"))
        assert moves.read_text().split() == ["laser"]

        up.labels("laser").set(0)
        wait_for(lambda: "laser -> radio: failed over" in said.read_text())
        assert "hop 'ridge': laser -> radio" in said.read_text()
        up.labels("laser").set(1), rx.remove("radio")  # Prometheus would go on giving the radio's last level
        wait_for(lambda: len(moves.read_text().split()) > 2)
        assert moves.read_text().split() == ["laser", "radio", "laser"]
