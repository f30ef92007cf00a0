// The counts of a run: as figures, and as bars for each choice of settings.

/** @import { Picture, Tally } from "./protocol" */
/** @import { Child } from "./types" */
/** @import { Glossary } from "./words.js" */
import { h, number } from "./dom.js";
import { FATE_GLYPHS, MARKS } from "./fates.js";

/**
 * @param {Picture["counts"]} counts
 * @param {Picture["places"]} places
 * @param {boolean} running
 * @param {Glossary} view
 */
export function countTiles(counts, places, running, view) {
  /** @type {(name: string, tone: string, glyph: string | undefined, label: Child) => HTMLElement} */
  const tile = (name, tone, glyph, label) =>
    h(
      `.tile.${counts[name] && glyph ? "harmed" : ""}.${name in MARKS || name === "lost" || name === "duplicated" ? "" : "short"}`,
      { style: `--tone:var(--kl-${tone});--tone-ink:var(--kl-${tone}-ink, var(--kl-${tone}))` },
      h("b", { "data-count": name }, number(counts[name] ?? 0)),
      name in MARKS && h("span.muted", {}, " of those sent"),
      h("", {}, glyph && h(`span.glyph.${tone}`, { "aria-hidden": "true" }, glyph), label),
    );
  /** @type {(fate: string, preposition: string) => Child} */
  const placed = (fate, preposition) => {
    const found = places.filter(([its, , count]) => its === fate && count);
    const where = found.map(([, place, count]) =>
      found.length > 1 ? `${place}\u00a0${number(count)}` : `${preposition} the ${place}`,
    );
    return [view.term(fate), h("span", { "data-place": fate }, found.length > 1 ? ": " : " ", where.join(", "))];
  };
  return [
    tile("sent", "ink", "", view.term("sent")),
    tile("delivered", "delivered", "", view.term("delivered once", "delivered")),
    tile("lost", "lost", FATE_GLYPHS.lost, placed("lost", "in")),
    tile("duplicated", "duplicated", "2", placed("duplicated", "by")),
    tile("failed", "failed", FATE_GLYPHS.failed, view.term("failed")),
    !!counts.discarded && tile("discarded", "discarded", FATE_GLYPHS.discarded, view.term("discarded")),
    Object.entries(MARKS).map(
      ([name, { colour, glyph, label }]) => !!counts[name] && tile(name, colour, glyph, view.words(label)),
    ),
    (!!counts.pending || running) && tile("pending", "pending", "", view.term("on the way")),
  ];
}

/**
 * All bars have one scale.
 * @param {Tally[]} tallies
 * @param {boolean} freePlay
 * @param {string} hint What to do for a second row.
 */
export function tallyBars(tallies, freePlay, hint) {
  const most = Math.max(1, ...tallies.flatMap(({ lost, duplicated }) => [lost, duplicated]));
  /** @type {(fate: "lost" | "duplicated", count: number) => HTMLElement} */
  const bar = (fate, count) =>
    h(
      `.bar.${fate}.${count ? "harmed" : ""}`,
      {},
      h("span", { style: `--share:${count / most}` }),
      `${number(count)} ${fate}`,
      fate === "lost" && h("span.unseen", {}, ", "),
    );
  const row = (/** @type {Tally} */ { label, sent, lost, duplicated, other, pressed }, /** @type {number} */ n) => {
    const note = [other, pressed || (freePlay && "no fault button yet"), `${number(sent)} sent`].filter(Boolean);
    return h(
      ".config",
      { "data-tip": label || null },
      h(
        ".about",
        {},
        h("b", {}, `${shortened(label, tallies[n - 1]?.label) || "These settings"}: `),
        h("span.muted", {}, note.join(" · "), " "),
      ),
      bar("lost", lost),
      bar("duplicated", duplicated),
    );
  };
  return [tallies.map(row), tallies.length < 2 && h("p.muted", {}, hint)];
}

/**
 * A label of many settings gives way to what changed since the row above.
 * @param {string} label
 * @param {string | undefined} above
 */
function shortened(label, above) {
  const [parts, before] = [label.split(", "), above?.split(", ") ?? []];
  const changed = parts.filter((part) => !before.includes(part));
  return parts.length > 2 && changed.length && changed.length < parts.length ? `then ${changed.join(", ")}` : label;
}
