"""What the tests of the report share: a browser, and ways to see what a chart has really drawn."""

import json
import re
import sys
import unittest

from browser import Browser, find_chromium
from tool import ToolTest

browser = None


def seconds_in(text):
    """Of a text that starts like "1.5 ms"."""
    number, unit = text.split()[:2]
    return float(number) * {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}[unit]


class PageTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.browser = browser
        self.browser.resize(1200)

    def tearDown(self):
        self.settle()
        self.assertEqual(self.browser.errors, [])
        self.assertEqual([url.split("#")[0] for url in self.browser.requests], [self.page.resolve().as_uri()])

    def open_report(self, *options):
        self.page = self.folder / "report.html"
        self.tool("report", "-o", self.page, *options)
        self.browser.open(self.page)

    def settle(self):
        self.browser.evaluate("new Promise(requestAnimationFrame)")

    def rows(self, *kinds):
        """The trace's rows of these kinds, from its export, with times in seconds."""
        events = json.loads(self.tool("export", "--format", "perfetto", "-o", "-").stdout)["traceEvents"]
        ranks = {(event["pid"], event["tid"]): int((re.findall(r"^rank (\d+)", event["args"]["name"]) or [-1])[0])
                 for event in events if event["name"] == "thread_name"}
        return [{"offset": 0, "span": 0, "peer": -1, "stride": 0, **event["args"], "kind": event["cat"],
                 "name": event["name"], "rank": ranks[event["pid"], event["tid"]],
                 "begin": event["ts"] / 1e6, "end": (event["ts"] + event.get("dur", 0)) / 1e6}
                for event in events if event.get("cat") in kinds]

    def with_chart(self, chart, expression):
        return self.browser.evaluate(f"{{const node = document.getElementById('{chart}');"
                                     f"const chart = echarts.getInstanceByDom(node); {expression}}}")

    def option(self, chart, part):
        """What the chart library was given to draw."""
        return self.with_chart(chart, f"chart.getOption().{part}")

    def series(self, chart):
        return self.option(chart, "series.map(({id, name, data}) => ({id, name, data}))")

    def drawn(self, chart, dashed, axis=0):
        """Where the dashed or the thick lines on the canvas cross an axis, in its units."""
        return self.with_chart(chart, f"""
            chart.getZr().storage.getDisplayList(true)
              .filter(({{type, z, style, shape}}) => type === 'line' && z === 4 && !style.lineDash !== {int(dashed)} > 0
                                                   && shape.{"xy"[axis]}1 === shape.{"xy"[axis]}2)
              .map(({{shape}}) => chart.convertFromPixel({{{"xy"[axis]}AxisIndex: 0}}, shape.{"xy"[axis]}1))
              .map((place) => Number(place.toFixed(9))).sort((a, b) => a - b)""")

    def words_on(self, chart):
        return self.with_chart(
            chart, "chart.getZr().storage.getDisplayList(true).flatMap((one) => one.style.text || [])")

    def text(self, selector):
        return self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).textContent")

    def table(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll('{selector} tbody tr')]"
                                     ".map((row) => [...row.cells].map((cell) => cell.innerText))")

    def value(self, control):
        return self.browser.evaluate(f"document.getElementById('{control}').value")

    def choose(self, select, choice):
        """By its number or its text."""
        key = "selectedIndex" if isinstance(choice, int) else "value"
        self.browser.evaluate(f"{{const select = document.getElementById('{select}');"
                              f"select.{key} = {json.dumps(choice)}; select.dispatchEvent(new Event('change'))}}")

    def follow(self, finding):
        self.browser.evaluate(f"document.querySelectorAll('#findings a')[{finding}].click()")

    def point_at(self, chart, x, y, down=0):
        """Scrolls to the chart and moves the mouse to a point of its data, or `down` pixels below it."""
        left, top = self.with_chart(
            chart, f"node.scrollIntoView(); const [x, y] = chart.convertToPixel({{gridIndex: 0}}, [{x}, {y}]);"
                   "const box = node.getBoundingClientRect(); [box.left + x, box.top + y]")
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=left, y=top + down)
        return {"x": left, "y": top + down}

    def tooltip(self, chart):
        return self.browser.evaluate(f"[...document.querySelectorAll('#{chart} .tip > *')].map((n) => n.textContent)")

    def tooltip_at(self, chart, x, y, down=0):
        self.point_at(chart, x, y, down)
        return self.tooltip(chart)

    def all_tooltips(self, chart):
        """Those of every item, in the order in which the keyboard comes to them."""
        return self.with_chart(chart, """
            const press = (key) => {
              node.dispatchEvent(new KeyboardEvent('keydown', {key}));
              return [...node.querySelectorAll('.tip > *')].map((line) => line.textContent);
            };
            node.focus();
            const last = press('End').join();
            const tips = [press('Home')];
            while (tips.at(-1).join() !== last && tips.length < 5000) tips.push(press('ArrowRight'));
            tips""")


def main():
    global browser
    if not find_chromium():
        print("Install chromium, or name a browser in CHROMIUM, to run this test.")
        sys.exit(77)
    browser = Browser()
    try:
        unittest.main()
    finally:
        browser.close()
