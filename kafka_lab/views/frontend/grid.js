// The grid of messages, in which a click or a key chooses one.

/** @import { Palette } from "./canvas.js" */
/** @import { GridLayout } from "./grid-layout.js" */
/** @import { Picture } from "./protocol" */
import { surface } from "./canvas.js";
import { h, number } from "./dom.js";
import { FATE_GLYPHS, fateName, isPlain, MARKS } from "./fates.js";
import { GRID_HEIGHT, layOutGrid, messageAt } from "./grid-layout.js";

/** @typedef {[x: number, y: number, width: number, height: number]} Rectangle */

const DARK_TONES = ["lost", "failed", "aborted", "reordered", "discarded"];

/** @param {(id: number) => void} select */
export function messageGrid(select) {
  const element = h("canvas.grid", {
    tabindex: 0,
    role: "application",
    "aria-label": "The messages. Arrow keys choose one, and Page Down goes to the next that was harmed.",
  });
  let shown = { grid: /** @type {Picture["grid"]} */ ([]), selected: -1, layout: layOutGrid([], null, 1) };

  /** @param {MouseEvent} event */
  function pointed({ clientX, clientY }) {
    const { left, top, width } = element.getBoundingClientRect();
    const zoom = width / element.clientWidth;
    return messageAt(shown.layout, (clientX - left) / zoom, (clientY - top) / zoom);
  }

  element.addEventListener("click", (event) => {
    const id = pointed(event);
    if (id !== undefined) select(id);
  });
  element.addEventListener("mousemove", (event) => {
    const id = pointed(event);
    element.title = id === undefined ? "" : `Message ${id}`;
  });
  element.addEventListener("keydown", (event) => {
    const { grid, selected, layout } = shown;
    const harmed = grid.filter(([, , fate, mark]) => !isPlain({ fate, mark })).map(([first]) => first);
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowLeft: selected - 1,
      ArrowRight: selected + 1,
      ArrowUp: selected - layout.columns,
      ArrowDown: selected + layout.columns,
      Home: grid[0]?.[0],
      End: lastId(grid),
      PageDown: harmed.find((id) => id > selected),
      PageUp: harmed.findLast((id) => id < selected),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const id = moves[event.key];
    if (id !== undefined && holds(grid, id)) select((shown.selected = id));
  });

  return {
    element,
    /**
     * @param {Picture["grid"]} grid
     * @param {Picture["grid"] | undefined} final The grid at the end of a run that has ended.
     * @param {number | null} selected
     * @param {Palette} theme
     */
    update(grid, final, selected, theme) {
      const layout = layOutGrid(grid, selected, element.clientWidth);
      const tall = (/** @type {GridLayout} */ { rows, high }) => rows * high;
      const needed = final ? Math.max(tall(layOutGrid(final, null, element.clientWidth)), tall(layout), 18) : Infinity;
      element.style.height = `${Math.min(needed, GRID_HEIGHT)}px`;
      shown = { grid, selected: selected ?? -1, layout };
      draw(element, layout, selected, theme);
    },
  };
}

/**
 * @param {Picture["grid"]} grid
 * @param {number} id
 */
export const holds = (grid, id) =>
  Number.isInteger(id) && grid.some(([first, count]) => id >= first && id < first + count);

/** @param {Picture["grid"]} grid */
export const lastId = (grid) => grid.slice(-1).map(([first, count]) => first + count - 1)[0];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {GridLayout} layout
 * @param {number | null} selected
 * @param {Palette} theme
 */
function draw(canvas, { pieces, columns, pitch, wide, high }, selected, { colour, font }) {
  const { pen } = surface(canvas);
  const gap = pitch >= 10 ? 2 : pitch >= 4 ? 1 : 0;
  /** @type {(cell: number, cells?: number) => Rectangle} */
  const box = (cell, cells = 1) => [
    (cell % columns) * wide,
    Math.floor(cell / columns) * high,
    cells * wide - gap,
    high - gap,
  ];
  /** @type {(style: string, rectangle: Rectangle) => void} */
  const fill = (style, rectangle) => {
    pen.fillStyle = style;
    pen.beginPath();
    pen.roundRect(...rectangle, gap * 1.5);
    pen.fill();
  };
  /** @type {(text: string, style: string, rectangle: Rectangle) => void} */
  const write = (text, style, [x, y, width, height]) => {
    pen.fillStyle = style;
    pen.fillText(text, x + width / 2, y + height / 2 + 1, width - 1);
  };
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const piece of pieces) {
    const mark = piece.fate === "delivered" ? MARKS[piece.mark] : undefined;
    const tone = mark?.colour ?? piece.fate;
    const times = piece.times > 9 ? "9+" : `${piece.times}`;
    const glyph = mark?.glyph ?? (piece.fate === "duplicated" ? times : FATE_GLYPHS[piece.fate]);
    const ink = colour(DARK_TONES.includes(tone) ? "on-dark" : "on-light");
    pen.font = font(pitch * 0.68, piece.holds ? 600 : 700);
    if (piece.holds || pitch < 4) {
      const rows = [];
      for (let cell = piece.at, left = piece.cells; left > 0;) {
        const cells = Math.min(left, columns - (cell % columns));
        rows.push(box(cell, cells));
        [cell, left] = [cell + cells, left - cells];
      }
      rows.forEach((row) => fill(colour(tone), row));
      const widest = rows.reduce((best, row) => (row[2] > best[2] ? row : best));
      const label = `${number(piece.holds)} ${widest[2] > 100 && !piece.mark ? fateName(piece) : "more"}`;
      if (piece.holds) write(label, tone === "pending" ? colour("ink") : ink, widest);
      continue;
    }
    for (let cell = piece.at; cell < piece.at + piece.cells; cell++) {
      fill(colour(tone), box(cell));
      if (glyph && pitch >= 10) write(glyph, ink, box(cell));
    }
  }
  const chosen = pieces.find((piece) => piece.first === selected);
  if (chosen) {
    const [x, y, width, height] = box(chosen.at);
    pen.lineWidth = 2.5;
    pen.strokeStyle = colour("ink");
    pen.strokeRect(x + 0.5, y + 0.5, Math.max(width - 1, 3), Math.max(height - 1, 3));
  }
}
