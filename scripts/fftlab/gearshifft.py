"""Reads gearshifft's CSV, and gives its forward transforms our names."""

import math
import re
from itertools import pairwise

from fftlab.cases import Reading
from fftlab.csv_table import read_csv_table
from fftlab.errors import InputError
from fftlab.files import naming
from fftlab.google_benchmark import Context
from fftlab.text import printable

_TIME = "time_fft [ms]"
_COLUMNS = ["library", "inplace", "complex", "precision", "nx", "ny", "nz", "success", _TIME]
# The oldest files have this heading, and no column "success".
_OLD_PLAN_TIME = "time_planinit [ms]"
_WORDS = {
    "inplace": {"inplace": "in", "outplace": "out"},
    "complex": {"complex": "C2C", "real": "R2C"},
    "precision": {"float16": "f16", "half": "f16", "float": "f32", "double": "f64"},
}
_FACTS = {
    "CC": "compute_capability",
    "CUDA Runtime": "cuda_runtime_version",
    "cufft": "cufft_version",
    "GPUClock [MHz]": "sm_clock_mhz",
    "MemClock [MHz]": "memory_clock_mhz",
    "CurrentTimeLocal": "date",
    "Hostname": "host_name",
    "UsedThreads": "fftw_threads",
    "PlanFlags": "fftw_plan_flags",
}
_COUNTS = {"Multiprocessors": ("sm_count", 1), "Memory [MiB]": ("memory_bytes", 2**20)}
# As cuFFT, rocFFT, clFFT, OpenCL, C++ and gearshifft's own checks word them.
_OUT_OF_MEMORY = re.compile(
    "(not enough|exceed|insufficient).*memory|out.?of.?(host.)?memory"
    "|alloc(ation)?.?fail|bad_alloc|invalid_buffer_size",
    re.IGNORECASE,
)
_UNSUPPORTED = re.compile("unsupported|not.?(supported|implemented)|device_no_double", re.IGNORECASE)


def read_table(text: str) -> tuple[Context, list[Reading]]:
    table = read_csv_table(text, _COLUMNS, "a gearshifft result", optional="success")
    # "1,234" is a fraction only in a file that writes no time with a point.
    decimal = "." if any("." in row[_TIME] for row in table.rows.values()) else ","
    readings = []
    for number, row in table.rows.items():
        with naming(f"line {number}"):
            outcome = row.get("success", "success" if _OLD_PLAN_TIME in row else None)
            if outcome is None:
                raise InputError('the header of a gearshifft result needs a column "success"')
            if outcome.lower() not in ("warmup", "success"):
                readings.append(_untimed(row))
            elif outcome.lower() == "success":
                readings.append(_timed(row, decimal))
    # After an error, gearshifft marks the case's other runs as skipped: the error is the reason.
    readings.sort(key=lambda reading: reading["status"] == "skipped")
    return _context(table.lines_above) | {"harness": "gearshifft"}, readings


def _context(lines: list[str]) -> Context:
    """One line holds keys and values, which differ by library. A spreadsheet quotes and pads it."""
    for line in lines:
        cells = [cell for part in re.split(r"[,;\t|]", line) if (cell := part.strip('" \r\n'))]
        values = {key.lower(): value for key, value in reversed(list(pairwise(cells)))}
        is_marked = line.lstrip('" ').startswith(";") and cells and not cells[0].lower().startswith("time_")
        if is_marked or values.keys() & {"cc", "device", "supportedthreads"}:
            context = _device(cells[0], values)
            context |= {fact: values[key.lower()] for key, fact in _FACTS.items() if key.lower() in values}
            for key, (fact, unit) in _COUNTS.items():
                if re.fullmatch("[0-9]{1,14}", count := values.get(key.lower(), "")):
                    context[fact] = float(count) * unit
            return context
    return {}


def _device(first_cell: str, values: dict[str, str]) -> Context:
    """CUDA and ROCm start the line with the card, OpenCL has a key for it, and CPU libraries name none."""
    if "device" in values:
        return {"device_name": values["device"]}
    if values.keys() & {"supportedthreads", "usedthreads"}:
        return {"device": "cpu"}
    return {} if first_cell in _FACTS else {"device_name": first_cell}


def _untimed(row: dict[str, str]) -> Reading:
    outcome = row["success"]
    if not outcome:
        raise InputError("success is empty")
    status = "skipped" if outcome.lower() == "skipped" else "failed"
    if _OUT_OF_MEMORY.search(outcome[:500]):
        status = "out_of_memory"
    elif _UNSUPPORTED.search(outcome):
        status = "unsupported"
    return {"name": _name(row), "status": status, "reason": outcome}


def _timed(row: dict[str, str], decimal: str) -> Reading:
    seconds = _number(row, _TIME, decimal) / 1e3
    if seconds == 0 and row.get("time_total [ms]") and _number(row, "time_total [ms]", decimal) > 0:
        return {"name": _name(row), "status": "skipped", "reason": "only the total was timed"}
    if not seconds > 0:
        return {"name": _name(row), "status": "failed", "reason": "Time_FFT is not a positive number"}
    points = math.prod(_axes(row))
    flops = (5 if _word(row, "complex") == "C2C" else 2.5) * points * math.log2(points)
    reading = {"name": _name(row), "status": "ok", "seconds": seconds, "gflops": flops / seconds / 1e9}
    if row.get("time_planinitfwd [ms]"):
        reading["plan_ms"] = _number(row, "time_planinitfwd [ms]", decimal)
    return reading


def _name(row: dict[str, str]) -> str:
    axes = _axes(row)
    family = _word(row, "complex") + (f"_{len(axes)}D" if len(axes) > 1 else "")
    size = "x".join(map(str, axes))
    backend = re.sub("[^a-z0-9]+", "_", row["library"].lower()).strip("_")[:64] or "unnamed"
    return f"{family}/{size}/batch:1/{_word(row, 'precision')}/fwd/{_word(row, 'inplace')}/{backend}"


def _axes(row: dict[str, str]) -> list[int]:
    """gearshifft writes 0 for an axis that is not there."""
    axes = []
    for key in ("nx", "ny", "nz"):
        # A spreadsheet's 3.87E+08 has lost digits, and would name another case.
        whole = re.fullmatch(r"([0-9]{1,14})(?:[.,]0{1,2})?", row[key])
        if whole is None or (key == "nx" and int(whole[1]) == 0):
            raise InputError(f'{key} is "{printable(row[key])}": a length is written in full, in digits alone')
        axes.append(int(whole[1]))
    return [axis for axis in axes if axis]


def _word(row: dict[str, str], key: str) -> str:
    if row[key].lower() not in _WORDS[key]:
        raise InputError(f'{key} is "{printable(row[key])}", not one of {", ".join(_WORDS[key])}')
    return _WORDS[key][row[key].lower()]


def _number(row: dict[str, str], key: str, decimal: str) -> float:
    try:
        number = float(row[key].replace(decimal, "."))
    except ValueError as error:
        raise InputError(f'{key} is "{printable(row[key])}", not a number such as 1234{decimal}5') from error
    return number if math.isfinite(number) else math.nan
