// Shows the HTML that Python drew, and sends back clicks on anything with a data-action.

/** @import { Model } from "./types" */
import { h } from "./dom.js";
import { liveView } from "./live.js";

/** @param {HTMLElement} node */
const keyOf = (node) => node.dataset.key ?? `${node.dataset.action} ${node.getAttribute("value")}`;

export default liveView((/** @type {Model<{ html: string, status: string }>} */ model, root, signal) => {
  const card = root.appendChild(h("fieldset", { style: "min-width:0;margin:0;padding:0;border:0" }));
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => [...card.querySelectorAll(selector)].filter((node) => node instanceof HTMLElement);
  /** @type {Map<string, number>} */
  const started = new Map();

  function draw() {
    const [focused] = all(":focus").map(keyOf);
    const opened = new Map(all("details[data-key]").map((node) => [keyOf(node), node.hasAttribute("open")]));
    // Only one <details> of a name can be open, and the card's last result is in the page too.
    // eslint-disable-next-line no-restricted-syntax -- Python's templates have escaped what users wrote.
    card.innerHTML = model.get("html").replaceAll('<details name="', '<details name="live-');
    card.disabled = !model.connected;
    for (const node of all("details[data-key]")) {
      node.toggleAttribute("open", opened.get(keyOf(node)) ?? node.hasAttribute("open"));
    }
    if (focused) {
      const buttons = all("button:enabled");
      const next = buttons.find((node) => keyOf(node) === focused) ?? all(".kl-main:enabled")[0] ?? buttons[0];
      next?.focus({ preventScroll: true });
    }
    showStatus();
    tick();
  }

  function showStatus() {
    for (const node of all(".kl-waiting")) node.textContent = model.get("status");
  }

  // A timer counts here, so that it needs no message a second. Its key tells a new question from a redrawn one.
  function tick() {
    for (const timer of all("[data-seconds]")) {
      const since = started.get(keyOf(timer)) ?? Date.now();
      const left = Math.max(0, Number(timer.dataset.seconds) - Math.floor((Date.now() - since) / 1000));
      started.set(keyOf(timer), since);
      timer.textContent = left ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : "Time is up";
      timer.classList.toggle("kl-bad", left <= 10);
    }
  }

  // The second click of a double click would land on whatever the first has put there.
  card.addEventListener("click", ({ target, detail }) => {
    const button = target instanceof Element && target.closest("[data-action]");
    if (button && detail < 2) {
      model.send({ action: button.getAttribute("data-action") ?? "", value: button.getAttribute("value") ?? "" });
    }
  });
  model.watch(["html"], draw);
  model.watch(["status"], showStatus);
  const clock = setInterval(tick, 500);
  signal.addEventListener("abort", () => clearInterval(clock));
});
