"""From a click to the changed picture, in JupyterLab, while traffic flows in a run of 20,000 messages.

The baseline is a bare ipywidgets button that changes a label, in the same page and kernel before the playground starts.
It needs `chromium` on PATH. Run it with `PYTHONPATH=tests python benchmarks/click_to_picture.py`.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator, Page, sync_playwright
from served import serving

from kafka_lab.supervisor import client as supervisor

CELLS = (
    "import ipywidgets as w\n"
    "button, label = w.Button(description='Bare'), w.Label('0', _dom_classes=['bare'])\n"
    "button.on_click(lambda _: setattr(label, 'value', str(int(label.value) + 1)))\n"
    "w.HBox([button, label])",
    "import kafka_lab as kl\nkl.playground(controls=['app.rate'], app={'rate': 2000})",
)
RUN_CELL = """(index) => {
  jupyterapp.shell.currentWidget.content.activeCellIndex = index;
  void jupyterapp.commands.execute("notebook:run-cell");
}"""
STOPWATCH = """([selector, text]) => {
  window.lap = new Promise((resolve) => addEventListener("click", ({ timeStamp }) => {
    const look = () => document.querySelector(selector)?.textContent.includes(text)
      ? resolve(performance.now() - timeStamp) : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true }));
}"""


@contextmanager
def jupyter(folder: Path) -> Iterator[str]:
    """Yields the address of a notebook that holds CELLS."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)), metadata=kernel)
    with serving("jupyterlab", folder, "--expose-app-in-browser", "--LabApp.extension_manager=readonly") as server:
        nbformat.write(notebook, server.root / "bench.ipynb")
        yield f"{server.address}lab/tree/bench.ipynb?token={server.token}"


def lap(page: Page, target: Locator, selector: str, text: str, x: int | None = None) -> float:
    """Milliseconds, by the browser's clock, until the frame in which `selector` shows `text`."""
    page.evaluate(STOPWATCH, [selector, text])
    target.click(position=None if x is None else {"x": x, "y": 5})
    return float(page.evaluate("lap"))


def measure(page: Page, messages: int, clicks: int) -> dict[str, list[float]]:
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")
    page.evaluate(RUN_CELL, 0)
    bare = page.get_by_role("button", name="Bare")
    laps = {"bare button to label": [lap(page, bare, ".bare", str(n + 1)) for n in range(clicks)]}

    page.evaluate(RUN_CELL, 1)
    sent = "+document.querySelector('[data-count=sent]')?.textContent.replaceAll(',', '')"
    page.wait_for_function(f"{sent} >= {messages}")
    page.locator("[data-key='app.rate'] input").fill("50")
    page.keyboard.press("Enter")
    page.locator(".kl-actions[data-done='1']").wait_for()
    page.locator(".kl-setting").wait_for()
    grid, story = page.locator(".kl-grid"), ".kl-story b"
    laps["message to its story"] = [
        lap(page, grid, story, f"Message {n % 2} ", 5 + 14 * (n % 2)) for n in range(clicks)
    ]

    kills = laps["Kill to the dead broker"] = []
    for _ in range(max(clicks // 4, 1)):
        kills.append(lap(page, page.get_by_role("button", name="Kill broker 2"), "[data-node='2']", "killed"))
        page.get_by_role("button", name="Start broker 2").click()
        page.locator("[data-node='2']").get_by_text("in sync").wait_for()
        page.locator(".kl-waiting:empty").wait_for(state="attached")
    return laps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--clicks", type=int, default=20)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["KAFKA_LAB_HOME"] = str(Path(folder) / "lab")
        try:
            with jupyter(Path(folder)) as address:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
                page = browser.new_page(viewport={"width": 1440, "height": 1300})
                page.set_default_timeout(180_000)
                page.goto(address)
                laps = measure(page, options.messages, options.clicks)
        finally:
            supervisor.down()
    baseline = median(laps["bare button to label"])
    for name, times in laps.items():
        middle = median(times)
        print(f"{name:<24} median {middle:4.0f} ms, worst {max(times):4.0f} ms, {middle / baseline:.1f} x the baseline")


if __name__ == "__main__":
    main()
