"""Takes a picture of a report, such as docs/report.png: screenshot.py PAGE.html OUT.png [SECTION]..."""

import json
import sys

from browser import Browser

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    browser = Browser()
    try:
        browser.open(sys.argv[1])
        browser.evaluate(f"{{const kept = {json.dumps(sys.argv[3:])}; for (const part of document.querySelectorAll("
                         "'section, footer')) part.hidden = kept.length > 0 && !kept.includes(part.id)}")
        browser.screenshot(sys.argv[2], 0, browser.evaluate("document.body.scrollHeight"))
    finally:
        browser.close()
