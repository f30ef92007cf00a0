// The picture of a run, live or stepped through. A notebook and a saved page differ only in their `host`.

/** @import { Picture, Runs, Step, Story, Timeline } from "./protocol" */
import { palette } from "./canvas.js";
import { countTiles, tallyBars } from "./counts.js";
import { diagram, faultLabels } from "./diagram.js";
import { filler, h, seconds } from "./dom.js";
import { messageGrid } from "./grid.js";
import { plots } from "./plot.js";
import { stepper } from "./stepper.js";
import { storyPanel } from "./story.js";
import { offerTips } from "./tips.js";
import { glossary, wordList } from "./words.js";

/**
 * @typedef {object} Host
 * @property {Record<string, string>} definitions
 * @property {(id: number) => boolean} select Asks for a message's story. False if none can come.
 * @property {HTMLElement} [buttons] They stand where the stepper comes once the run has ended.
 * @property {HTMLElement} [waiting] It stands under them, beside the labels of the active faults.
 * @property {HTMLElement} [notice] It comes after them, so that it moves no button from under the pointer.
 * @property {HTMLElement} [handles] They lie over the brokers.
 * @property {string} [hint] It stands under a bar chart that has one row.
 *
 * @typedef {object} State
 * @property {Step | null} live
 * @property {Step[]} steps Empty until the run has ended.
 * @property {number} at The step that is shown.
 * @property {Story | null} story
 * @property {number | null} selected
 * @property {Timeline | null} timeline
 * @property {Runs} runs
 */

/**
 * Draws at the end of `root`.
 * @param {HTMLElement} root
 * @param {Host} host
 * @param {AbortSignal} [signal] Says when the picture is gone.
 * @returns {(changes: Partial<State>) => void}
 */
export function mountPicture(root, host, signal) {
  const runs = { earlier: [], label: "" };
  /** @type {State} */
  const state = { live: null, steps: [], at: Infinity, story: null, selected: null, timeline: null, runs };
  const view = glossary(host.definitions);
  const select = (/** @type {number} */ id) => void (host.select(id) && update({ selected: id }));
  const [cluster, steps, plot] = [diagram(view, host.handles), stepper((at) => update({ at })), plots(update)];
  const [grid, story] = [messageGrid(select), storyPanel(view, select)];
  const [faults, caption] = [h(".faults"), h(".caption", { role: "status" })];
  const tiles = h("section.tiles", { "aria-label": "Counts" });
  const bars = h("section.configs", { "aria-label": "Lost and duplicated under each setting" });
  const body = h(
    ".picture",
    {},
    h("", {}, host.buttons, steps.element, h(".doing", {}, host.waiting, faults), host.notice),
    cluster.element,
    caption,
    tiles,
    h(".charts", {}, plot.element, bars),
    grid.element,
    story.element,
    wordList(root),
  );
  const [fillFaults, fillTiles, fillBars] = [
    filler(faults, faultLabels),
    filler(tiles, countTiles),
    filler(bars, tallyBars),
  ];
  const fillCaption = filler(caption, (/** @type {number | null} */ t, /** @type {string} */ text) => [
    t !== null && h("span.muted", {}, seconds(t)),
    h("span", {}, view.words(text)),
  ]);
  let [frame, rows] = [0, ""];

  function paint() {
    frame = 0;
    const at = Math.min(state.at, state.steps.length - 1);
    const [step, final] = [state.steps[at] ?? state.live, state.steps.at(-1)?.picture];
    if (!step || !body.clientWidth) return;
    const { picture } = step;
    const [cursor, theme] = [at < state.steps.length - 1 ? step.t : null, palette(body)];
    steps.update(at, state.steps.length);
    fillFaults(picture.faults, picture.controller);
    fillCaption(step.t, step.text);
    fillTiles(picture.counts, picture.places, !picture.ended, view);
    const tallies = talliesOf(picture, state.runs);
    fillBars(tallies, state.timeline?.free_play ?? false, host.hint ?? "");
    if (rows !== (rows = tallies.map(({ label, pressed }) => label + pressed).join()))
      bars.scrollTop = bars.scrollHeight;
    story.update(state.story, state.selected, (final ?? picture).grid, (cursor ?? Infinity) + 0.005);
    cluster.update(picture, final, theme);
    plot.update(state.timeline, cursor);
    grid.update(picture.grid, final?.grid, state.selected, theme);
  }

  /** @param {Partial<State>} changes */
  function update(changes = {}) {
    Object.assign(state, changes);
    frame ||= requestAnimationFrame(paint);
  }

  const repaint = () => update();
  const [resized, rethemed] = [new ResizeObserver(repaint), new MutationObserver(repaint)];
  root.append(body);
  offerTips();
  resized.observe(body);
  rethemed.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-vscode-theme-kind", "class"] });
  signal?.addEventListener("abort", () => {
    cancelAnimationFrame(frame);
    resized.disconnect();
    rethemed.disconnect();
  });
  return update;
}

/**
 * A scenario's runs side by side, or else this run by its settings.
 * @param {Picture} picture
 * @param {Runs} runs
 */
function talliesOf({ total, configs }, { earlier, label }) {
  if (earlier.length) return [...earlier, { ...total, label }];
  return configs.length ? configs : [total];
}
