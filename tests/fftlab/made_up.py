"""Result files with made-up numbers."""

import json
import math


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
