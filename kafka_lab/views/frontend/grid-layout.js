// One square a message. When they do not fit, long stretches of alike messages fold into a bar that says how many.

/** @import { Picture } from "./protocol" */
import { isPlain } from "./fates.js";

/**
 * @typedef {{ first: number, count: number, fate: string, mark: string, times: number, folded: number }} Stretch
 * @typedef {Stretch & { at: number, cells: number, holds: number }} Piece A folded one `holds` more than its `cells`.
 * @typedef {{ pieces: Piece[], columns: number, rows: number, pitch: number, wide: number, high: number }} GridLayout
 */

export const GRID_HEIGHT = 128;
const FOLD_WIDTH = 132;
const PITCHES = [18, 14, 10, 6, 4, 2, 1];
const FOLDING_PITCHES = [14, 10];

/**
 * @param {Picture["grid"]} grid
 * @param {number | null} selected
 * @param {number} width
 * @returns {GridLayout}
 */
export function layOutGrid(grid, selected, width) {
  for (let n = 0; ; n++) {
    const pitch = PITCHES[n] ?? 1;
    const [columns, room] = [Math.max(Math.floor(width / pitch), 1), Math.floor(GRID_HEIGHT / pitch)];
    const [stretches, bar] = [stretchesOf(grid, selected), Math.ceil(FOLD_WIDTH / pitch)];
    const excess = stretches.reduce((sum, stretch) => sum + stretch.count, 0) - columns * room;
    const fits = FOLDING_PITCHES.includes(pitch) ? fold(stretches, excess, columns, bar) : excess <= 0;
    if (!fits && pitch > 1) continue;
    const pieces = piecesOf(stretches, bar);
    const rows = Math.ceil(pieces.reduce((sum, piece) => sum + piece.cells, 0) / columns);
    return { pieces, columns, rows, pitch, wide: width / columns, high: fits ? pitch : GRID_HEIGHT / rows };
  }
}

/**
 * The message at a point of the canvas. On a fold, the one at that share of its length.
 * @param {GridLayout} layout
 * @param {number} x
 * @param {number} y
 */
export function messageAt(layout, x, y) {
  const cell = Math.floor(y / layout.high) * layout.columns + Math.floor(x / layout.wide);
  const piece = layout.pieces.find(({ at, cells }) => cell >= at && cell < at + cells);
  return piece && piece.first + Math.floor(((cell - piece.at) / piece.cells) * (piece.holds || piece.cells));
}

/**
 * The selected message stands alone, so that no fold can hide it.
 * @param {Picture["grid"]} grid
 * @param {number | null} selected
 * @returns {Stretch[]}
 */
function stretchesOf(grid, selected) {
  return grid.flatMap(([first, count, fate, mark, times]) => {
    const end = first + count;
    const cuts = selected !== null && selected >= first && selected < end ? [selected, selected + 1] : [];
    return [first, ...cuts]
      .map((edge, n) => ({ first: edge, count: (cuts[n] ?? end) - edge, fate, mark, times, folded: 0 }))
      .filter((stretch) => stretch.count);
  });
}

/**
 * Folds the oldest plain stretches first, and by whole rows while it can, so that a live picture keeps its columns.
 * @param {Stretch[]} stretches
 * @param {number} excess How many cells there are too many.
 * @param {number} columns
 * @param {number} bar The cells that a fold takes.
 */
function fold(stretches, excess, columns, bar) {
  const newest = stretches.findLast((stretch) => stretch.fate === "delivered");
  /** @type {[suits: (stretch: Stretch) => boolean, step: number, kept: (stretch: Stretch) => number][]} */
  const passes = [
    [isPlain, columns, (stretch) => (stretch === newest ? columns : 2)],
    [isPlain, 1, () => 2],
    [() => true, columns, () => 6],
    [() => true, 1, () => 6],
  ];
  for (const [suits, step, kept] of passes) {
    for (const stretch of stretches.filter(suits)) {
      const spare = stretch.count - kept(stretch) - (stretch.folded || bar);
      const saved = Math.min(Math.floor(spare / step), Math.ceil(excess / step)) * step;
      if (saved <= 0) continue;
      stretch.folded = (stretch.folded || bar) + saved;
      excess -= saved;
    }
  }
  return excess <= 0;
}

/**
 * @param {Stretch[]} stretches
 * @param {number} bar
 * @returns {Piece[]}
 */
function piecesOf(stretches, bar) {
  let next = 0;
  return stretches.flatMap((stretch) => {
    const { first, count, folded } = stretch;
    const head = folded ? Math.min(3, (count - folded) >> 1) : count;
    return [
      { first, cells: head, holds: 0 },
      { first: first + head, cells: folded && bar, holds: folded },
      { first: first + head + folded, cells: count - head - folded, holds: 0 },
    ]
      .filter((part) => part.cells)
      .map((part) => ({ ...stretch, ...part, at: (next += part.cells) - part.cells }));
  });
}
