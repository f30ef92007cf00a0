// What steers a run: the header with its buttons, the fault buttons, and the lines that answer them.

/** @import { Button, Controls } from "./protocol" */
import { button, enable, filler, h, setText } from "./dom.js";
import { oneTabStop } from "./keys.js";

/** @typedef {(action: string, value?: number) => void} Act */

const HEAL = "Heal everything";
const NO_KERNEL = "The kernel has ended, or cannot be reached. To continue, run the playground's cell again.";

/**
 * The main button never stops a run, so a second press cannot undo the first.
 * @param {Act} act
 * @param {HTMLElement[]} others More buttons for its row.
 */
export function header(act, others) {
  const [question, status] = [h("b.question"), h("span.status")];
  const pause = button("", () => act(pause.value), { "data-tip": "Stops the traffic. Kafka's timeouts keep running." });
  const stop = button("Stop", () => act("cancel"), { "data-tip": "Ends the run at once, with no final counts." });
  const save = button("Save as a scenario", () => act("save"), {
    "data-tip": "Finishes the run, replays its faults, and writes a scenario file with the counts as a claim.",
  });
  const main = button("", () => act(main.value), { class: "kl-main" });
  const buttons = h(".run-buttons", { role: "toolbar", "aria-label": "The run" }, others, save, pause, stop, main);
  const arrange = oneTabStop(buttons);
  return {
    element: h(".header", {}, question, status, buttons),
    /**
     * @param {Controls} controls
     * @param {boolean} connected
     */
    update({ phase, paused, busy, start, ...controls }, connected) {
      const focused = buttons.matches(":focus-within");
      const labels = {
        idle: start,
        running: "Running…",
        live: "Finish and count",
        counting: "Counting…",
        saving: "Saving…",
      };
      setText(question, controls.question);
      setText(status, connected || phase === "idle" ? controls.status : "no kernel");
      setText(pause, paused ? "Resume" : "Pause");
      setText(main, labels[connected ? phase : "idle"]);
      [pause.value, main.value] = [paused ? "resume" : "pause", phase === "idle" ? "run" : "finish"];
      pause.hidden = !connected || phase !== "live";
      stop.hidden = !connected || phase === "live" || phase === "idle";
      save.hidden = !connected || !(controls.savable || phase === "live" || phase === "saving");
      enable(save, controls.savable);
      enable(pause, !busy);
      enable(main, connected && (phase === "idle" || phase === "live"));
      arrange();
      if (focused && document.activeElement?.matches("[hidden], body")) main.focus();
    },
  };
}

/** @param {Act} act */
export function faultButtons(act) {
  const list = h(".contents");
  const heal = button(HEAL, () => act("heal"), {
    "data-tip": "Removes all faults, and starts everything that is down.",
  });
  const element = h(".actions", { role: "toolbar", "aria-label": "Faults" }, list, heal);
  const arrange = oneTabStop(element);
  const fill = filler(list, (/** @type {Button[]} */ buttons) =>
    buttons.map(({ label, help }, n) => button(label, () => act("press", n), { "data-tip": help || null })),
  );
  return {
    element,
    /**
     * @param {Controls} controls
     * @param {boolean} connected
     * @param {boolean} ended The stepper has taken their place.
     */
    update({ buttons, phase, busy, done }, connected, ended) {
      const live = connected && phase === "live";
      fill(buttons);
      for (const each of element.querySelectorAll("button")) {
        enable(each, live && (!busy || each === heal));
        each.classList.toggle("kl-busy", live && each.textContent === busy);
      }
      [element.hidden, heal.hidden, element.dataset.done] = [ended, !buttons.length, String(done)];
      arrange();
    },
  };
}

/** Why a switch was refused or a button failed, what the run is waiting for, and what the app printed. */
export function messages() {
  const [notice, waiting] = [h(".notice", { role: "alert" }), h(".waiting", { role: "status" })];
  const printed = h(".printed");
  const fillPrinted = filler(
    printed,
    (/** @type {Controls["printed"]} */ output) => output && [h("b", {}, output[0]), h("pre", {}, output[1])],
  );
  return {
    notice,
    waiting,
    printed,
    /**
     * @param {Controls} controls
     * @param {boolean} connected
     */
    update(controls, connected) {
      setText(notice, controls.notice);
      notice.classList.toggle("kl-code", controls.notice.includes("\n"));
      setText(waiting, connected ? controls.waiting.replace(/(?<=.)\.?$/, "…") : NO_KERNEL);
      waiting.classList.toggle("kl-trouble", !connected);
      fillPrinted(controls.printed);
    },
  };
}
