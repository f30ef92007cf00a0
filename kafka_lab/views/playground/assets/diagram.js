// Producers, brokers and consumers, with each fault drawn on the link that it hits.

const LINKS_IN = ["produce", "acks", "client"];
const LINKS_OUT = ["fetch", "commits", "client"];
const FAULT_GLYPHS = { hold: "‖", delay: "≈", drop: "✕", cut: "✕" };
const DOWN = { stopped: "stopped", "power-cut": "lost power", "disk-lost": "lost its disk", torn: "died mid-write" };
const WORKER_STATES = { killed: "killed", crashed: "crashed", frozen: "frozen", stalled: "in mid-work", stopping: "got SIGTERM" };
const BROKER_FAULTS = {
  "kill-now": "Kill, with no lag first",
  stop: "Stop gracefully",
  freeze: "Freeze",
  isolate: "Cut off",
  "cut-power": "Cut its power",
  "lose-disk": "Lose its disk",
};
const TOPICS = { main: "", input: "input topic, ", audit: "audit topic, ", "dead-letters": "dead-letter topic, " };

function diagram(picture, view) {
  const side = (roles) => picture.workers.filter((worker) => roles.includes(worker.role));
  const hits = (links, roles) => picture.faults.filter(({ link, role }) => links.includes(link) && (!role || roles.includes(role)));
  const { service } = picture;
  const [senders, readers] = service?.http ? [["service"], []] : [["producer"], ["stage", "consumer", "service"]];
  const column = (roles, absent) =>
    h(
      ".workers",
      {},
      side(roles).map((worker) => workerBox(worker, picture, view)),
      !side(roles).length && h(".box.absent", {}, h("b", {}, view.term(absent)), h(".muted", {}, "not started")),
    );
  const { state, cause } = picture.controller ?? { state: "up" };
  const banners = picture.faults.map((fault) => h("span.fault", {}, `${FAULT_GLYPHS[fault.action] ?? "!"} `, fault.text));
  if (state !== "up") banners.push(h("span.fault", {}, `! the controller: ${nodeState({ state, cause })}`));
  return h(
    "section.diagram",
    { "aria-label": "The cluster" },
    service && !service.http ? labBox("writes the input") : column(senders, service ? "Service" : "Producer"),
    arrow(hits(LINKS_IN, senders)),
    (picture.queue ? queueBox : picture.lanes.length > 1 ? brokersAsColumns : brokersAsRows)(picture, view),
    arrow(hits(service ? [...LINKS_IN, ...LINKS_OUT] : LINKS_OUT, readers)),
    service?.http ? labBox("counts the effects") : column(readers, service ? "Service" : "Consumer"),
    h(".faults", {}, banners),
  );
}

function labBox(does) {
  return h(".workers", {}, h(".box", {}, h("b", {}, "The lab"), h(".muted", {}, does)));
}

function arrow(faults) {
  const glyph = faults.length > 0 && h("span.blocked", { "data-tip": faults[0].text }, FAULT_GLYPHS[faults[0].action]);
  return h(`.arrow.${glyph ? "broken" : ""}`, {}, glyph);
}

function gauge(label, amount, full) {
  const share = Math.min(100, (100 * amount) / full);
  return h("", {}, h(".muted", {}, label), h(".gauge", {}, h("", { style: `width:${amount ? Math.max(share, 3) : 0}%` })));
}

function workerBox(worker, picture, view) {
  const alone = picture.workers.filter(({ role }) => role === worker.role).length === 1;
  const name = alone ? worker.name.replace(" 1", "") : worker.name;
  const dead = ["killed", "crashed"].includes(worker.state);
  const trouble =
    worker.state === "stalled" && worker.at !== null
      ? `in message ${worker.at}`
      : (WORKER_STATES[worker.state] ?? { slow: "slow handler", fail: "failing handler" }[worker.fault]);
  const purpose = worker.role === "stage" ? "input" : "main";
  const lanes = picture.lanes.filter((lane) => lane.purpose === purpose && (alone || lane.readers.includes(worker.slot)));
  const full = Math.max(50, Math.min(picture.counts.sent / 3, 500));
  const lines = [];
  if (picture.service?.http) {
    lines.push(gauge(`${number(picture.service.unanswered)} open requests`, picture.service.unanswered, 4));
  } else if (worker.role === "producer") {
    lines.push(gauge([`${number(worker.unanswered)} `, view.term("unanswered")], worker.unanswered, full));
  } else if (picture.queue) {
    lines.push(gauge(`${number(picture.queue.held)} in hand`, picture.queue.held, full));
  } else if (lanes.some((lane) => lane.lag !== null)) {
    const lag = lanes.reduce((sum, lane) => sum + lane.lag, 0);
    if (picture.lanes.length === 1) {
      const [{ read_to, committed }] = lanes;
      lines.push(h(".muted", {}, "at ", view.term("offset"), ` ${read_to}`));
      lines.push(h(".muted", {}, committed === null ? ["no ", view.term("commit"), " yet"] : ["▼ ", view.term("committed"), ` ${committed}`]));
    }
    lines.push(gauge([view.term("lag"), ` ${number(lag)}`], lag, full));
  } else if (!lanes.length && worker.state === "started") lines.push(h(".muted", {}, "no partition"));
  return h(
    `.box.${dead ? "absent" : ""}`,
    { "data-worker": worker.slot },
    h("b", {}, view.term(name, worker.role)),
    trouble ? h(".trouble", {}, trouble) : h(".muted", {}, view.words(worker.client)),
    lines,
  );
}

function nodeState({ state, cause }) {
  return state === "down" ? (DOWN[cause] ?? cause ?? "down") : state === "isolated" ? "cut off" : state;
}

function replicaRole(lane, broker, view, long) {
  if (!lane?.replicas[broker.id]) return lane ? "no replica" : "";
  if (lane.leader === broker.id) return [view.term("leader"), long && [", ", view.term("epoch"), ` ${lane.epoch}`]];
  return view.term(lane.isr.includes(broker.id) ? "in sync" : "out of sync");
}

function brokerButton(broker, view) {
  if (!view.live) return h("span");
  const verb = broker.state === "down" || broker.state === "frozen" ? "Start" : "Kill";
  const about = { "data-with": broker.id };
  return h(
    "span.handles",
    {},
    h("button.link", { ...about, "data-do": verb.toLowerCase(), "aria-label": `${verb} broker ${broker.id}` }, verb),
    h(
      "select",
      { ...about, "aria-label": `Other faults for broker ${broker.id}` },
      h("option", { value: "" }, "…"),
      Object.entries(BROKER_FAULTS).map(([value, label]) => h("option", { value }, label)),
    ),
  );
}

function logCanvas(picture, n, broker) {
  const lane = picture.lanes[n];
  if (!lane?.replicas[broker.id]) return h("span.log");
  const notes = logNotes(lane, broker, true).map((note) => note[3]);
  const label = [`Broker ${broker.id} holds ${number(lane.replicas[broker.id].size)} records`, ...notes].join("; ");
  return h("canvas.log", { role: "img", "aria-label": label, title: label, "data-lane": n, "data-broker": broker.id });
}

function brokersAsRows(picture, view) {
  const [lane] = picture.lanes;
  const lagging = picture.faults.find(({ link }) => link === "replication" || link === "cluster");
  return h(
    ".rows",
    {},
    picture.brokers.map((broker) => {
      const leads = lane?.leader === broker.id && broker.state === "up";
      const behind = lane && !leads && lagging && lane.replicas[lane.leader]?.end - lane.replicas[broker.id]?.end;
      return h(
        `.box.broker.${leads ? "leads" : broker.state === "down" ? "absent" : ""}`,
        { "data-node": broker.id },
        h(
          "",
          {},
          h("b", {}, view.term(`Broker ${broker.id}`, "broker")),
          broker.state === "up" ? h(".muted", {}, replicaRole(lane, broker, view, true)) : h(".trouble", {}, nodeState(broker)),
        ),
        logCanvas(picture, 0, broker),
        brokerButton(broker, view),
        behind > 0 && broker.state === "up" && h("span.fault.behind", {}, `${FAULT_GLYPHS[lagging.action]} ${number(behind)} behind`),
      );
    }),
  );
}

function queueBox({ queue, brokers: [broker], counts }, view) {
  const full = Math.max(counts.sent, 50);
  return h(
    `.box.queue.${broker.state === "down" ? "absent" : ""}`,
    { "data-node": broker.id },
    h(
      "",
      {},
      h("b", {}, view.term(queue.broker)),
      " ",
      broker.state === "up" ? h("span.muted", {}, view.words(queue.kind)) : h("span.trouble", {}, nodeState(broker)),
    ),
    gauge(`${number(queue.ready)} waiting in the queue`, queue.ready, full),
    gauge(`${number(queue.unacknowledged)} delivered, and kept until their ack`, queue.unacknowledged, full),
    queue.gone > 0 && h(".trouble", {}, `${FATE_GLYPHS.lost} ${number(queue.gone)} lost in the restart`),
  );
}

function brokersAsColumns(picture, view) {
  const rows = 1 + 2 * picture.lanes.length;
  const place = (row, column) => ({ style: `grid-row:${row};grid-column:${column}` });
  return h(
    `.columns.${picture.lanes.length > 4 ? "dense" : ""}`,
    { style: `--brokers:${picture.brokers.length}` },
    picture.brokers.map((broker, column) => [
      h(`.box.${broker.state === "down" ? "absent" : ""}`, place(`1/${rows + 1}`, column + 1)),
      h(
        ".heading",
        { ...place(1, column + 1), "data-node": broker.id },
        h("b", {}, view.term(`Broker ${broker.id}`, "broker")),
        h("span.trouble", {}, broker.state !== "up" && nodeState(broker)),
        brokerButton(broker, view),
      ),
    ]),
    picture.lanes.map((lane, n) => [
      h(".lane", place(2 + 2 * n, "1/-1"), laneTitle(lane, view)),
      picture.brokers.map((broker, column) =>
        h(
          `.replica.${lane.leader === broker.id ? "leading" : ""}`,
          place(3 + 2 * n, column + 1),
          h("span", {}, lane.replicas[broker.id] && (lane.leader === broker.id ? "leader" : lane.isr.includes(broker.id) ? "in sync" : "behind")),
          logCanvas(picture, n, broker),
        ),
      ),
    ]),
  );
}

function laneTitle(lane, view) {
  const readers = lane.readers.join(", ");
  const committed = lane.committed === null ? "no commit yet" : `▼ committed ${lane.committed}`;
  const progress = lane.lag === null ? "" : `${committed} · lag ${number(lane.lag)}`;
  return [
    h("b", {}, lane.topic ? `${lane.topic}, ` : (TOPICS[lane.purpose] ?? `${lane.purpose}, `), view.term("partition"), ` ${lane.number}`),
    lane.leader < 0 && h("span.trouble", {}, "no leader"),
    h("span.muted", {}, progress),
    readers && h("span", {}, `→ ${readers}`),
  ];
}
