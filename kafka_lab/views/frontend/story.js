// One message's story, and the field that chooses a message by its number.

/** @import { Picture, Story } from "./protocol" */
/** @import { Glossary } from "./words.js" */
import { filler, h, number, seconds, setText } from "./dom.js";
import { holds, lastId } from "./grid.js";

/**
 * @param {Glossary} view
 * @param {(id: number) => void} select
 */
export function storyPanel(view, select) {
  const [headline, lines] = [h("b", { "aria-live": "polite" }), h("ol")];
  const [field, refusal] = [h("input", { type: "number", min: 0 }), h(".trouble", { role: "alert" })];
  const follow = h(".follow", {}, headline, h("label.muted", {}, "Message ", field));
  const element = h("section.story", { "aria-label": "One message's story" }, follow, refusal, lines);
  /** @type {Picture["grid"]} */
  let grid = [];
  /** @type {number | null} */
  let selected = null;

  const fill = filler(lines, (/** @type {Story["lines"]} */ told, /** @type {number} */ reached) => {
    /** @type {Set<string>} */
    const seen = new Set();
    return told.map(([t, text], n) =>
      h(`li.${n < reached ? "" : "later"}`, {}, h("span.muted", {}, seconds(t)), h("span", {}, view.words(text, seen))),
    );
  });

  /** @param {string} why Empty when nothing is refused. */
  function refuse(why) {
    setText(refusal, why);
    field.ariaInvalid = String(why !== "");
  }

  field.addEventListener("input", () => {
    const [id, first, last] = [field.valueAsNumber, grid[0]?.[0], lastId(grid)];
    const range = last === undefined ? "None has been sent yet" : `The numbers go from ${first} to ${number(last)}`;
    refuse(field.value === "" || holds(grid, id) ? "" : `There is no message ${field.value}. ${range}.`);
    if (holds(grid, id)) select(id);
  });

  return {
    element,
    /**
     * @param {Story | null} story
     * @param {number | null} chosen
     * @param {Picture["grid"]} messages
     * @param {number} now The lines of a later time are dimmed.
     */
    update(story, chosen, messages, now) {
      grid = messages;
      if (selected !== (selected = chosen) && !(field.matches(":focus") && refusal.textContent)) {
        if (!field.matches(":focus")) field.value = String(chosen ?? "");
        refuse("");
      }
      setText(headline, story?.headline ?? "Click any message to follow it.");
      fill(story?.lines ?? [], story?.lines.filter(([t]) => t <= now).length ?? 0);
    },
  };
}
