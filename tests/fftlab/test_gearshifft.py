import csv
import io
import re

import pytest

from fftlab.errors import InputError
from fftlab.identity import device_of
from fftlab.result import load

CLEAN = """\
; "Made-up GPU", "CC", 6.0, "CUDA Runtime", 9000, "cufft", 9000,"NumberWarmups",1
; "Time_ContextCreate [ms]", 93.5
"library","inplace","complex","precision","nx","ny","nz","run","success","Time_PlanInitFwd [ms]","Time_FFT [ms]"
"CuFFT","Inplace","Complex","float",1024,0,0,0,"Warmup",9.5,50.5
"CuFFT","Inplace","Complex","float",1024,0,0,1,"Success",0.5,1.25
"CuFFT","Inplace","Complex","float",1024,0,0,2,"Success",0.5,1.5
"CuFFT","Inplace","Complex","float",1024,0,0,3,"Success",0.5,9.125
"CuFFT","Outplace","Real","double",64,32,0,1,"Success",0.75,2.5
"CuFFT","Outplace","Real","double",8,4,2,1,"Skipped",0,0
"CuFFT","Outplace","Real","double",8,4,2,0,"Not enough GPU memory available. 1<2 (bytes)",0,0
"CuFFT","Outplace","Complex","double",19,0,0,0,"mismatches=3 deviation=0.1",0,0
"""


def resaved(change=lambda cells: cells, **dialect):
    rows = list(csv.reader(CLEAN.splitlines()))
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([row + [""] * 4 for row in rows[:2]] + [change(row) for row in rows[2:]])
    return text.getvalue()


FORMS = {
    "clean": CLEAN,
    "notepad": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "empty rows and a title": "Nightly run,,\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "spreadsheet": resaved(),
    "columns reversed": resaved(lambda cells: cells[::-1]),
    "tabs and capitals": resaved(lambda cells: [cell.upper() for cell in cells], delimiter="\t"),
    "decimal commas": resaved(lambda cells: [re.sub(r"^(\d+)\.", r"\1,", cell) for cell in cells], delimiter=";"),
}


@pytest.mark.parametrize("form", FORMS)
def test_cases_get_our_names_however_the_file_was_saved(tmp_path, form):
    (tmp_path / "result.csv").write_text(FORMS[form])
    result = load(tmp_path / "result.csv")
    assert (result.context["device_name"], result.context["cufft_version"]) == ("Made-up GPU", "9000")
    assert dict(zip(result.cases["name"], result.cases["status"], strict=True)) == {
        "C2C/1024/batch:1/f32/fwd/in/cufft": "ok",
        "R2C_2D/64x32/batch:1/f64/fwd/out/cufft": "ok",
        "R2C_3D/8x4x2/batch:1/f64/fwd/out/cufft": "out_of_memory",
        "C2C/19/batch:1/f64/fwd/out/cufft": "failed",
    }
    assert list(result.cases["seconds"][:2]) == pytest.approx([1.5e-3, 2.5e-3])
    assert list(result.cases["plan_ms"][:2]) == [0.5, 0.75]
    assert result.cases["gflops"][0] == pytest.approx(5 * 1024 * 10 / 1.5e-3 / 1e9)


@pytest.mark.parametrize(
    ("first_line", "device"),
    [
        ('; "ClFFT Informations","Device","Made-up Card","Hardware","OpenCL 1.2"', "Made-up Card"),
        ('; "SupportedThreads",8,"UsedThreads",8,"PlanRigor","measure"', "unnamed CPU"),
        ('"Made-up Card", "CC", 9.0', "Made-up Card"),
        ('; "", "CC", 3.0, "rocfft", 800', "unknown device"),
        ("A title", "unknown device"),
    ],
)
def test_each_library_names_its_device_in_its_own_way(tmp_path, first_line, device):
    (tmp_path / "result.csv").write_text(first_line + "\n" + CLEAN.partition("\n")[2])
    assert device_of(load(tmp_path / "result.csv")) == device


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        ("OpenCL error CLFFT_NOTIMPLEMENTED", "unsupported"),
        ("OpenCL error CL_MEM_OBJECT_ALLOCATION_FAILURE", "out_of_memory"),
        ("FFT data exceeds physical memory", "out_of_memory"),
        ("an illegal memory access was encountered", "failed"),
    ],
)
def test_what_a_library_lacks_is_no_failure(tmp_path, outcome, status):
    text = CLEAN.replace("mismatches=3 deviation=0.1", outcome).replace("CuFFT", "Some FFT")
    (tmp_path / "result.csv").write_text(text)
    case = load(tmp_path / "result.csv").cases.set_index("size").loc["19"]
    assert (case["status"], case["backend"]) == (status, "some_fft")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN[:-40], "line 11: truncated"),
        (CLEAN.partition('"CuFFT"')[0], "holds no cases"),
        (CLEAN.replace('"ny"', '"nx"'), 'line 3: .* exactly one column "nx"'),
        (CLEAN.replace('"run"', '"success"'), 'line 3: .* exactly one column "success"'),
        (CLEAN.replace('"success"', '"outcome"'), 'needs a column "success"'),
        (CLEAN.replace("1.25", '"1,250"'), 'line 5: .* is "1,250", not a number'),
        (CLEAN.replace("64,32", "3.87E+08,32"), 'line 8: nx is "3.87E.08"'),
        (CLEAN.replace("double", "quad"), 'line 8: precision is "quad"'),
    ],
)
def test_a_damaged_or_ambiguous_file_is_refused_with_the_line(tmp_path, text, cause):
    (tmp_path / "result.csv").write_text(text)
    with pytest.raises(InputError, match=f"result.csv: .*{cause}"):
        load(tmp_path / "result.csv")


def test_the_oldest_form_has_no_outcomes_and_a_run_may_time_only_the_total(tmp_path):
    (tmp_path / "result.csv").write_text("""\
; "UsedThreads",24,"PlanFlags","FFTW_MEASURE"
"library","inplace","complex","precision","nx","ny","nz","Time_PlanInit [ms]","Time_FFT [ms]","Time_Total [ms]"
"Fftw","Inplace","Complex","float",64,0,0,3.5,1.5,9.5
"Fftw","Inplace","Complex","float",128,0,0,0,0,9.5
"Fftw","Inplace","Complex","float",256,0,0,0,0,0
"Fftw","Inplace","Complex","float",256,0,0,0,0,
""")
    result = load(tmp_path / "result.csv")
    assert result.cases.set_index("size")["status"].to_dict() == {"64": "ok", "128": "skipped", "256": "failed"}
    assert (result.context["fftw_threads"], result.context["fftw_plan_flags"]) == ("24", "FFTW_MEASURE")
