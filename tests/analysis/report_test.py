"""Opens reports in headless Chromium."""

from page import PageTest, main, seconds_in
from report_arrays import Arrays
from report_controls import Controls
from report_tasks import Tasks
from tool import AWKWARD_NAMES

__all__ = ["Arrays", "Controls", "Report", "Tasks"]
REACHES = ["local", "intra_group", "inter_group"]


class Report(PageTest):
    def check_totals(self):
        totals = {key: self.summary_total(key) for key in ["reads", "writes"] + REACHES}
        over_time = {one["id"]: sum(count for _, count in one["data"]) for one in self.series("accesses-chart")}
        for key, total in totals.items():
            self.assertEqual(sum(n for name, n in over_time.items() if key.replace("_", "-") in name), total, key)
        self.assertEqual([sum(one["data"]) for one in self.series("reach-chart")], [totals[key] for key in REACHES])
        heat = self.series("heat-chart")[0]["data"]
        self.assertEqual([sum(cell[3] for cell in heat), sum(cell[4] for cell in heat)],
                         [totals["reads"], totals["writes"]])

    def test_every_chart_is_drawn_and_adds_up_to_the_summary(self):
        self.synthesise()
        self.open_report()
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('.chart:has(canvas)').length"), 12)
        self.check_totals()
        expected = {entry["path"]: entry["reads"] + entry["writes"] for entry in self.json("summary")["objects"]}
        for index, path in enumerate(self.option("reach-chart", "yAxis[0].data")):
            self.choose("object-choice", index)
            self.assertEqual(sum(cell[4] + cell[5] for cell in self.series("object-chart")[0]["data"]), expected[path])
        by_rank = 0
        for rank in range(4):
            self.choose("rank-choice", rank)
            by_rank += sum(cell[3] for cell in self.series("rank-chart")[0]["data"])
        self.assertEqual(by_rank, sum(expected.values()))
        self.assertEqual([len(one["data"]) for one in self.series("tasks-chart")], [86, 8, 5, 1, 0, 1, 1, 25])

    def test_a_finding_leads_to_its_chart_and_charts_zoom(self):
        self.synthesise()
        self.open_report()
        self.choose("object-choice", 0)
        self.follow(0)
        self.assertEqual(self.browser.evaluate("location.hash + ' ' + document.getElementById('object-choice').value"),
                         "#object grid")
        self.assertEqual(self.series("footprint-chart")[0]["data"], [[r, 16 * r, 16 * r + 16, 25] for r in range(4)])
        point = self.point_at("footprint-chart", 30, 1)
        self.browser.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-240, modifiers=2, **point)
        self.settle()
        self.assertGreater(self.option("footprint-chart", "dataZoom[0].start"), 0)

    def test_it_opens_with_where_the_time_went(self):
        self.synthesise("--scene", "arrays", "--ranks", "3")
        self.open_report()
        self.assertEqual(self.browser.evaluate("document.querySelector('section').id"), "time")
        diagnosis = self.json("diagnose")
        rows = self.table("#time")
        self.assertEqual(len(rows), len(diagnosis["time"]))
        for row, part in zip(rows, diagnosis["time"]):
            self.assertAlmostEqual(float(row[1].strip("<%")) / 100, part["share"], delta=0.0011)
            self.assertAlmostEqual(seconds_in(row[2]), part["seconds"], delta=part["seconds"] / 100)
            self.assertEqual("unexplained" in row[0], part["unexplained"])
            for place in part["places"]:
                self.assertIn(place["object"], row[3])
                self.assertIn(place["where"], row[3])
        shown = self.browser.evaluate("[...document.querySelectorAll('#findings ol > li')].map((item) =>"
                                      "[...item.querySelectorAll('.where code')].map((code) => code.textContent))")
        self.assertEqual(shown, [finding["where"] for finding in diagnosis["findings"]])
        self.assertTrue(any(shown))
        in_mpi = next(one["data"] for one in self.series("usage-chart") if one["name"] == "in MPI")
        self.assertEqual(in_mpi[:3], [0, 0.03, 0])

    def test_regions_have_their_times_and_counters(self):
        self.synthesise("--scene", "arrays", "--ranks", "3")
        self.open_report()
        [[name, passes, ranks, mean, longest, counters]] = self.table("#regions")
        self.assertEqual([name, passes, ranks, counters], ["solve", "60", "3", "page-faults: 420"])
        spent = [sum(row["end"] - row["begin"] for row in self.rows("region") if row["rank"] == r) for r in range(3)]
        self.assertAlmostEqual(seconds_in(mean), sum(spent) / 3, delta=1e-4)
        self.assertAlmostEqual(seconds_in(longest), max(spent), delta=1e-4)
        self.assertIn(f"on rank {spent.index(max(spent))}", longest)
        self.assertIn("Not available where the job ran: cycles", self.text("#regions"))
        self.assertCountEqual(self.option("reach-chart", "yAxis[0].data"),
                              ["line", "plate", "swept", "cube", "fortran"])

    def test_each_cost_is_a_figure_in_its_chart(self):
        self.synthesise("--scene", "arrays", "--ranks", "3")
        self.open_report()
        findings = self.json("diagnose")["findings"]
        self.assertLessEqual({"line", "MPI_Recv"}, {finding["object"] for finding in findings})
        rows = self.rows("update", "get", "put", "mpi_call", "barrier")
        for index, finding in enumerate(findings):
            self.follow(index)
            self.assertTrue(self.browser.evaluate("document.querySelector(location.hash + ' #cost canvas') !== null"))
            unit = seconds_in("1 " + self.option("cost-chart", "yAxis[0].name").split("(")[1].rstrip(")"))
            [line] = self.drawn("cost-chart", dashed=True, axis=1)
            self.assertAlmostEqual(line * unit, finding["cost_seconds"])
            [label] = [word for word in self.words_on("cost-chart") if word.startswith("cost: ")]
            self.assertIn(label.removeprefix("cost: "), self.text(f"#findings li:nth-child({index + 1}) .cost"))
            for rank, waited in (bar for one in self.series("cost-chart")[:2] for bar in one["data"]):
                self.assertAlmostEqual(waited * unit, sum(
                    row["end"] - row["begin"] for row in rows
                    if row["rank"] == rank and row["name"].split()[-1] == finding["object"]))

    def test_awkward_names_stay_text(self):
        self.synthesise("--objects", "5", "--names", *AWKWARD_NAMES)
        self.open_report()
        source = self.page.read_text(encoding="utf-8")
        self.assertIn("сетка/网格", source)
        self.assertIn("\\u003c/script>\\u003cimg src=x", source)
        self.assertNotIn("<", source.split('id="report-data">')[1].split("</script>\n<script>")[0])
        lanes = self.option("heat-chart", "yAxis[0].data")
        for name in AWKWARD_NAMES:
            self.assertIn(name, self.text("#objects tbody"))
            self.point_at("heat-chart", 0, lanes.index(name))
            self.assertIn(name, self.text("#heat-chart"))
        self.assertEqual(self.text("#findings h3 code"), AWKWARD_NAMES[0])
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)

    def test_a_wide_trace_is_aggregated_and_says_so(self):
        self.synthesise("--ranks", "1000", "--objects", "10000", "--events", "400000")
        self.open_report()
        self.assertLess(self.page.stat().st_size, 5_000_000)
        self.assertIn("16 neighbouring ranks", self.text("#aggregated"))
        self.assertIn("share one", self.text("#aggregated"))
        self.check_totals()

    def test_a_summary_only_trace_names_the_option(self):
        self.synthesise("--summary")
        self.open_report()
        self.assertIn("trace_mode=events", self.text("#accesses-chart"))
        self.assertEqual(sum(self.series("reach-chart")[0]["data"]), self.summary_total("local"))

    def test_an_empty_unfinished_trace_gives_a_page(self):
        self.synthesise("--events", "0", "--unfinished")
        self.open_report()
        self.assertIn("Nothing found", self.text("#findings"))
        self.assertIn("incomplete", self.text("#notes"))


if __name__ == "__main__":
    main()
