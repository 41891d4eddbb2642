"""The report under a mouse, a keyboard, the Back button and a narrow window. report_test.py runs these."""

from page import PageTest
from tool import AWKWARD_NAMES

TIME_CHARTS = [f"{name}-chart" for name in ("accesses", "object", "rank", "tasks", "busy", "memory")]


class Controls(PageTest):
    def extent(self, chart):
        """What the ends of the plot stand for."""
        return self.with_chart(chart, "chart.getModel().getComponent('xAxis').axis.scale.getExtent()")

    def common_window(self):
        [window] = {tuple(round(end, 12) for end in self.extent(chart)) for chart in TIME_CHARTS}
        return window

    def tab_to(self, selector):
        for _ in range(100):
            self.browser.press("Tab")
            if self.browser.evaluate(f"document.activeElement.matches('{selector}')"):
                return
        self.fail(f"Tab does not reach {selector}")

    def check_chart_is_of(self, path):
        self.assertEqual(self.value("object-choice"), path)
        [entry] = [entry for entry in self.json("summary")["objects"] if entry["path"] == path]
        self.assertEqual(sum(cell[4] + cell[5] for cell in self.series("object-chart")[0]["data"]),
                         entry["reads"] + entry["writes"])

    def test_time_charts_zoom_together_and_one_control_resets_all(self):
        self.synthesise()
        self.open_report()
        whole, rows = self.common_window(), self.extent("footprint-chart")
        for chart, x in [("tasks-chart", whole[1] / 3), ("footprint-chart", 30)]:
            point = self.point_at(chart, x, 1)
            self.browser.call("Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=-240, modifiers=2,
                              **point)
            self.settle()
        zoomed = self.common_window()
        self.assertTrue(whole[0] < zoomed[0] < zoomed[1] < whole[1])
        self.choose("object-measure", "reads")
        self.choose("rank-choice", 2)
        self.assertEqual(self.common_window(), zoomed)
        self.assertNotEqual(self.extent("footprint-chart"), rows)
        self.browser.evaluate("document.getElementById('zoom-reset').click()")
        self.assertEqual((self.common_window(), self.extent("footprint-chart")), (whole, rows))

    def test_menus_and_charts_agree_after_back(self):
        self.synthesise()
        self.open_report()
        self.choose("object-choice", "table2")
        self.choose("object-measure", "writes")
        self.browser.leave_and_return()
        self.settle()
        self.check_chart_is_of("table2")
        self.assertEqual(self.value("object-measure"), "writes")
        self.assertTrue(all(cell[3] == cell[5] for cell in self.series("object-chart")[0]["data"]))
        self.follow(0)
        self.check_chart_is_of("grid")
        self.browser.evaluate("new Promise((done) => { addEventListener('popstate', () => done()); history.back() })")
        self.settle()
        self.check_chart_is_of("table2")

    def test_the_keyboard_reaches_zoom_legends_and_figures(self):
        self.synthesise()
        self.open_report()
        whole = self.common_window()
        self.tab_to("#zoom-in")
        self.browser.press("Enter")
        self.assertAlmostEqual(self.common_window()[0], whole[1] / 4, delta=whole[1] / 1000)
        self.tab_to("#zoom-reset")
        self.browser.press(" ")
        self.assertEqual(self.common_window(), whole)

        reached = set()
        for _ in range(100):
            self.browser.press("Tab")
            chart = self.browser.evaluate("document.activeElement.closest('.chart')?.id")
            if chart:
                self.browser.press("ArrowRight")
                self.assertEqual(". ".join(self.tooltip(chart)), self.text("#spoken"), chart)
                reached.add(chart)
            if chart == "memory-chart":
                break
        self.assertEqual(len(reached), 12)

        self.browser.evaluate("document.getElementById('heat-chart').focus()")
        self.tab_to("#tasks .legend input")
        self.browser.press(" ")
        self.assertFalse(self.option("tasks-chart", "legend[0].selected.committed"))
        self.tab_to("#tasks-chart")
        self.browser.press("Home", "ArrowDown")
        self.assertRegex(self.text("#spoken"), "^rank 1: (not committed|committed duplicate|failed)")
        self.browser.press("+", "+")
        begin, end = self.common_window()
        self.assertAlmostEqual(end - begin, whole[1] / 4, delta=whole[1] / 1000)
        self.browser.press("Shift+ArrowRight")
        self.assertGreater(self.common_window()[0], begin)
        self.browser.press("0")
        self.assertEqual(self.common_window(), whole)

    def check_fits(self):
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 390)
        for chart in self.browser.evaluate("[...document.querySelectorAll('.chart:has(canvas)')].map(({id}) => id)"):
            width, gap = self.with_chart(chart, """[
                chart.getModel().getComponent('grid').coordinateSystem.getRect().width,
                node.getBoundingClientRect().top - node.previousElementSibling.getBoundingClientRect().bottom]""")
            self.assertGreaterEqual(width, 210, chart)
            self.assertGreaterEqual(gap, 0, chart)

    def test_a_narrow_window_has_room_for_charts_and_tables(self):
        self.synthesise("--objects", "5", "--names", *AWKWARD_NAMES, "a/long/name" * 9)
        self.open_report()
        self.browser.resize(390)
        self.settle()
        self.check_fits()
        for scene in ("workers", "arrays"):
            self.trace = self.folder / scene
            self.synthesise("--scene", scene, "--ranks", "70")
            self.open_report()
            self.check_fits()
