import re
from dataclasses import replace

import pytest
from scripted_lab import ROOT

from fftlab.errors import InputError
from fftlab.nightly.listing import list_sweeps
from fftlab.nightly.suite import load_suite

SWEEP = '[[sweep]]\nsizes = [16, "2^10"]\n'


@pytest.mark.parametrize("form", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_a_suite_loads_as_an_editor_saves_it(tmp_path, form):
    (tmp_path / "suite.toml").write_text(form(f'threshold = "2.5%"\nprogram = "bin/b"\n{SWEEP}filter = "cufft"\n'))
    suite = load_suite(tmp_path / "suite.toml")
    assert (suite.gate.threshold, suite.program) == (0.025, tmp_path / "bin/b")
    assert suite.sweeps == [["--sizes=16,2^10", "--benchmark_filter=cufft"]]


def test_a_list_of_cases_is_found_from_the_suites_folder(tmp_path):
    (tmp_path / "suite.toml").write_text('sweep = [{cases = "mine.txt"}, {axes = [0, 1], energy = true}]')
    assert load_suite(tmp_path / "suite.toml").sweeps == [
        [f"--cases={tmp_path}/mine.txt"],
        ["--axes=0,1", "--energy=true"],
    ]


BAD_SUITES = {
    "the file is empty": "",
    "truncated, or not TOML": SWEEP[:-5],
    "needs at least one [[sweep]]": "runs = 3",
    'unknown key "treshold"; did you mean "threshold"?': f'treshold = "5%"\n{SWEEP}',
    'sweep: entry 1: unknown key "size"': "[[sweep]]\nsize = 2",
    'slurm: unknown key "wrap"': f'{SWEEP}[slurm]\nwrap = "ls"',
    "format: it is 2": f"format = 2\nfuture = 1\n{SWEEP}",
    'threshold: "0.05" is not a percentage': f"threshold = 0.05\n{SWEEP}",
    "runs: 0 is not a whole number from 1 to 50": f"runs = 0\n{SWEEP}",
    "sizes: it takes 1 to": "[[sweep]]\nsizes = []",
    "not one line of text": '[[sweep]]\nsizes = "2\\u0000"',
    "account: 'a\\nls' is not one line": f'{SWEEP}[slurm]\naccount = "a\\nls"',
    'partition: "$(ls)" cannot go into': f'{SWEEP}[[slurm.target]]\npartition = "$(ls)"',
    'options: "job" is set by fftlab': f'{SWEEP}[slurm.options]\njob = "mine"',
    'options: comment: "$(ls)" cannot go into': f'{SWEEP}[slurm.options]\ncomment = "$(ls)"',
    "energy: Input should be a valid boolean": f'{SWEEP}energy = "yes"',
    'timing: "fast" is not one of device, graph': f'timing = "fast"\n{SWEEP}',
    "nested too deeply": "runs = " + "[" * 10_000,
    "limit of 32 KiB": SWEEP + "#" * 2**15,
}


@pytest.mark.parametrize("cause", BAD_SUITES)
def test_a_bad_suite_is_exit_2_with_its_name_and_the_cause(lab, cause):
    lab.suite.write_text(BAD_SUITES[cause])
    status, _, complaint = lab.night()
    assert status == 2
    assert re.match(f"fftlab: {re.escape(str(lab.suite))}: .*{re.escape(cause)}", complaint)
    assert not lab.history.exists()


def test_the_program_judges_a_sweeps_values(tmp_path, build):
    (tmp_path / "suite.toml").write_text(f'program = "{build}/cufft_bench"\n{SWEEP}precisions = "f33"')
    with pytest.raises(InputError, match=r"suite\.toml: sweep 1: .*f33"):
        list_sweeps(load_suite(tmp_path / "suite.toml"), "0")


@pytest.mark.parametrize("path", sorted(ROOT.glob("suites/*.toml")), ids=lambda path: path.name)
def test_the_projects_suites_list_over_a_hundred_cases(build, path):
    sweeps = list_sweeps(replace(load_suite(path), program=build / "cufft_bench"), "0")
    assert sum(len(sweep.names) for sweep in sweeps) > 100


def test_the_suites_in_the_docs_list_their_cases(tmp_path, build):
    examples = re.findall("```toml\n(.*?)```", (ROOT / "docs/nightly.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "suite.toml").write_text(example)
        assert list_sweeps(replace(load_suite(tmp_path / "suite.toml"), program=build / "cufft_bench"), "0")
