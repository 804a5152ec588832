"""Nights on a real Slurm, on one card at a time."""

from scripted_lab import wait_until
from slurm_cluster import outcome


def test_targets_and_shards_of_the_real_program_merge_into_the_history_of_local_runs(lab, cluster, build):
    lab.history = lab.history.with_name("a $(history); b")
    lab.suite.write_text(f"""
        program = "{build}/cufft_bench"
        devices = "cpu"
        runs = 1
        threshold = "100000%"
        sweep = [{{sizes = [16, 32], batches = 1, min_time = "0.001s"}}]
        [slurm]
        shards = 2
        target = [{{partition = "first", constraint = "fast&big"}}, {{partition = "second"}}]
    """)
    assert lab.night()[0] == 0
    status, printed = cluster.night(lab)
    assert (status, printed.count("PASS: 4 unchanged")) == (0, 2), printed
    (gpu,) = lab.history.glob("CPU-*")
    assert [len(list(night.glob("runs/*"))) for night in lab.nights(gpu.name)] == [1, 2, 2]


def test_a_suspect_is_measured_again_in_a_job_as_the_suite_says_whatever_the_shell_does(lab, cluster):
    options = 'options = {comment = "mine", no_requeue = true}'
    lab.write_suite(tables=f'[slurm]\nminutes = 1\nwait_minutes = 1\n{options}\n[[slurm.target]]\ngpu = "toy"')
    lab.night()
    lab.bench.script(slower={32: 1.1})
    status, printed = cluster.night(lab, SBATCH_PARTITION="closed", SBATCH_JOB_NAME="x", SQUEUE_PARTITION="second")
    assert status == 1, printed
    assert lab.verdicts() == {16: "unchanged", 32: "regressed", 64: "unchanged"}
    scripts = [path.read_text() for path in lab.nights()[-1].glob("slurm/*.sh")]
    for option in ("--gres=gpu:toy:1", "--comment=mine", "--no-requeue\n"):
        assert [option in script for script in scripts] == [True, True]
    assert not any(word in "".join(scripts) for word in ("wckey", "USR2"))


def test_more_shards_than_an_array_holds_all_run_and_a_lost_one_shows_as_missing_cases(lab, cluster):
    lab.write_suite('devices = "cpu"', tables="[slurm]\nshards = 3")
    lab.night()
    lab.bench.script(mishaps={32: "kill_job"})
    status, printed = cluster.night(lab)
    assert (status, lab.verdicts()) == (1, {16: "unchanged", 32: "missing", 64: "unchanged"})
    assert "_1 ended without a result" in printed


def test_a_first_night_whose_job_never_runs_is_no_pass(lab, cluster):
    lab.write_suite(tables='[slurm]\nwait_minutes = 0.02\n[[slurm.target]]\npartition = "closed"')
    status, printed = cluster.night(lab)
    assert (status, lab.verdicts("unknown")) == (1, dict.fromkeys([16, 32, 64], "missing"))
    assert "was not done in 0.02 minutes" in printed
    assert cluster.ask("squeue", "--noheader") == []


def test_an_interrupted_night_cancels_its_jobs(lab, cluster):
    lab.write_suite(tables='[[slurm.target]]\npartition = "closed"')
    run = cluster.start_night(lab, SCANCEL_PARTITION="second")
    wait_until(lambda: cluster.ask("squeue", "--noheader"))
    run.terminate()
    assert outcome(run)[0] == 143
    assert cluster.ask("squeue", "--noheader") == []


def test_a_refused_job_is_exit_2(lab, cluster):
    lab.write_suite(tables='[[slurm.target]]\npartition = "absent"')
    status, printed = cluster.night(lab)
    assert status == 2
    assert "Slurm refused the jobs" in printed
    assert "nvalid partition" in printed


def test_without_slurms_commands_it_is_exit_2(lab, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, complaint = lab.night("--slurm")
    assert status == 2
    assert "sbatch is not on the PATH" in complaint
