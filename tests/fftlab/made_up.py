"""Result files with made-up numbers."""

import itertools
import json
import math
import random


def name_of(size=2048, batch=1, backend="cufft", precision="f32", direction="fwd", family="C2C"):
    return f"{family}/{size}/batch:{batch}/{precision}/{direction}/out/{backend}"


def timed(time=8.0, copy_ratio=2.0, extra=None, **case):
    return {
        "name": name_of(**case) + "/manual_time",
        "run_type": "iteration",
        "real_time": time,
        "time_unit": "us",
        "status": "ok",
        "reason": "",
        "copy_ratio": copy_ratio,
        "gflops": 100 / time if time and math.isfinite(time) else None,
        "rel_error": 1e-7,
    } | (extra or {})


def errored(status, **case):
    return {
        "name": name_of(**case) + "/manual_time",
        "run_type": "iteration",
        "real_time": 0,
        "time_unit": "us",
        "status": status,
        "reason": f"made to be {status}",
        "error_occurred": True,
        "error_message": f"{status}: made to be {status}",
    }


def aggregate(kind, time, **case):
    row = timed(time, **case)
    return row | {"name": f"{row['name']}_{kind}", "run_type": "aggregate", "aggregate_name": kind}


def default_batches(size, budget=2**30):
    full = max(1, budget // (8 * size))
    return [batch for batch in (1, 16, 256, 4096) if batch < full] + [full]


def write_result(path, rows, **context):
    facts = {
        "schema_version": "1",
        "complete": True,
        "device": "cuda",
        "device_name": "Made-up GPU",
        "timing": "device",
        "cache": "hot",
    }
    path.write_text(json.dumps({"context": facts | context, "benchmarks": rows}))
    return path


def sampled(time, spread=0.002, **case):
    return timed(time, **case) | {"samples": [time * (1 + spread * step) for step in (-2, -1, -1, 0, 0, 0, 1, 1, 2)]}


def write_runs(folder, times, **context):
    """`times` has a line for each run and a column for each case. A case's size is its column's number, from 1."""
    folder.mkdir()
    for number, run in enumerate(times):
        rows = [sampled(float(time), size=size) for size, time in enumerate(run, start=1)]
        write_result(folder / f"{number}.json", rows, **context)
    return folder


CEILINGS = {
    "launch_seconds": 3e-6,
    "l2_bytes": 50 * 2**20,
    "l2_bytes_per_second": 7e12,
    "copy_bytes_per_second": 3e12,
    "f32_flops_per_second": 60e12,
    "f64_flops_per_second": 5e12,
}


def modelled(size, batch, bandwidth=3e12, slowdown=1.0, extra=None, **case):
    """A C2C row as a card with that bandwidth might write it."""
    moved = 2 * size * batch * {"bf16": 4, "f16": 4, "f32": 8, "f64": 16}[case.get("precision", "f32")]
    copy = 3e-6 + moved / bandwidth
    seconds = copy * slowdown
    counters = {
        "gflops": 5 * size * batch * math.log2(size) / seconds / 1e9,
        "bytes_per_second": moved / seconds,
        "plan_ms": 1.5,
    }
    return timed(seconds * 1e6, slowdown, counters | (extra or {}), size=size, batch=batch, **case)


def write_card(path, name, bandwidth=3e12, exponents=range(6, 24, 3), backends=("cufft", "radix2", "tuned"), **context):
    """The default sweep in two precisions, with noise, energy and transfers."""
    noise = random.Random(name)
    rows = []
    for precision, exponent, backend in itertools.product(("f32", "f64"), exponents, backends):
        for batch in default_batches(2**exponent, 2**30 if precision == "f32" else 2**29):
            slowdown = {"cufft": 1.3, "tuned": 1.1}.get(backend, 9) * noise.uniform(1, 1.2)
            row = modelled(2**exponent, batch, bandwidth, slowdown, backend=backend, precision=precision)
            row["rel_error"] = noise.uniform(1, 5) * (1e-7 if precision == "f32" else 1e-16)
            row["joules_per_transform"] = noise.uniform(300, 600) * row["real_time"] / 1e6 / batch
            row |= {"pinned_total_ms": row["real_time"] / 20, "pageable_total_ms": row["real_time"] / 5}
            rows.append(row | {"samples": [round(row["real_time"] * noise.gauss(1, 0.01), 3) for _ in range(32)]})
    return write_result(path, rows, device_name=name, **CEILINGS | {"copy_bytes_per_second": bandwidth} | context)


def listed_shapes(count=30):
    """Unrelated problems, as --cases gives them, on which tuned is twice as fast."""
    families = itertools.cycle(["C2C", "R2C_axes0", "C2R_pitch900_to_contiguous"])
    precisions = itertools.cycle(["f32", "f64", "bf16", "f16"])
    problems = [
        {"size": 100 + 7 * n, "batch": 1 + n * n, "family": next(families), "precision": next(precisions)}
        for n in range(count)
    ]
    return [timed(time, backend=name, **one) for one in problems for time, name in ((8, "cufft"), (4, "tuned"))]


def write_fleet(folder, count, faults=None):
    """A file for each card, four to a node, with 12 long cases of which the last 4 exceed L2. `faults` are by card:
    factors for all cases (`slower`), the `large` ones or the `last`; the count of `cases`; more `rows`; and keys for
    each row (`extra`) or the `context`.
    """
    folder.mkdir(exist_ok=True)
    files = []
    for card in range(count):
        fault, noise, rows = (faults or {}).get(card, {}), random.Random(card), []
        for size in range(1, fault.get("cases", 12) + 1):
            factor = fault.get("slower", 1) * fault.get("large" * (size > 8), 1) * fault.get("last" * (size == 12), 1)
            extra = {"footprint_bytes": 2**30 if size > 8 else 2**20, "sm_clock_mhz": 1980, "pinned_total_ms": 10.0}
            rows.append(timed(500 * factor * noise.gauss(1, 0.001), extra=extra | fault.get("extra", {}), size=size))
        context = CEILINGS | {"gpu_uuid": f"GPU-{card}", "host_name": f"node{card // 4}", "driver_version": "580"}
        context |= {
            "pci_address": f"0000:{card % 4:02}:00.0",
            "command_line": f"./cufft_bench --device {card} --sizes=2..8",
        }
        files.append(
            write_result(folder / f"{card}.json", rows + fault.get("rows", []), **context | fault.get("context", {}))
        )
    return files
