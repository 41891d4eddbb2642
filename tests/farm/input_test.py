"""Tables and lists as people save them, and the commands that they give."""

import csv
import io
import json
import random
import shlex
import unittest

from farm import FarmTest

COMMAND = ["--", "model", "--rate", "{rate}", "{name}.h5"]
CLEAN = "name,rate\na,0.5\nb c,2\n"
NASTY = ["$(touch hacked)", "`touch hacked`", "; touch hacked", "-rf", "'", '"', "a b", "*",
         "{name}", "\\", "x\ny", "~", "é网"]


class Tables(FarmTest):
    def words(self, text, *options):
        out, _ = self.farm("--table", self.write("runs.csv", text), "--dry-run", "--json", *options)
        return [shlex.split(command) for command in json.loads(out)["commands"]]

    def test_saved_forms_give_the_clean_commands(self):
        for text in [
            CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip(),
            CLEAN.replace(",", ";"), CLEAN.replace(",", "\t"), CLEAN.replace(",", "|"), CLEAN.replace(",", " , "),
            CLEAN.replace("\n", "\n\n"), CLEAN.replace("\n", "\n,\n"), CLEAN.replace("\n", ",\n"),
            "Runs of May\n" + CLEAN, "Runs of May,\n,\n" + CLEAN, 'Runs, "final" ones\n\n' + CLEAN, "sep=,\n" + CLEAN,
            CLEAN.replace("name,rate", " Name , RATE "), '"name","rate"\n"a","0.5"\n"b c","2"\n',
            ",name,rate\n0,a,0.5\n1,b c,2\n",
        ]:
            with self.subTest(text=text):
                self.assertEqual(self.words(text, *COMMAND),
                                 [["model", "--rate", "0.5", "a.h5"], ["model", "--rate", "2", "b c.h5"]])

    def test_random_tables_give_back_their_cells(self):
        for seed in range(100):
            chance = random.Random(seed)
            names = [f"c{column}" for column in range(chance.randint(2, 5))]
            pieces = NASTY + [",", ";", "\t", " ", "1"]
            rows = [[f"r{row}"] + ["".join(chance.choices(pieces, k=chance.randint(0, 3))) for _ in names[1:]]
                    for row in range(chance.randint(1, 6))]
            text = io.StringIO()
            csv.writer(text, delimiter=chance.choice(",;\t"), lineterminator=chance.choice(["\n", "\r\n"]),
                       quoting=csv.QUOTE_ALL).writerows([names] + rows)
            with self.subTest(seed=seed):
                self.assertEqual(self.words(text.getvalue(), "--", "run", *(f"{{{name}}}" for name in names)),
                                 [["run"] + row for row in rows])

    def test_a_decimal_comma_stays_in_its_cell(self):
        self.assertEqual(self.words("name;rate\na;0,5\n", *COMMAND), [["model", "--rate", "0,5", "a.h5"]])

    def test_places(self):
        places = ["{path.}", "{path/}", "{path//}", "{1/.}", "{2}", "{#}", "{{n}}"]
        self.assertEqual(self.words("path,n\nd/e/f.tar.gz,7\n", "--", "x", *places),
                         [["x", "d/e/f.tar", "f.tar.gz", "d/e", "f.tar", "7", "1", "{n}"]])
        self.assertEqual(self.words(CLEAN, "--header-line", "1", "--", "x"), [["x", "a", "0.5"], ["x", "b c", "2"]])
        self.assertEqual(self.words("n\n1\n", "--", "x", '{"a":{"b":{n}}}', "{{{n}}}"), [["x", '{"a":{"b":1}}', "{1}"]])

    def test_no_row_is_taken_for_a_header_unasked(self):
        self.refused("line 1: the header has only spaces", "--table", self.write("runs.csv", '" "\n1\n'), "--", "x")
        self.refused("--no-header", "--table", self.write("runs.csv", "a,1\nb,2\n"), "--", "x", "{2}")
        self.assertEqual(self.words("\na;1\na;1\nb;\n", "--no-header", "--", "{2}"), [["1"], ["1"], [""]])

    def test_a_cell_is_put_into_a_script_only_if_it_stays_text(self):
        script = ["--", "env", "/bin/bash", "-ec", "echo {name} >>out"]
        self.farm("--table", self.table_of(["a-1.5"]), *script)
        for cell in NASTY[:3] + ["a b"]:
            self.refused("line 3: a shell would take", "--table", self.table_of(["b", cell]), *script)
        self.assertEqual(self.read("out"), "a-1.5\n")

    def test_what_is_wrong_is_refused_before_anything_runs(self):
        for text, message in [
            ("name,rates\na,1\n", r"no column \{rate\}.*'rates'"),
            ("name,rate,name\na,1,b\n", "line 1: the header 'name' is repeated"),
            (CLEAN + CLEAN, "line 4: the header of line 1 is repeated"),
            (CLEAN + "d\n", "line 4: the row has 1 cell, but"),
            (CLEAN + "d,0,5\n", "line 4: the row has 3 cells"),
            (CLEAN + 'd,"1\ne,2\n', "line 4: .* never closed"),
            (CLEAN + '"d"e,1\n', "line 4: cell 1 goes on after"),
            (CLEAN + "d," + "1" * 128_000 + "\n", "line 4: the row has more than 128000 bytes"),
            ("a,0.5\n" + CLEAN, "line 1: this row is above the header"),
            (CLEAN.encode("utf-16"), "UTF-16"),
            ("", "empty"),
        ]:
            with self.subTest(message=message):
                self.refused(message, "--table", self.write("runs.csv", text), "--", "touch", "ran", "{rate}", "{name}")
                self.assertFalse((self.folder / "ran").exists())

    def test_options_settle_what_is_ambiguous(self):
        self.refused("--colsep", "--table", self.write("runs.csv", "a,b;c\n1,2;3\n"), "--", "x", "{1}")
        self.assertEqual(self.words("a,b;c\n1,2;3\n", "--colsep", ";", "--", "x", "{a,b}"), [["x", "1,2"]])
        self.assertEqual(len(self.words("a,0.5\n" + CLEAN, "--header-line", "2", *COMMAND)), 2)

    def table_of(self, cells):
        text = io.StringIO()
        csv.writer(text).writerows([["name"]] + [[cell] for cell in cells])
        return self.write("runs.csv", text.getvalue())

    def test_a_cell_stays_one_argument(self):
        out, _ = self.farm("-k", "--table", self.table_of(NASTY), "--", "printf", "<%s>", "{name}")
        self.assertEqual(out, "".join(f"<{cell}>" for cell in NASTY))
        self.assertFalse((self.folder / "hacked").exists())

    def test_each_row_has_a_folder_of_its_own_within_the_results(self):
        cells = ["..", ".", "../../out", str(self.folder / "out"), "a/b", "a\\_b", "same", "same", "x" * 300, "x" * 301]
        self.farm("--results", "deep/er/results", "--table", self.table_of(cells), "--", "printf", "%s", "{name}")
        outputs = list(self.folder.rglob("stdout"))
        self.assertEqual({path.parent.parent for path in outputs}, {self.folder / "deep/er/results/name"})
        self.assertCountEqual([path.read_text() for path in outputs], cells)


class Lists(FarmTest):
    def test_marks_returns_comments_and_empty_lines(self):
        out, _ = self.farm("-k", self.write("commands", "\ufeffecho a\r\n\r\n  # a remark\r\necho $PARALLEL_SEQ"))
        self.assertEqual(out, "a\n4\n")

    def test_a_line_is_an_argument_of_the_command_after_the_dashes(self):
        out, _ = self.farm("-k", self.commands("a b.txt", "#c.txt"), "--", "printf", "<%s>", "{.}")
        self.assertEqual(out, "<a b><#c>")

    def test_mistakes(self):
        self.refused("line 1: it ends in a backslash", self.commands("echo \\", "a"))
        self.refused("write --table", self.write("runs.csv", CLEAN))
        self.refused("cannot read missing", "missing")
        self.refused("zero byte", "/dev/zero")
        self.refused("no shell splits", self.commands("a"), "--", "echo {}")
        self.refused("no ':::'", "--", "echo", ":::", "a")
        self.refused("put -- before", "echo", "{}")
        self.refused("--joblog", "--resume", self.commands("true"))
        for time in "0", "-1", "1h30", "soon":
            self.refused("expected a time", f"--timeout={time}", self.commands("true"))


if __name__ == "__main__":
    unittest.main()
