"""How commands run and end, alone and under mpirun."""

import fcntl
import json
import os
import pathlib
import select
import signal
import subprocess
import sys
import termios
import unittest

from farm import BIN, MPIEXEC, FarmTest, parent_of

# It leaves the process group, ignores SIGTERM, and holds a lock for as long as any of it lives.
STUBBORN = "exec 9>alive; flock 9; trap '' TERM; setsid sleep 1000 & sleep 1000 & echo $PPID >keeper; wait"


def unread(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


class Anywhere:
    def endings(self):
        return [f"{entry.status} {entry.signal}" for entry in self.log()]

    def view(self, name):
        return json.loads(subprocess.check_output([BIN / "plenum-trace", name, "--json", self.folder / "traces"]))

    def test_output_is_whole_and_in_order(self):
        lines = [f"seq {n}00000 {n}30000; echo error {n} >&2" for n in range(1, 7)]
        slow = "until test -e later; do sleep 0.01; done; echo 0"
        out, err = self.farm(*self.two, "-k", self.commands(slow, *lines, ">later"))
        self.assertEqual(out, "0\n" + "".join(f"{n * 100000 + i}\n" for n in range(1, 7) for i in range(30001)))
        self.assertEqual(err, "".join(f"error {n}\n" for n in range(1, 7)))

    def test_standard_input_has_the_commands_and_is_not_theirs(self):
        farm = self.start("-k", "-", stdin=subprocess.PIPE)
        self.assertEqual(self.finish(farm, text=b"cat\necho b\n")[0], "b\n")

    def test_failures_are_logged_and_named(self):
        _, err = self.farm("--joblog", "log", self.commands("exit 3", "kill -SEGV $$", "no-program", "true"), status=1)
        self.assertEqual(self.endings(), ["3 0", "0 11", "127 0", "0 0"])
        self.assertIn("command 1 exited with 3", err)
        self.assertIn("3 of 4 commands failed", err)

    def test_only_the_last_try_prints(self):
        out, _ = self.farm("--retries", "3", self.commands("echo >>tries; wc -l <tries; test $(wc -l <tries) = 2"))
        self.assertEqual(out, "2\n")

    def test_a_timeout_kills_all_of_a_command_and_keeps_the_worker(self):
        self.assertEqual(self.tally(*self.two, "--timeout", "2", "--joblog", "log",
                                    self.commands(STUBBORN, "sleep 1000", "flock alive true"), status=1), [3, 1, 2, 0])
        self.assertEqual(self.endings(), ["-1 15", "-1 15", "0 0"])
        self.assertFalse(self.is_locked("alive"))

    def test_no_command_outlives_a_killed_farm(self):
        farm = self.start("--joblog", "log", self.commands(STUBBORN))
        keeper = self.wait_for_line("keeper")
        self.assertNotIn(b"plenum-farm", pathlib.Path(f"/proc/{keeper}/cmdline").read_bytes())
        os.kill(parent_of(keeper), signal.SIGKILL)
        self.finish(farm, None)
        self.wait_until(lambda: not self.is_locked("alive"))
        self.assertNotEqual(farm.returncode, 0)
        self.assertEqual(self.log(), [])

    def test_commands_may_be_mpi_programs(self):
        program = BIN / "farm-mpi-command"
        commands = self.commands(f"'{program}'", f"'{MPIEXEC}' -n 3 '{program}'", 'echo "$MINE"')
        self.assertEqual(self.farm("-k", commands, MINE="a b")[0], "ranks: 1\nranks: 3\na b\n")

    def test_commands_get_cores_of_their_own(self):
        if "cores suffice" in self.farm(*self.two, "--cores", "1", self.commands("true"))[1]:
            self.skipTest("it needs two cores")
        show = ">{}; until test -e {}; do sleep 0.01; done; python3 -c 'import os; print(*os.sched_getaffinity(0))'"
        out, _ = self.farm(*self.two, "--cores", "1", self.commands(show.format("a", "b"), show.format("b", "a")))
        first, second = (set(line.split()) for line in out.splitlines())
        self.assertEqual(first & second, set())
        self.refused("4096", "--cores", "4096", "commands")

    def test_the_trace_has_the_commands_as_tasks(self):
        self.farm(*self.two, self.commands("true", "sleep 0.1", "false"), status=1, PLENUM_OPTIONS="trace=traces")
        self.assertTrue(self.view("summary")["complete"])
        self.assertEqual(sum(worker["tasks_committed"] for worker in self.view("tasks")["workers"]), 3)
        self.assertIn("2: sleep 0.1", [region["name"] for region in self.view("summary")["regions"]])

    def test_commands_do_not_get_the_trackers_of_a_traced_job(self):
        trackers = f"{BIN}/../lib/libplenum_mpi.so:{BIN}/../lib/libplenum_threads.so"
        for preloads, left in ((trackers, "unset"), (f"libm.so.6 {trackers}", "libm.so.6")):
            out, _ = self.farm(*self.two, self.commands("echo ${LD_PRELOAD-unset}"), LD_PRELOAD=preloads)
            self.assertEqual(out, f"{left}\n")

    def test_a_full_disk_stops_the_farm(self):
        self.assertIn("No space left", self.farm("--joblog", "/dev/full", self.commands(">ran"), status=1)[1])
        self.assertFalse((self.folder / "ran").exists())


class Alone(Anywhere, FarmTest):
    two = ["-j2"]

    def test_ctrl_c_says_how_to_resume_and_logs_no_failure(self):
        commands = self.commands("true", f"test -e keeper && exit; {STUBBORN}", "true")
        farm = self.start("-j1", "--joblog", "log", commands)
        self.wait_for_line("keeper")
        os.killpg(farm.pid, signal.SIGINT)
        self.assertIn("run the same command with --resume", self.finish(farm, 130)[1])
        self.assertFalse(self.is_locked("alive"))
        self.assertEqual(self.tally("--joblog", "log", "--resume", "commands"), [3, 2, 0, 1])

    def test_a_stop_keeps_the_order_and_says_what_that_costs(self):
        farm = self.start("-j2", "-k", self.commands("sleep 1000", "echo b", "echo >started; sleep 1000"))
        self.wait_for_line("started")
        farm.terminate()
        out, err = self.finish(farm, 143)
        self.assertEqual(out, "")
        self.assertIn("-k held back 1 command ", err)

    def test_a_command_runs_again_once_all_of_its_killed_try_is_dead(self):
        farm = self.start(self.commands(f"test -e keeper && exec flock -n alive echo again; echo first; {STUBBORN}"))
        os.kill(int(self.wait_for_line("keeper")), signal.SIGKILL)
        self.assertEqual(self.finish(farm)[0], "again\n")

    def test_a_command_that_kills_its_workers_is_given_up(self):
        self.assertIn("given up", self.farm(self.commands("echo >>tries; kill -KILL $PPID", "true"), status=1)[1])
        self.assertEqual(self.read("tries"), "\n" * 3)

    def test_what_a_command_leaves_behind_is_killed(self):
        self.assertIn("left processes", self.farm(self.commands("exec 9>alive; flock 9; sleep 1000 &"))[1])
        self.assertFalse(self.is_locked("alive"))

    def test_output_that_found_no_reader_is_not_logged(self):
        farm = self.start("--joblog", "log", self.commands("seq 1000000"))
        farm.stdout.close()
        self.assertEqual(farm.wait(60), 1)
        self.assertEqual(self.log(), [])

    def test_a_reader_that_takes_nothing_does_not_hold_up_a_stop(self):
        farm = self.start("-j1", self.commands("seq 1000000 >&2", "echo >started; sleep 1000"))
        self.wait_for_line("started")
        self.wait_until(lambda: unread(farm.stderr) > fcntl.fcntl(farm.stderr, fcntl.F_GETPIPE_SZ) - select.PIPE_BUF)
        farm.terminate()
        self.assertEqual(farm.wait(60), 143)

    def test_progress(self):
        self.assertIn("1 of 2 done", self.farm("-j1", "--progress", self.commands("true", "sleep 2"))[1])


class OnRanks(Anywhere, FarmTest):
    launcher = [MPIEXEC, "-n", "2"]
    two = []

    def test_a_failed_write_stops_all_ranks(self):
        os.mkfifo(self.folder / "log")
        farm = self.start("--joblog", "log", self.commands(*["true"] * 50000))
        with open(self.folder / "log") as log:
            for _ in range(100):
                log.readline()
        self.assertIn("Broken pipe", self.finish(farm, 1)[1])

    def test_j_is_refused(self):
        self.refused("leave out -j", "-j2", self.commands("true"))


class InTwoDomains(OnRanks):
    launcher = ["sh", "-c", 'PLENUM_OPTIONS="$PLENUM_OPTIONS servers=2 embed=true" exec "$@"', "sh", *OnRanks.launcher]


if __name__ == "__main__":
    unittest.main()
