"""The report's pictures of arrays, against the trace's rows. report_test.py runs these."""

import itertools
import re

from page import PageTest

CUBE = (60, 50, 40)


def even_edges(extent, parts):
    return [part * (extent // parts) + min(part, extent % parts) for part in range(parts + 1)]


def indices_of(element, shape):
    indices = []
    for extent in reversed(shape):
        element, index = divmod(element, extent)
        indices.insert(0, index)
    return indices


def box_of(row, shape):
    first, last = (indices_of(byte // 8, shape) for byte in (row["offset"], row["offset"] + row["span"] - 1))
    return tuple((begin, end + 1) for begin, end in zip(first, last))


def parse_touch(title):
    """Whose box it is, whether they wrote it, whether it only bounds the accesses, and its ranges as C has them."""
    who, verb, within, bracket, parts = re.fullmatch(r"ranks? (\S+) (wrote|read) (within )?(.)(.*).", title).groups()
    ranges = [[int(edge) for edge in part.split(":")] for part in parts.split(", ")]
    if bracket == "(":
        return who, verb == "wrote", bool(within), tuple((part[0] - 1, part[-1]) for part in reversed(ranges))
    return who, verb == "wrote", bool(within), tuple((part[0], part[-1] + (len(part) == 1)) for part in ranges)


class Arrays(PageTest):
    def open_scene(self, ranks):
        self.synthesise("--scene", "arrays", "--ranks", str(ranks))
        self.open_report()

    def accesses(self, path):
        return [row for row in self.rows("get", "put") if row["name"].split()[-1] == path]

    def cut(self, index):
        self.browser.evaluate(f"{{const slider = document.querySelector('#map-cuts input'); slider.value = {index};"
                              "slider.dispatchEvent(new Event('input'))}")

    def test_block_edges_are_those_of_the_finding(self):
        self.open_scene(3)
        findings = self.json("diagnose")["findings"]
        index = [finding["object"] for finding in findings].index("line")
        self.choose("object-choice", "cube")
        self.follow(index)
        self.assertEqual(self.value("object-choice"), "line")
        self.assertIn("[22:43]", " ".join(findings[index]["evidence"]))
        self.assertEqual(self.drawn("footprint-chart", dashed=True), [0, 22, 43, 64])
        self.assertLessEqual({"22", "43", "64"}, set(self.words_on("footprint-chart")))
        self.assertEqual(self.series("footprint-chart")[0]["data"], [[rank, 30, 32, 20] for rank in range(3)])
        self.choose("object-choice", "plate")
        self.assertEqual(self.drawn("footprint-chart", dashed=True), [0, 250, 334, 584, 667, 917, 1000])
        self.assertEqual(self.drawn("footprint-chart", dashed=False), [0, 334, 667, 1000])
        self.assertEqual(self.drawn("map-chart", dashed=True, axis=0), [0, 32, 48])
        self.assertEqual(self.drawn("map-chart", dashed=True, axis=1), [0, 250, 334, 584, 667, 917, 1000])
        self.choose("object-choice", "swept")
        self.assertEqual(self.drawn("footprint-chart", dashed=True), [0, 400, 800, 1000])

    def test_a_finding_has_charts_even_if_30_other_objects_are_busier(self):
        self.synthesise("--scene", "arrays", "--ranks", "3", "--objects", "45")
        self.open_report("--round-trip", "1ms")
        self.assertIn("share one", self.text("#aggregated"))
        self.choose("object-choice", 0)
        findings = self.json("diagnose", "--round-trip", "1ms")["findings"]
        self.follow([finding["object"] for finding in findings].index("line"))
        self.assertEqual(self.value("object-choice"), "line")
        self.assertEqual(self.drawn("footprint-chart", dashed=True), [0, 22, 43, 64])
        self.assertEqual(self.series("footprint-chart")[0]["data"], [[rank, 30, 32, 20] for rank in range(3)])
        self.assertTrue(any(word.startswith("cost: an estimated") for word in self.words_on("cost-chart")))
        self.assertEqual(sum(cell[3] + cell[4] for cell in self.series("heat-chart")[0]["data"]),
                         self.summary_total("reads") + self.summary_total("writes"))

    def test_a_halo_has_its_true_row(self):
        self.open_scene(3)
        self.choose("object-choice", "plate")
        halos = {(row["rank"], row["offset"] // 8 // 48) for row in self.accesses("plate") if row["kind"] == "get"}
        self.assertEqual(len(halos), 4)
        for rank, row in halos:
            self.assertEqual(self.tooltip_at("footprint-chart", row + 0.5, rank, down=7),
                             [f"rank {rank}", f"row {row}", "20 reads"])
            self.assertEqual(self.tooltip_at("map-chart", 10, row + 0.5)[1], "20 accesses")
        self.assertEqual(self.tooltip_at("footprint-chart", 500, 1, down=-7),
                         ["rank 1", "rows 334 to 666", "20 writes in each slice of 8 rows"])

    def test_the_picture_of_a_3d_array_has_each_box_of_the_trace(self):
        self.open_scene(12)
        for path, first in [("cube", 0), ("fortran", 1)]:
            touches = {(str(row["rank"]), row["kind"] == "put", False, box_of(row, CUBE))
                       for row in self.accesses(path)}
            shares = [sorted({edge + first for _, wrote, _, box in touches if wrote for edge in box[d]})
                      for d in range(3)]
            self.choose("object-choice", path)
            for plane, (down, across) in enumerate(itertools.combinations([2, 1, 0] if first else [0, 1, 2], 2)):
                self.choose("map-plane", plane)
                unseen = 3 - down - across
                cut = shares[unseen][1]  # on a face that is read
                self.cut(cut)
                self.assertEqual(self.drawn("map-chart", dashed=False, axis=0), shares[across])
                self.assertEqual(self.drawn("map-chart", dashed=False, axis=1), shares[down])
                self.assertCountEqual([parse_touch(tip[0]) for tip in self.all_tooltips("map-chart")],
                                      [one for one in touches if cut - first in range(*one[3][unseen])])
            self.cut(first)
            who, wrote, _, box = parse_touch(self.tooltip_at("map-chart", 5, 5)[0])
            self.assertEqual((who, wrote, [begin for begin, _ in box]), ("0", True, [0, 0, 0]))

    def test_too_many_boxes_are_bounded(self):
        self.open_scene(12)
        self.choose("object-choice", "swept")
        self.choose("map-rank", "1")
        tips = self.all_tooltips("map-chart")
        touches = [parse_touch(tip[0]) for tip in tips]
        self.assertIn(("1", True, False, ((84, 168), (0, 48))), touches)
        self.assertIn(("1", False, False, ((84, 168), (5, 6))), touches)
        self.assertIn("within", self.text("#aggregated"))
        rows = [row for row in self.accesses("swept") if row["rank"] == 1]
        self.assertEqual(sum(int(tip[1].split()[0].replace(",", "")) for tip in tips),
                         sum(row["count"] for row in rows))
        read = {(row["offset"] + i * row["stride"]) // 8 for row in rows if row["kind"] == "get"
                for i in range(row["count"])}
        drawn = {True: set(), False: set()}
        for _, wrote, within, (down, across) in touches:
            drawn[within].update(48 * i + j for i in range(*down) for j in range(*across) if not wrote)
        self.assertLessEqual(drawn[False], read)
        self.assertLessEqual(read, drawn[False] | drawn[True])

    def test_over_64_ranks(self):
        self.open_scene(100)
        self.choose("object-choice", "plate")
        self.assertEqual(self.drawn("footprint-chart", dashed=False), even_edges(1000, 100))
        self.assertEqual(self.tooltip_at("footprint-chart", 989.5, 49, down=2)[0], "ranks 98-99")
        self.choose("object-choice", "line")
        self.assertEqual(self.drawn("footprint-chart", dashed=True), list(range(65)))
        self.choose("object-choice", "cube")
        self.choose("map-rank", "70-71")
        self.cut(0)
        [one, other] = {box_of(row, CUBE) for row in self.accesses("cube")
                        if row["rank"] in (70, 71) and row["kind"] == "put"}
        both = tuple((min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(one, other))
        self.assertEqual([touch for tip in self.all_tooltips("map-chart") if (touch := parse_touch(tip[0]))[1]],
                         [("70-71", True, False, both)])
