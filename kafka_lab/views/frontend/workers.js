// The boxes of the producers, consumers and services.

/** @import { Picture, Worker } from "./protocol" */
/** @import { Child } from "./types" */
/** @import { Glossary } from "./words.js" */
import { h, number } from "./dom.js";

/** @type {Record<string, string>} */
const TROUBLES = {
  killed: "killed",
  crashed: "crashed",
  frozen: "frozen",
  stalled: "in mid-work",
  stopping: "got SIGTERM",
  slow: "slow handler",
  fail: "failing handler",
};

/**
 * @param {Picture} picture
 * @param {string[]} roles
 * @param {string} absent The name of a worker that has not started.
 * @param {Glossary} view
 */
export function workerBoxes(picture, roles, absent, view) {
  const workers = picture.workers.filter((worker) => roles.includes(worker.role));
  if (!workers.length) return h(".box.absent", {}, h("b", {}, view.term(absent)), h(".muted", {}, "not started"));
  return workers.map((worker) => workerBox(worker, picture, view));
}

/** @param {string} does */
export function labBox(does) {
  return h(".box", {}, h("b", {}, "The lab"), h(".muted", {}, does));
}

/**
 * @param {Child} label
 * @param {number} amount
 * @param {number} full
 */
export function gauge(label, amount, full) {
  const share = amount && Math.max(Math.min(100, (100 * amount) / full), 3);
  return h("", {}, h(".muted", {}, label), h(".gauge", {}, h("", { style: `width:${share}%` })));
}

/**
 * @param {Worker} worker
 * @param {Picture} picture
 * @param {Glossary} view
 */
function workerBox(worker, picture, view) {
  const alone = picture.workers.filter(({ role }) => role === worker.role).length === 1;
  const trouble =
    worker.state === "stalled" && worker.at !== null
      ? `in message ${worker.at}`
      : (TROUBLES[worker.state] ?? TROUBLES[worker.fault ?? ""]);
  return h(
    `.box.${["killed", "crashed"].includes(worker.state) ? "absent" : ""}`,
    { "data-worker": worker.slot },
    h("b", {}, view.term(alone ? worker.name.replace(" 1", "") : worker.name, worker.role)),
    trouble ? h(".trouble", {}, trouble) : h(".muted", {}, view.words(worker.client)),
    load(worker, alone, picture, view),
  );
}

/**
 * What a worker has in hand, or has yet to read.
 * @param {Worker} worker
 * @param {boolean} alone It is the only one of its role.
 * @param {Picture} picture
 * @param {Glossary} view
 * @returns {Child}
 */
function load(worker, alone, { service, queue, counts, lanes: all }, view) {
  const full = Math.max(50, Math.min((counts.sent ?? 0) / 3, 500));
  if (service?.http) return gauge(`${number(service.unanswered)} open requests`, service.unanswered, 4);
  if (worker.role === "producer") {
    return gauge([`${number(worker.unanswered)} `, view.term("unanswered")], worker.unanswered, full);
  }
  if (queue) return gauge(`${number(queue.held)} in hand`, queue.held, full);
  const purpose = worker.role === "stage" ? "input" : "main";
  const lanes = all.filter((lane) => lane.purpose === purpose && (alone || lane.readers.includes(worker.slot)));
  if (!lanes.length) return worker.state === "started" && h(".muted", {}, "no partition");
  if (lanes.every((lane) => lane.lag === null)) return null;
  const lag = lanes.reduce((sum, lane) => sum + (lane.lag ?? 0), 0);
  const positions = (all.length === 1 ? lanes : []).map(({ read_to, committed }) => [
    h(".muted", {}, "at ", view.term("offset"), ` ${read_to}`),
    committed === null
      ? h(".muted", {}, "no ", view.term("commit"), " yet")
      : h(".muted", {}, "▼ ", view.term("committed"), ` ${committed}`),
  ]);
  return [positions, gauge([view.term("lag"), ` ${number(lag)}`], lag, full)];
}
