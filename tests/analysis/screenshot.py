"""Takes a picture of a report, such as docs/report.png."""

import argparse
import json

from browser import Browser

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page")
    parser.add_argument("picture")
    parser.add_argument("sections", nargs="*", help="the ids of those to keep; by default, all")
    parser.add_argument("--width", type=int, default=1200)
    arguments = parser.parse_args()
    browser = Browser()
    try:
        browser.resize(arguments.width)
        browser.open(arguments.page)
        browser.evaluate(f"{{const kept = {json.dumps(arguments.sections)};"
                         "for (const part of document.querySelectorAll('section, footer, #keys'))"
                         "  part.hidden = kept.length > 0 && !kept.includes(part.id)}")
        browser.screenshot(arguments.picture, 0, browser.evaluate("document.body.scrollHeight"))
    finally:
        browser.close()
