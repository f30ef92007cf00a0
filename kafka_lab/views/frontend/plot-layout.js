// Where a plot's faults and their names go, in pixels.

/** @import { Plot, Timeline } from "./protocol" */

/**
 * @typedef {{ t: number, until: number, text: string, setting: boolean }} Span
 * @typedef {{ from: number, to: number }} Interval
 */

const QUIET_SECONDS = 2;
const CHAR_WIDTH = 6.9;
const LABEL_GAP = 9;
const SPAN_GAP = 12;
const ONE_LINE = 9;

/**
 * @param {Timeline} timeline
 * @param {Plot} plot
 * @param {number} room The width that is in view. With more names than fit, the plot is wider and scrolls.
 */
export function layOutPlot(timeline, { name, end, traces }, room) {
  const spans = timeline.faults
    .filter(([t]) => t <= end)
    .map(([t, until, text, setting]) => ({ t, until: Math.min(until, end), text, setting }));
  const [faults, settings] = [spans.filter((span) => !span.setting), spans.filter((span) => span.setting)];
  const faultNames = faults.map((span) => named(span, wrapped(span.text)));
  const settingNames = settings.map((span) => named(span, [`▲ ${span.text}`]));
  const needed = (/** @type {typeof faultNames} */ names) => sum(names.map(({ wide }) => wide + SPAN_GAP));
  const width = Math.max(room, needed(faultNames), needed(settingNames));

  const uneven = timeline.free_play && spans.length > 0;
  const changes = name === "Harm" ? traces.flatMap(({ points }) => changesIn(points)) : [];
  const cuts = uneven ? quietTimes(spans, changes, end) : [];
  const x = timeScale(end, width - 4, cuts, uneven ? faultNames : []);
  const middle = (/** @type {Span} */ { t, until }) => x(t) + Math.min((x(until) - x(t)) / 2, 45);
  return {
    width,
    x,
    cuts,
    /** The times that are worth a label, most important first. */
    times: uneven
      ? [...faults.map(({ t }) => t), end, 0].map((t) => ({ t, text: `${Math.round(t)} s` }))
      : evenTimes(end),
    faults: spreadOut(faultNames, middle, width),
    settings: spreadOut(settingNames, ({ t }, wide) => x(t) + wide / 2 - 9, width),
  };
}

/** @param {number} end */
const evenTimes = (end) => ticks(end).map((t) => ({ t, text: `${t} s` }));

/**
 * From seconds to pixels. Each cut counts as `QUIET_SECONDS`, and each of `named` is at least as wide as its name.
 * @param {number} end
 * @param {number} width
 * @param {Interval[]} cuts
 * @param {(Span & { wide: number })[]} named
 * @returns {(t: number) => number}
 */
function timeScale(end, width, cuts, named) {
  const own = named.map(({ t, until, wide }, n) => ({ from: t, to: Math.min(until, named[n + 1]?.t ?? end), wide }));
  const edges = [...new Set([0, end, ...[...cuts, ...own].flatMap(({ from, to }) => [from, to])])].sort(
    (a, b) => a - b,
  );
  const parts = edges.slice(1).map((to, n) => {
    const from = edges[n] ?? 0;
    const seconds = cuts.some((cut) => cut.from === from) ? QUIET_SECONDS : to - from;
    return { from, to, seconds, least: own.find((each) => each.from === from && each.to === to)?.wide ?? 0 };
  });
  let perSecond = width / sum(parts.map(({ seconds }) => seconds));
  for (let round = 0; round < named.length; round++) {
    const stretched = parts.filter(({ seconds, least }) => seconds * perSecond < least);
    const others = parts.filter((part) => !stretched.includes(part));
    perSecond = (width - sum(stretched.map(({ least }) => least))) / (sum(others.map(({ seconds }) => seconds)) || 1);
  }
  const pixels = (/** @type {(typeof parts)[number]} */ part) => Math.max(part.seconds * perSecond, part.least);
  return (t) => sum(parts.map((part) => pixels(part) * clamp((t - part.from) / (part.to - part.from), 0, 1)));
}

/**
 * Round numbers from 0 up to `limit`.
 * @param {number} limit
 */
export function ticks(limit) {
  const power = 10 ** Math.floor(Math.log10(limit / 4));
  const step = power * ([1, 2, 5].find((factor) => limit / (power * factor) <= 5) ?? 10);
  return Array.from({ length: Math.floor(limit / step) + 1 }, (_, n) => +(n * step).toFixed(2));
}

/**
 * The value of a line that moves in steps.
 * @param {[number, number][]} points
 * @param {number} t
 */
export const valueAt = (points, t) => points.findLast(([when]) => when <= t)?.[1] ?? 0;

/** @param {[number, number][]} points */
export const changesIn = (points) =>
  points.filter(([, value], n) => value !== (points[n - 1]?.[1] ?? 0)).map(([t]) => t);

/**
 * Long times with no fault and no new harm. They are drawn short, or minutes of reading would crowd the faults.
 * @param {Span[]} spans
 * @param {number[]} changes
 * @param {number} end
 * @returns {Interval[]}
 */
function quietTimes(spans, changes, end) {
  const busy = [...spans, ...[...changes, end].map((t) => ({ t, until: t }))].sort((a, b) => a.t - b.t);
  const cuts = [];
  let from = 0;
  for (const { t, until } of busy) {
    if (t - from > 2 * QUIET_SECONDS) cuts.push({ from, to: t });
    from = Math.max(from, until);
  }
  return cuts;
}

/**
 * @param {Span} span
 * @param {string[]} lines
 */
function named(span, lines) {
  return { ...span, lines, wide: Math.max(...lines.map((line) => line.length)) * CHAR_WIDTH + LABEL_GAP };
}

/**
 * One line, or two of about the same length.
 * @param {string} text
 */
function wrapped(text) {
  const offCentre = (/** @type {number} */ at) => Math.abs(2 * at + 1 - text.length);
  const [at] = [...text.matchAll(/ (?!\d)/g)].map(({ index }) => index).sort((a, b) => offCentre(a) - offCentre(b));
  return text.length <= ONE_LINE || at === undefined ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/**
 * Keeps names in their order and apart, each as near to where it belongs as the others allow.
 * @param {ReturnType<typeof named>[]} names
 * @param {(span: Span, wide: number) => number} wanted The centre that a name would have if it were alone.
 * @param {number} width
 */
function spreadOut(names, wanted, width) {
  /** @type {{ members: typeof names, left: number, wide: number }[]} */
  const groups = [];
  const group = (/** @type {typeof names} */ members) => {
    let wide = 0;
    const lefts = members.map((name) => wanted(name, name.wide) - (wide += name.wide) + name.wide / 2);
    return { members, wide, left: clamp(sum(lefts) / members.length, 0, width - wide) };
  };
  for (const name of names) {
    let next = group([name]);
    for (let last = groups.at(-1); last && last.left + last.wide > next.left; last = groups.at(-1)) {
      groups.pop();
      next = group([...last.members, ...next.members]);
    }
    groups.push(next);
  }
  return groups.flatMap(({ members, left }) =>
    members.map((name) => ({ ...name, anchor: wanted(name, name.wide), centre: (left += name.wide) - name.wide / 2 })),
  );
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
