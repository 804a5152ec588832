"""Speaks cufft_bench's command line, with the times and mishaps that script.json beside it dictates.

The script's keys: `slower` and `mishaps` by size, `slower_for` and `mishaps_for` a number of processes (default: all),
`plan_ms`, `context`, and `cards`, a name for each ordinal.
"""

import json
import os
import random
import re
import signal
import sys
import time
from pathlib import Path

folder = Path(sys.argv[0]).parent
script = json.loads((folder / "script.json").read_text())
flags = dict(argument[2:].split("=", 1) for argument in sys.argv[1:])
cards = script.get("cards", ["Made-up GPU"])
names = {size: f"C2C/{size}/batch:1/f32/fwd/out/cufft/manual_time" for size in flags["sizes"].split(",")}
names = {size: name for size, name in names.items() if re.search(flags.get("benchmark_filter", ""), name)}
rows = []


def refuse(message):
    print(f"cufft_bench: {message}", file=sys.stderr)
    sys.exit(2)


def save_and_exit(status):
    context = {"schema_version": "1", "device": "cuda", "device_name": card, "gpu_uuid": f"GPU-{flags['device']}"}
    context |= {"timing": flags["timing"], "cache": flags["cache"]} | script.get("context", {})
    for place in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        if (library := Path(place, "libcufft.so.12")).exists():
            context.setdefault("cufft_library", str(library))
    Path(flags["benchmark_out"]).write_text(json.dumps({"context": context, "benchmarks": rows}))
    sys.exit(status)


def dictated(key, size, default):
    applies = earlier_processes < script.get(f"{key}_for", float("inf"))
    return script.get(key, {}).get(size, default) if applies else default


if "benchmark_list_tests" in flags:
    print(*names.values(), sep="\n")
    sys.exit()
ordinal = 0 if flags["device"] == "cpu" else int(flags["device"])
if ordinal >= len(cards):
    refuse(f"--device={ordinal} is not there; the ordinals here are 0 to {len(cards) - 1}")
card = cards[ordinal]

earlier_processes = len((folder / "calls").read_text().splitlines())
with (folder / "calls").open("a") as calls:
    print(json.dumps({"pid": os.getpid(), "at": time.time(), **flags, "sizes": list(names)}), file=calls)
noise = random.Random(earlier_processes)
signal.signal(signal.SIGTERM, lambda number, _: save_and_exit(128 + number))
print("name,real_time", flush=True)
for size, name in names.items():
    mishap = dictated("mishaps", size, None)
    if mishap == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if mishap == "kill_job":
        os.kill(os.getppid(), signal.SIGKILL)
    if mishap == "hang":
        time.sleep(120)
    microseconds = 1000 * dictated("slower", size, 1) * noise.gauss(1, 0.001)
    row = {"name": name, "real_time": microseconds, "time_unit": "us", "status": "ok"}
    row |= {"samples": [microseconds * noise.gauss(1, 0.001) for _ in range(9)], "plan_ms": script.get("plan_ms", 1)}
    if mishap:
        row = {"name": name, "status": "failed" if mishap == "kill_context" else mishap, "reason": "as scripted"}
    rows.append(row)
    print(f'"{name}",{microseconds}', flush=True)
    if mishap == "kill_context":
        save_and_exit(1)
save_and_exit(1 if any(row["status"] == "wrong" for row in rows) else 0)
