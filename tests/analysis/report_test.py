"""Opens reports in headless Chromium."""

import json
import sys
import unittest

from browser import Browser, find_chromium
from tool import AWKWARD_NAMES, ToolTest

REACHES = ["local", "intra_group", "inter_group"]


class Report(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open_report(self):
        self.page = self.folder / "report.html"
        self.tool("report", "-o", self.page)
        self.browser.open(self.page)

    def tearDown(self):
        self.browser.evaluate("new Promise(requestAnimationFrame)")
        self.assertEqual(self.browser.errors, [])
        self.assertEqual(self.browser.requests, [self.page.resolve().as_uri()])

    def option(self, chart, part):
        """What the chart library was given to draw."""
        return self.browser.evaluate(f"echarts.getInstanceByDom(document.getElementById('{chart}')).getOption().{part}")

    def series(self, chart):
        return self.option(chart, "series.map(({id, name, data}) => ({id, name, data}))")

    def text(self, selector):
        return self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).textContent")

    def choose(self, select, index):
        self.browser.evaluate(f"{{const select = document.getElementById('{select}'); select.selectedIndex = {index};"
                              "select.dispatchEvent(new Event('change'))}")

    def point_at(self, chart, x, y):
        """Scrolls to the chart and moves the mouse to a point of its data."""
        left, top = self.browser.evaluate(
            f"{{const node = document.getElementById('{chart}'); node.scrollIntoView();"
            f"const [x, y] = echarts.getInstanceByDom(node).convertToPixel({{seriesIndex: 0}}, [{x}, {y}]);"
            "const box = node.getBoundingClientRect(); [box.left + x, box.top + y]}")
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=left, y=top)
        return {"x": left, "y": top}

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
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('.chart:has(canvas)').length"), 10)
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
        self.assertEqual([len(one["data"]) for one in self.series("tasks-chart")], [86, 8, 5, 1, 1, 1])

    def test_a_finding_leads_to_its_chart_and_charts_zoom(self):
        self.synthesise()
        self.open_report()
        self.choose("object-choice", 0)
        self.browser.evaluate("document.querySelector('#findings a').click()")
        self.assertEqual(self.browser.evaluate("location.hash + ' ' + document.getElementById('object-choice').value"),
                         "#object grid")
        self.assertEqual(self.series("footprint-chart")[0]["data"], [[r, 16 * r, 16 * r + 16, 25] for r in range(4)])
        point = self.point_at("footprint-chart", 30, 1)
        self.browser.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-240, modifiers=2, **point)
        self.browser.evaluate("new Promise(requestAnimationFrame)")
        self.assertGreater(self.option("footprint-chart", "dataZoom[0].start"), 0)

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
    if not find_chromium():
        print("Install chromium, or name a browser in CHROMIUM, to run this test.")
        sys.exit(77)
    unittest.main()
