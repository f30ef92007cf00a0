// The picture of a run, live or stepped through. A notebook and a saved page differ only in their `host`.

const PLACES = {
  lost: { producer: "in the producer", broker: "in the broker", consumer: "in the consumer" },
  duplicated: { producer: "by the producer", consumer: "by the consumer" },
};

function countTiles({ counts, places }, view) {
  const where = (fate) => {
    const found = places.filter(([its, , count]) => its === fate && count);
    return found.map(([, place, count]) => `${found.length > 1 ? `${number(count)} ` : ""}${PLACES[fate][place]}`).join(", ");
  };
  const tile = (name, tone, glyph, label) =>
    h(
      `.tile.${counts[name] && glyph ? "harmed" : ""}`,
      { style: `--tone:var(--kl-${tone});--tone-ink:var(--kl-${tone}-ink, var(--kl-${tone}))` },
      h("b", { "data-count": name }, number(counts[name])),
      h("", {}, glyph && h(`span.glyph.${tone}`, { "aria-hidden": "true" }, glyph), label),
    );
  const placed = (fate) => [view.term(fate), h("span", { "data-place": fate }, ` ${where(fate)}`)];
  return h(
    "section.tiles",
    { "aria-label": "Counts" },
    tile("sent", "ink", "", view.term("sent")),
    tile("delivered", "delivered", "", view.term("delivered once", "delivered")),
    tile("lost", "lost", FATE_GLYPHS.lost, placed("lost")),
    tile("duplicated", "duplicated", "2", placed("duplicated")),
    tile("failed", "failed", FATE_GLYPHS.failed, view.term("failed")),
    counts.discarded > 0 && tile("discarded", "discarded", FATE_GLYPHS.discarded, view.term("discarded")),
    Object.entries(MARKS).map(([name, { colour, glyph, label }]) => counts[name] > 0 && tile(name, colour, glyph, view.words(label))),
    (counts.pending > 0 || view.running) && tile("pending", "pending", "", view.term("on the way")),
  );
}

function splitCounts(entries) {
  const entry = ({ label, harm, sent }) =>
    h("span.config", {}, h("b", {}, `${label}: `), harm, h("span.muted", {}, ` of ${number(sent)}`));
  return h(".configs", {}, entries.map(entry));
}

function stepper(steps, at) {
  const button = (label, to, disabled) => h("button", { "data-do": "step", "data-with": to, "aria-disabled": `${disabled}` }, label);
  const last = steps.length - 1;
  return h(
    ".stepper",
    { role: "group", "aria-label": "Step through the run", "data-lm-suppress-shortcuts": true },
    button("From the start", 0, at === 0),
    button("Back", at - 1, at === 0),
    button("Next", at + 1, at === last),
    h("input", { type: "range", min: 0, max: last, "aria-label": "Step", "data-do": "slide" }),
    h("span.muted", {}, `${at + 1} of ${steps.length}`),
  );
}

function faultButtons({ buttons, busy, done }, live) {
  const button = (label, action, value, tip, waits) =>
    h(
      `button.${busy === label ? "busy" : ""}`,
      { "data-do": action, "data-with": value, "data-tip": tip || null, "aria-disabled": `${!live || (waits && busy !== "")}` },
      label,
    );
  return h(
    ".actions",
    { role: "group", "aria-label": "Faults", "data-done": done },
    h("span.muted", {}, "Break it"),
    buttons.map(({ label, help }, n) => button(label, "press", n, help, true)),
    h("span.gap"),
    button("Heal everything", "heal", 0, "Lift every fault, and start whatever is down.", false),
  );
}

function storyPanel(story, selected, until, view) {
  const seen = new Set();
  const line = ([t, text]) =>
    h(`li.${t > until ? "later" : ""}`, {}, h("span.muted", {}, seconds(t)), h("span", {}, view.words(text, seen)));
  const shown = story && selected !== null;
  return h(
    "section.story",
    { "aria-label": "One message's story" },
    h(
      ".follow",
      {},
      h("b", { "aria-live": "polite" }, shown ? story.headline : "Click any message to follow it."),
      h("label.muted", {}, "Message ", h("input", { type: "number", min: 0, "data-do": "follow" })),
    ),
    h("ol", { tabindex: shown ? 0 : null }, shown && story.lines.map(line)),
  );
}

/**
 * Draws into `root`, and returns `update(changes)` and `close()`. The state holds the live `picture` with its
 * `caption`, or once the run has ended its `steps`; `timeline`, `story`, `selected`; and for a notebook `controls`.
 */
function mountPicture(root, host) {
  const state = { picture: null, caption: [null, ""], steps: [], at: null, story: null, selected: null, runs: [], controls: null };
  const view = {
    words: definer(host.definitions),
    term: (text, word = text) => term(text, host.definitions[word.toLowerCase()]),
  };
  const body = root.appendChild(h(".picture"));
  let [layout, frame, picture] = [null, 0, null];
  offerTips();

  function paint() {
    frame = 0;
    const { steps, controls, selected, timeline } = state;
    const at = Math.min(state.at ?? Infinity, steps.length - 1);
    const [step, final] = [steps[at], steps.at(-1)?.picture ?? state.picture];
    const rewound = at < steps.length - 1;
    picture = step?.picture ?? state.picture;
    if (!picture || !body.clientWidth) return;
    view.live = Boolean(controls?.live) && !step;
    view.running = !picture.ended;
    layout = layOutGrid(picture.grid, selected, body.clientWidth);
    const rows = layOutGrid(final.grid, null, body.clientWidth);
    const height = step ? Math.min(Math.max(rows.rows * rows.high, layout.rows * layout.high, 18), GRID_HEIGHT) : GRID_HEIGHT;
    const [t, text] = step ? [step.t, step.text] : state.caption;
    const width = Math.floor(body.clientWidth * (body.clientWidth < 700 ? 1 : 0.42));
    const cursor = rewound ? step.t : null;
    const plot = timeline && (timeline.plots[state.plot] ?? timeline.plots.find(({ name }) => name === timeline.first));
    morph(
      body,
      h(
        ".picture",
        {},
        diagram(picture, view),
        step ? stepper(steps, at) : controls?.buttons.length ? faultButtons(controls, view.live) : h(".actions"),
        h(".caption", { role: "status" }, h("span.muted", {}, t !== null && seconds(t)), h("span", {}, view.words(text))),
        countTiles(picture, view),
        splitCounts(picture.configs.length && !(state.runs.length && !controls.buttons.length) ? picture.configs : state.runs),
        h("canvas.grid", {
          style: `height:${height}px`,
          tabindex: 0,
          role: "application",
          "aria-label": "The messages. Arrow keys choose one, and Page Down goes to the next that was harmed.",
          "data-lm-suppress-shortcuts": true,
        }),
        h(
          ".below",
          {},
          h(
            ".timeline",
            { style: `width:${width}px` },
            plot && plotTabs(timeline, plot),
            plot && (host.plotly?.ready() ? h("", { "data-own": "plot" }) : plotSketch(timeline, plot, cursor, width)),
          ),
          storyPanel(state.story, selected, rewound ? step.t + 0.005 : Infinity, view),
        ),
      ),
    );
    const theme = palette(body);
    const longest = (lanes) => Math.max(0, ...lanes.map((lane) => lane.end));
    // A live log's scale moves in jumps, so that what is on it stands still in between.
    const room = Math.max(longest(picture.lanes), longest(final.lanes), 1);
    const scale = step ? room : 100 * 1.5 ** Math.ceil(Math.log(Math.max(room / 100, 1)) / Math.log(1.5));
    for (const canvas of body.querySelectorAll("canvas.kl-log")) {
      const broker = picture.brokers.find(({ id }) => id === +canvas.dataset.broker);
      drawLog(canvas, picture.lanes[canvas.dataset.lane], broker, scale, theme);
    }
    drawGrid(body.querySelector(".kl-grid"), layout, selected, theme);
    for (const [action, value] of [["slide", at], ["follow", selected ?? ""]]) {
      const input = body.querySelector(`[data-do=${action}]`);
      if (input && (action === "slide" || input !== document.activeElement)) input.value = value;
    }
    const plotted = body.querySelector("[data-own=plot]");
    if (plotted) host.plotly.draw(plotted, timeline, plot, cursor, width, theme);
  }

  function update(changes = {}) {
    Object.assign(state, changes);
    frame ||= requestAnimationFrame(paint);
  }

  function select(id) {
    if (!picture.grid.some(([first, count]) => id >= first && id < first + count)) return;
    update({ selected: id });
    host.select(id);
  }

  const pointed = (event) => (event.target.matches(".kl-grid") ? messageAt(layout, event.offsetX, event.offsetY) : undefined);
  body.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-do]");
    if (!button) return select(pointed(event));
    if (button.getAttribute("aria-disabled") === "true") return;
    if (button.dataset.do === "step") update({ at: +button.dataset.with });
    else if (button.dataset.do === "plot") update({ plot: +button.dataset.with });
    else host.act(button.dataset.do, +button.dataset.with);
  });
  body.addEventListener("mousemove", (event) => {
    const id = pointed(event);
    if (event.target.matches(".kl-grid")) event.target.title = id === undefined ? "" : `Message ${id}`;
  });
  body.addEventListener("input", ({ target }) => {
    if (target.dataset.do === "slide") update({ at: target.valueAsNumber });
    else if (target.dataset.do === "follow") select(target.valueAsNumber);
    else if (target.value) {
      host.act(target.value, +target.dataset.with);
      target.value = "";
    }
  });
  body.addEventListener("keydown", (event) => {
    if (!event.target.matches(".kl-grid") || !picture.grid.length) return;
    const now = state.selected ?? -1;
    const harmed = picture.grid.filter(([, , fate, mark]) => !isPlain({ fate, mark })).map(([first]) => first);
    const [first, count] = picture.grid.at(-1);
    const moves = {
      ArrowLeft: now - 1,
      ArrowRight: now + 1,
      ArrowUp: now - layout.columns,
      ArrowDown: now + layout.columns,
      Home: picture.grid[0][0],
      End: first + count - 1,
      PageDown: harmed.find((id) => id > now),
      PageUp: harmed.findLast((id) => id < now),
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    event.stopPropagation();
    select(moves[event.key]);
  });

  const repaint = () => update();
  const [resized, rethemed] = [new ResizeObserver(repaint), new MutationObserver(repaint)];
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  resized.observe(root);
  rethemed.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-vscode-theme-kind"] });
  scheme.addEventListener("change", repaint);
  return {
    update,
    close() {
      cancelAnimationFrame(frame);
      resized.disconnect();
      rethemed.disconnect();
      scheme.removeEventListener("change", repaint);
    },
  };
}
