// One replica's log as a bar, with offsets running from left to right.

/** @import { Palette } from "./canvas.js" */
/** @import { Rectangle } from "./grid.js" */
/** @import { Lane, Node, Replica } from "./protocol" */
import { surface } from "./canvas.js";
import { number } from "./dom.js";
import { FATE_GLYPHS } from "./fates.js";

/** @typedef {{ lane: Lane, broker: Node, replica: Replica }} Log */

/** @type {Record<string, string>} */
const GLYPHS = { ...FATE_GLYPHS, duplicated: "2", aborted: "–", reordered: "↩", commit: "C", abort: "A" };
const ROOMY_WIDTH = 300;

/**
 * What is worth writing under a bar, most important first.
 * @param {Log} log
 * @param {boolean} roomy
 */
export function logNotes({ lane, broker, replica }, roomy) {
  const leads = lane.leader === broker.id && broker.state === "up";
  /** @type {{ offset: number, text: string, tone: string, before?: boolean }[]} */
  const notes = [];
  if (replica.alone && (!leads || lane.hindered)) {
    const text = `${number(replica.alone)} ${roomy ? "that no other broker has" : "only here"}`;
    notes.push({ offset: replica.end - replica.alone, text, tone: leads ? "ink" : "lost-ink" });
  }
  for (const [offset, , kind] of replica.gone.slice(-1)) {
    notes.push({ offset, text: replica.why_gone, tone: kind === "lost" ? "lost-ink" : "muted" });
  }
  if (leads && roomy) {
    notes.push({ offset: lane.high, text: `readable up to ${lane.high}`, tone: "muted", before: true });
    for (const offset of replica.epochs.slice(-1)) notes.push({ offset, text: "new leader from here", tone: "muted" });
  }
  return notes;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Log} log
 * @param {number} scale The offset at the right edge.
 * @param {Palette} theme
 */
export function drawLog(canvas, log, scale, { colour, font }) {
  const { pen, width, height } = surface(canvas);
  const { lane, broker, replica } = log;
  const noted = height > 28;
  const [top, thick] = [4, noted ? height - 19 : height - 9];
  const x = (/** @type {number} */ offset) => (offset / scale) * (width - 7);
  /** @type {(from: number, to: number, least: number, y?: number, tall?: number) => Rectangle} */
  const span = (from, to, least, y = top, tall = thick) => [x(from), y, Math.max(x(to) - x(from), least), tall];
  /** @type {(tone: string, rectangle: Rectangle) => void} */
  const fill = (tone, rectangle) => {
    pen.fillStyle = colour(tone);
    pen.fillRect(...rectangle);
  };
  /** @type {(kind: string, tone: string, rectangle: Rectangle) => void} */
  const repeatGlyph = (kind, tone, [left, y, wide, tall]) => {
    pen.fillStyle = colour(tone);
    const count = Math.floor(wide / 11) && Math.max(Math.floor(wide / 24), 1);
    for (let n = 0; n < count; n++)
      pen.fillText(GLYPHS[kind] ?? "", left + ((n + 0.5) * wide) / count, y + tall / 2 + 1);
  };
  pen.font = font(11, 700);
  pen.textAlign = "center";
  pen.textBaseline = "middle";

  fill("faint", [0, top, width - 7, thick]);
  pen.globalAlpha = broker.state === "down" ? 0.45 : 1;
  for (const [from, to] of replica.stored) {
    fill("unread", span(from, to, 1));
    if (from < lane.high) fill("delivered", span(from, Math.min(to, lane.high), 1));
  }
  pen.globalAlpha = 1;
  for (const [from, to, kind] of replica.marks) {
    fill(kind === "aborted" ? "discarded" : kind, span(from, to, 3));
    repeatGlyph(kind, kind === "duplicated" ? "on-light" : "on-dark", span(from, to, 3));
  }
  for (const [from, to, kind] of replica.gone) {
    // Where the offsets were used again, what is gone shows as a strip above what took its place.
    const reused = replica.stored.some(([start, end]) => start < to && end > from);
    if (reused) fill(kind, span(from, to, 3, 0, top - 1));
    else {
      pen.strokeStyle = colour(kind);
      pen.setLineDash([3, 2]);
      pen.strokeRect(...span(from, to, 3, top + 0.5, thick - 1));
      repeatGlyph(kind, kind, span(from, to, 3));
    }
  }
  for (const offset of replica.epochs) fill("paper", [x(offset) - 1, top, 2, thick]);
  const lettered = replica.markers.length * 16 < x(replica.end);
  for (const [from, to, kind] of replica.markers) {
    const wide = Math.max(x(to) - x(from), lettered ? 11 : 1);
    /** @type {Rectangle} */
    const rectangle = [Math.max(x(to) - wide, 0), top, wide, thick];
    fill(kind === "abort" ? "aborted" : "ink", rectangle);
    if (lettered) repeatGlyph(kind, kind === "abort" ? "on-dark" : "paper", rectangle);
  }
  if (lane.leader === broker.id && broker.state === "up") {
    fill("ink", [x(lane.high), top - 3, 2, thick + 5]);
    if (lane.committed !== null) {
      const at = Math.min(x(lane.committed) + 1, width - 6);
      pen.fill(new Path2D(`M${at - 6} 0h12l-6 ${top + 4}z`));
    }
  }

  pen.font = font(12);
  pen.textAlign = "left";
  /** @type {[number, number][]} */
  const taken = [];
  for (const { offset, text, tone, before } of noted ? logNotes(log, width > ROOMY_WIDTH) : []) {
    const wide = pen.measureText(text).width;
    const left = Math.max(Math.min(x(offset) - (before ? wide : 0), width - wide), 0);
    if (taken.some(([from, to]) => left < to + 10 && left + wide > from - 10)) continue;
    taken.push([left, left + wide]);
    pen.fillStyle = colour(tone);
    pen.fillText(text, left, height - 6, width);
  }
}
