"""Speaks cufft_bench's command line, with the times and mishaps that script.json beside it dictates.

The script's keys: `slower` and `mishaps` by size, `slower_for` and `mishaps_for` a number of processes (default: all),
`plan_ms`, `context`, `extra` keys of every row, `cards`, a name for each ordinal, `preparing`, in seconds, and
`uuid_after`, a count of processes and the UUID of the later ones. `of_card` has other values of these keys for a UUID.
That is GPU-ORDINAL, or in a Slurm job GPU-NODE-ORDINAL.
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
flags = dict(argument[2:].partition("=")[::2] for argument in sys.argv[1:])
cards = script.get("cards", ["Made-up GPU"])
node = os.environ.get("SLURMD_NODENAME")
cards = [(card, "-".join(filter(None, ["GPU", node, str(place)]))) for place, card in enumerate(cards)]
if node and (visible := os.environ.get("CUDA_VISIBLE_DEVICES")):
    cards = [card for place, card in enumerate(cards) if {str(place), card[1]} & set(visible.split(","))]
rows = []


def refuse(message):
    print(f"cufft_bench: {message}", file=sys.stderr)
    sys.exit(2)


def save_and_exit(status):
    context = {"schema_version": "1", "device": "cuda", "device_name": card, "gpu_uuid": uuid}
    context |= {"executable": sys.argv[0], "timing": flags["timing"], "cache": flags["cache"]} | script.get(
        "context", {}
    )
    for place in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        if (library := Path(place, "libcufft.so.12")).exists():
            context.setdefault("cufft_library", str(library))
    Path(flags["benchmark_out"]).write_text(json.dumps({"context": context, "benchmarks": rows}))
    sys.exit(status)


def dictated(key, size, default):
    applies = earlier_processes < script.get(f"{key}_for", float("inf"))
    return script.get(key, {}).get(size, default) if applies else default


def announce(event, name=""):
    if "progress" in flags:
        with Path(flags["progress"]).open("a") as progress:
            print(json.dumps({"event": event, "name": name.removesuffix("/manual_time")}), file=progress)


if "list_backends" in flags:
    print(json.dumps([{"name": "cufft", "plugin": None}]))
    sys.exit()
if "list_devices" in flags:
    print(json.dumps([{"ordinal": ordinal, "name": card, "uuid": uuid} for ordinal, (card, uuid) in enumerate(cards)]))
    sys.exit()
listed = [line.split("/")[1] for line in Path(flags["cases"]).read_text().split()] if "cases" in flags else None
names = {size: f"C2C/{size}/batch:1/f32/fwd/out/cufft/manual_time" for size in listed or flags["sizes"].split(",")}
names = {size: name for size, name in names.items() if re.search(flags.get("benchmark_filter", ""), name)}
if "benchmark_list_tests" in flags:
    print(*names.values(), sep="\n")
    sys.exit()
ordinal = 0 if flags.get("device", "cpu") == "cpu" else int(flags["device"])
if ordinal >= len(cards):
    refuse(f"--device={ordinal} is not there; the ordinals here are 0 to {len(cards) - 1}")
card, uuid = cards[ordinal]
script |= script.get("of_card", {}).get(uuid, {})
if "benchmark_out" not in flags:
    sys.exit()

earlier_processes = len((folder / "calls").read_text().splitlines())
with (folder / "calls").open("a") as calls:
    print(json.dumps({"pid": os.getpid(), "at": time.time(), "uuid": uuid, **flags, "sizes": list(names)}), file=calls)
if earlier_processes >= (after := script.get("uuid_after", [float("inf")]))[0]:
    uuid = after[1]
noise = random.Random(earlier_processes)
signal.signal(signal.SIGTERM, lambda number, _: save_and_exit(128 + number))
announce("begin")
time.sleep(script.get("preparing", 0))
for size, name in names.items():
    announce("start", name)
    mishap = dictated("mishaps", size, None)
    if mishap == "crash":
        print("its last words", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if mishap == "kill_job":
        os.kill(os.getppid(), signal.SIGKILL)
    if mishap == "hang":
        time.sleep(120)
    microseconds = 1000 * dictated("slower", size, 1) * noise.gauss(1, 0.001)
    row = {"name": name, "real_time": microseconds, "time_unit": "us", "status": "ok"}
    row |= {"samples": [microseconds * noise.gauss(1, 0.001) for _ in range(9)], "plan_ms": script.get("plan_ms", 1)}
    row |= script.get("extra", {})
    if mishap:
        row = {"name": name, "status": "failed" if mishap == "kill_context" else mishap, "reason": "as scripted"}
    rows.append(row)
    announce("finish", name)
    if mishap == "kill_context":
        save_and_exit(1)
save_and_exit(1 if any(row["status"] == "wrong" for row in rows) else 0)
