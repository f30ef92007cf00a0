// Back and Next, through a run that has ended.

import { enable, h, setText } from "./dom.js";

/** @param {(step: number) => void} go */
export function stepper(go) {
  let [at, last] = [0, 0];
  const [start, back, next] = [h("button", {}, "From the start"), h("button", {}, "Back"), h("button", {}, "Next")];
  const [slider, place] = [h("input", { type: "range", min: 0, "aria-label": "Step" }), h("span.muted")];
  start.addEventListener("click", () => go((at = 0)));
  back.addEventListener("click", () => go((at = Math.max(at - 1, 0))));
  next.addEventListener("click", () => go((at = Math.min(at + 1, last))));
  slider.addEventListener("input", () => go((at = slider.valueAsNumber)));
  const element = h(
    ".stepper",
    { role: "group", "aria-label": "Step through the run" },
    start,
    back,
    next,
    slider,
    place,
  );
  return {
    element,
    /**
     * @param {number} step
     * @param {number} steps None while the run goes on.
     */
    update(step, steps) {
      [at, last] = [step, steps - 1];
      element.hidden = !steps;
      enable(start, at > 0);
      enable(back, at > 0);
      enable(next, at < last);
      [slider.max, slider.value] = [String(last), String(at)];
      setText(place, `${at + 1} of ${steps}`);
    },
  };
}
