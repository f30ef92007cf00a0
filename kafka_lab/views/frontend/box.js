// The box of the configuration check. What is pasted goes to the kernel as a message, and never into the model.

/** @import { Model } from "./types" */
import { button, h, setText } from "./dom.js";
import { liveView } from "./live.js";

/** @typedef {{ html: string, problem: string, status: string, fraction: number, busy: boolean }} State */

// Jupyter closes the connection at a message of 10 MB.
const LIMIT = 9 * 2 ** 20;
const TOO_LARGE = 'The box takes at most 9 MB. Give a larger log by its path: kl.check("service.log").';
const MOST_TEXTS = 6;
const FIRST_TITLE = "Paste a configuration file, a client's start-up log, or a topic's description";

/**
 * What was pasted in a cell's box, for the box that follows it when the cell runs again.
 * @type {WeakMap<Element, string[]>}
 */
const drafts = new WeakMap();

export default liveView((/** @type {Model<State>} */ model, root) => {
  /** @type {ReturnType<typeof numberedEditor>[]} */
  const editors = [];
  const texts = h(".texts");
  const cell = () => texts.closest(".jp-Cell") ?? texts;
  const more = button("Add another text", () => addEditor("").focus());
  const files = h("input", { type: "file", multiple: true });
  const clients = ["java", "librdkafka"].map((name) => h("option", {}, name));
  const fields = {
    client: h("select", {}, h("option", { value: "" }, "from the files"), clients),
    profile: h("input", { size: 8, autocomplete: "off" }),
    pick: h("input", { size: 12, autocomplete: "off" }),
    settings: h("input", { size: 28, autocomplete: "off", placeholder: "topic.min.insync.replicas=2" }),
  };
  const options = h(
    "details",
    {},
    h("summary", {}, "Add what the files do not say"),
    h(
      ".row",
      {},
      Object.entries(fields).map(([name, field]) => h("label", {}, `--${name.replace("settings", "set")} `, field)),
    ),
  );
  const check = button("Try it on the cluster", () => void send("check"), { class: "kl-main" });
  const [read, wipe] = [button("Only read it", () => void send("read")), button("Clear", clear)];
  const stop = button("Stop", () => model.send({ action: "stop" }));
  const [progress, status] = [h("progress"), h("span", { role: "status" })];
  const [problem, result] = [h("", { role: "alert" }), h(".result")];
  root.classList.add("kl-paste");
  root.append(
    texts,
    h(".row", {}, more, h("label", {}, "Or choose files ", files), wipe),
    options,
    h(".row", {}, check, read, stop, progress, status),
    problem,
    result,
  );

  addEditor("");
  const attached = new ResizeObserver(() => {
    if (!texts.offsetWidth) return;
    attached.disconnect();
    if (!editors.some((editor) => editor.text())) show(drafts.get(cell()) ?? [""]);
  });
  attached.observe(texts);
  texts.addEventListener("input", keepDrafts);

  function keepDrafts() {
    drafts.set(
      cell(),
      editors.map((editor) => editor.text()),
    );
  }

  /** @param {string} text */
  function addEditor(text) {
    const editor = numberedEditor(editors.length === 0);
    editors.push(editor);
    texts.append(editor.element);
    editor.setText(text);
    editors.forEach((each, at) => each.setTitle(editors.length > 1 ? `Text ${at + 1}` : FIRST_TITLE));
    more.hidden = editors.length >= MOST_TEXTS;
    return editor;
  }

  /** @param {string[]} contents */
  function show(contents) {
    editors.length = 0;
    texts.replaceChildren();
    contents.forEach(addEditor);
    keepDrafts();
  }

  /** @param {string} action */
  async function send(action) {
    const pasted = editors.flatMap((editor, at) => {
      const name = editors.length > 1 ? `text ${at + 1}` : "the pasted text";
      return editor.text().trim() ? [new File([editor.text()], name)] : [];
    });
    const chosen = [...pasted, ...(files.files ?? [])];
    if (chosen.reduce((sum, file) => sum + file.size, 0) > LIMIT) return setText(problem, TOO_LARGE);
    const values = Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.value]));
    const buffers = [];
    for (const file of chosen) {
      const content = await file.arrayBuffer().catch(() => null);
      if (!content) return setText(problem, `${file.name} has changed since you chose it. Choose it again.`);
      buffers.push(content);
    }
    problem.textContent = "";
    model.send({ action, names: chosen.map((file) => file.name), ...values }, buffers);
  }

  function clear() {
    show([""]);
    files.value = problem.textContent = "";
    model.send({ action: "clear" });
  }

  model.watch(["busy", "status", "fraction", "problem"], () => {
    const busy = model.get("busy") && model.connected;
    for (const each of [check, read, wipe]) each.disabled = busy || !model.connected;
    for (const each of [stop, progress, status]) each.hidden = !busy;
    progress.value = model.get("fraction");
    setText(status, model.get("status"));
    setText(problem, model.get("problem"));
    options.open ||= /--(client|profile|pick)/.test(model.get("problem"));
  });
  model.watch(["html"], () => {
    // eslint-disable-next-line no-restricted-syntax -- Python's templates have escaped what users wrote.
    result.innerHTML = model.get("html");
  });
});

/**
 * The check names lines by their numbers.
 * @param {boolean} isFirst
 */
function numberedEditor(isFirst) {
  const numbers = h("span.numbers", { "aria-hidden": "true" });
  const placeholder = isFirst
    ? "acks=1\nkey.serializer=…"
    : "Topic: payments  PartitionCount: 3  ReplicationFactor: 3 …";
  const rows = isFirst ? 9 : 5;
  const area = h("textarea", { rows, spellcheck: "false", autocomplete: "off", wrap: "off", placeholder });
  const title = h("span");

  function renumber() {
    const first = Math.floor(area.scrollTop / parseFloat(getComputedStyle(area).lineHeight)) || 0;
    const count = Math.min(area.value.split("\n").length - first, 200);
    numbers.textContent = Array.from({ length: count }, (_, n) => first + n + 1).join("\n");
    numbers.style.translate = `0 calc(${first}lh - ${area.scrollTop}px)`;
  }

  area.addEventListener("scroll", renumber);
  area.addEventListener("input", renumber);
  return {
    element: h("label.wide", {}, title, h("span.editor", {}, h("span.gutter", {}, numbers), area)),
    text: () => area.value,
    setText: (/** @type {string} */ text) => ((area.value = text), renumber()),
    setTitle: (/** @type {string} */ text) => setText(title, text),
    focus: () => area.focus(),
  };
}
