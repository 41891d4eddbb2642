"""A sweep of 500 rows with one failing, one hanging and one MPI command, for the tests on several nodes."""

from farm import BIN, FarmTest

ROWS, FAILING, HANGING, WITH_MPI = 500, 7, 480, 490
# A row notes whether another try of it lives. Row 100 and row 300 each wait to be killed, the first time.
MODEL = f"""
exec 9>"lock-$1"
flock -n 9 || echo "$1" >>twice
case $1 in
  {FAILING}) exit 3 ;;
  {HANGING}) sleep 1000 ;;
  {WITH_MPI}) "$2" ;;
  100 | 300) test -e "keeper-$1" || {{ echo torn; echo $PPID >"keeper-$1"; sleep 1000; }} ;;
esac
echo "row $1 on $(hostname) with $MINE"
"""


class SweepTest(FarmTest):
    def start_sweep(self):
        self.write("model.sh", MODEL)
        self.write("runs.csv", "row\n" + "".join(f"{row}\n" for row in range(1, ROWS + 1)))
        return self.start("--table", "runs.csv", "--joblog", "log", "--resume", "--results", "out", "--timeout", "8",
                          "--", "sh", "model.sh", "{row}", BIN / "farm-mpi-command", MINE="my variable")

    def check_sweep(self):
        log = self.log()
        self.assertEqual([entry.number for entry in log], list(range(1, ROWS + 1)))
        self.assertEqual({entry.number: entry.status for entry in log if (entry.status, entry.signal) != ("0", "0")},
                         {FAILING: "3", HANGING: "-1"})
        self.assertEqual({entry.host for entry in log}, {"node0", "node1", "node2"})
        self.assertFalse((self.folder / "twice").exists())
        for row, host, *_ in log:
            expected = "ranks: 1\n" * (row == WITH_MPI) + f"row {row} on {host} with my variable\n"
            self.assertEqual(self.read(f"out/row/{row}/stdout"), "" if row in (FAILING, HANGING) else expected)
            self.assertFalse(self.is_locked(f"lock-{row}"))
