// Producers, brokers and consumers, with each fault drawn on the link that it hits.

/** @import { Palette } from "./canvas.js" */
/** @import { Log } from "./logs.js" */
/** @import { Fault, Node, Picture } from "./protocol" */
/** @import { Glossary } from "./words.js" */
import { brokerAsQueue, brokersAsColumns, brokersAsRows, FAULT_GLYPHS, nodeState } from "./brokers.js";
import { filler, h, number } from "./dom.js";
import { drawLog, logNotes } from "./logs.js";
import { labBox, workerBoxes } from "./workers.js";

const LINKS_IN = ["produce", "acks", "client"];
const LINKS_OUT = ["fetch", "commits", "client"];

/**
 * @param {Glossary} view
 * @param {HTMLElement} [handles] Buttons that lie over the brokers, and stay while the brokers are drawn anew.
 */
export function diagram(view, handles) {
  const [senders, arrowIn, drawn, arrowOut, readers] = [h(".workers"), h(""), h(".contents"), h(""), h(".workers")];
  const brokers = h("", {}, drawn, handles);
  const element = h("section.diagram", { "aria-label": "The cluster" }, senders, arrowIn, brokers, arrowOut, readers);
  const [fillIn, fillOut] = [filler(arrowIn, arrow), filler(arrowOut, arrow)];
  /** @type {Map<string, HTMLCanvasElement>} */
  const canvases = new Map();
  /** @type {[HTMLCanvasElement, Log][]} */
  let logs = [];

  const fillSenders = filler(senders, (/** @type {Picture} */ picture) =>
    picture.service && !picture.service.http
      ? labBox("writes the input")
      : workerBoxes(picture, rolesOf(picture).sending, picture.service ? "Service" : "Producer", view),
  );
  const fillReaders = filler(readers, (/** @type {Picture} */ picture) =>
    picture.service?.http
      ? labBox("counts the effects")
      : workerBoxes(picture, rolesOf(picture).reading, picture.service ? "Service" : "Consumer", view),
  );
  const fillBrokers = filler(drawn, (/** @type {Picture} */ picture) => {
    logs = [];
    if (picture.queue) return brokerAsQueue(picture, picture.queue, view);
    const draw = picture.lanes.length > 1 ? brokersAsColumns : brokersAsRows;
    return draw(picture, (lane, broker) => logOf(picture, lane, broker), view);
  });

  /** @type {(picture: Picture, lane: number, broker: Node) => HTMLElement} */
  function logOf({ lanes }, n, broker) {
    const [lane, key] = [lanes[n], `${n} ${broker.id}`];
    const replica = lane?.replicas[broker.id];
    if (!replica) return h("span.log");
    const [canvas, log] = [canvases.get(key) ?? h("canvas.log", { role: "img" }), { lane, broker, replica }];
    const notes = logNotes(log, true).map((note) => note.text);
    canvas.title = canvas.ariaLabel = [`Broker ${broker.id} holds ${number(replica.size)} records`, ...notes].join(
      "; ",
    );
    canvases.set(key, canvas);
    logs.push([canvas, log]);
    return canvas;
  }

  return {
    element,
    /**
     * @param {Picture} picture
     * @param {Picture | undefined} final The last picture of a run that has ended.
     * @param {Palette} theme
     */
    update(picture, final, theme) {
      const { faults, lanes, service } = picture;
      /** @type {(links: string[], roles: string[]) => Fault | undefined} */
      const hit = (links, roles) =>
        faults.find(({ link, role }) => links.includes(link) && (!role || roles.includes(role)));
      const { sending, reading } = rolesOf(picture);
      brokers.className = lanes.length > 4 ? "kl-columns kl-dense" : lanes.length > 1 ? "kl-columns" : "kl-rows";
      brokers.style.setProperty("--brokers", String(picture.brokers.length));
      fillSenders(picture);
      fillIn(hit(LINKS_IN, sending));
      fillBrokers(picture);
      fillOut(hit(service ? [...LINKS_IN, ...LINKS_OUT] : LINKS_OUT, reading));
      fillReaders(picture);

      // A live log's scale moves in jumps, so that what is on it stands still in between.
      const room = Math.max(1, ...[...lanes, ...(final?.lanes ?? [])].map((lane) => lane.end));
      const scale = final ? room : 100 * 1.5 ** Math.ceil(Math.log(Math.max(room / 100, 1)) / Math.log(1.5));
      for (const [canvas, log] of logs) drawLog(canvas, log, scale, theme);
    },
  };
}

/**
 * A label for each fault that is active.
 * @param {Fault[]} faults
 * @param {Node | null} controller
 */
export function faultLabels(faults, controller) {
  return [
    faults.map(({ action, text }) => h("span.fault", {}, `${FAULT_GLYPHS[action] ?? "!"} ${text}`)),
    controller && controller.state !== "up" && h("span.fault", {}, `! the controller: ${nodeState(controller)}`),
  ];
}

/** @param {Picture} picture */
function rolesOf({ service }) {
  if (service?.http) return { sending: ["service"], reading: [] };
  return { sending: ["producer"], reading: ["stage", "consumer", "service"] };
}

/** @param {Fault | undefined} fault */
function arrow(fault) {
  if (!fault) return h(".arrow");
  return h(".arrow.broken", {}, h("span.blocked", { "data-tip": fault.text }, FAULT_GLYPHS[fault.action]));
}
