"""1,000 hops polled every second for a minute, on loopback: python -m benchmarks.fleet_load [SECONDS]

Four clients share the hops. Each answer is compared with that of the same policy run serially in this process. To
measure another release, put its source on PYTHONPATH.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import numpy as np

from linksel.policies import Hop, Hysteresis, Readings

HOPS, CLIENTS, HOLD_S = 1000, 4, 5


def main(seconds=60):
    policy, rng = Hysteresis(Hop(1000, "itu"), hold_s=HOLD_S), np.random.default_rng(0)
    snr_db = (np.array([40, 16, 6]) + rng.normal(0, 1.5, (seconds, HOPS, 3)).cumsum(axis=0).clip(-20, 6)).round(1)
    snr_db[rng.random(snr_db.shape) < 0.1] = np.nan
    sent = np.where(np.isnan(snr_db), None, snr_db).tolist()
    options = ["--equipment", "itu", "--distance-m", "1000", "--hold-s", str(HOLD_S), "--port", "0", "--json"]
    command = [sys.executable, "-m", "linksel", "serve", "hysteresis", *options]
    labels, latency_s = np.full((seconds, HOPS), -1), np.full((seconds, HOPS), np.nan)

    def client(first):
        connection = HTTPConnection("127.0.0.1", port, timeout=10)
        for second in range(seconds):
            time.sleep(max(began + second - time.monotonic(), 0))
            for hop in range(first, HOPS, CLIENTS):
                if time.monotonic() > began + 1.7 * seconds:
                    return
                body = json.dumps(
                    {"inputs": dict(zip(policy.ranges, sent[second][hop], strict=True)), "time_s": second}
                )
                asked = time.monotonic()
                connection.request("POST", f"/hops/{hop}/decide", body.encode(), {"Content-Type": "application/json"})
                labels[second, hop] = policy.links.index(json.load(connection.getresponse())["label"])
                latency_s[second, hop] = time.monotonic() - asked

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            port = int(json.loads(b"".join(process.stdout.readline() for _ in range(3)))["url"].rpartition(":")[2])
            began = time.monotonic()
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(client, range(CLIENTS)))
            took_s = time.monotonic() - began
        finally:
            process.terminate()
    polls = [dict(zip(policy.ranges, snr_db[:, hop].T, strict=True)) for hop in range(HOPS)]
    serial = np.transpose(
        [policy.decide(Readings(np.arange(float(seconds)), each), policy.start()).link for each in polls]
    )
    median_ms, worst_ms = 1000 * np.nanquantile(latency_s, [0.5, 0.99])
    print(
        f"{labels.size:,} polls in {took_s:.1f} s: {(labels < 0).sum()} unanswered, "
        f"{((labels != serial) & (labels >= 0)).sum()} differ; median {median_ms:.1f} ms, 99% within {worst_ms:.1f} ms"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
