// Joins a view to its state in the kernel, and to the last result that the notebook keeps: see views/live.py.

/** @import { Model, Render, WidgetModel } from "./types" */
import { h } from "./dom.js";
import { keepKeys } from "./keys.js";

const ENDED = ["restarting", "autorestarting", "starting", "terminating", "dead"];

/**
 * The default export of a view's module, as anywidget wants it.
 * @template State
 * @param {Render<State>} render
 */
export function liveView(render) {
  return {
    /** @param {{ model: WidgetModel, el: HTMLElement, signal: AbortSignal }} view */
    async render({ model: shell, el, signal }) {
      const id = String(shell.get("state_id"));
      const state = await shell.widget_manager.get_model(id);
      if (signal.aborted) return;
      const connection = watchKernel(state, signal);
      /** @type {Model<State>} */
      const model = modelOf(state, connection, !state.get("seen"), signal);
      const [style, root] = [h("style"), h("")];
      el.classList.add("kl-live");
      el.append(style, root);
      keepKeys(root);
      model.watch([], () => {
        style.textContent = model.connected ? hidingAll(id) : showingTheLine(id);
        model.send({ action: "shown" });
      });
      render(model, root, signal);
    },
  };
}

/** @param {string} id */
function hidingAll(id) {
  return `.kl-last-${id}, .jp-OutputArea-child:has(.kl-last-${id}) { display: none !important; }`;
}

/**
 * The view stays as it was, under the line that says how to bring it back.
 * @param {string} id
 */
function showingTheLine(id) {
  return `.kl-last-${id} > .kl-saved { display: none; } .kl-last-${id} > .kl-revive { animation: none !important; }`;
}

/**
 * A lost connection can come back. A kernel that has restarted has forgotten the view.
 * @param {WidgetModel} state
 * @param {AbortSignal} signal
 */
function watchKernel(state, signal) {
  const { kernel } = state.widget_manager;
  const connection = { up: Boolean(state.comm) && state.comm_live, changes: new EventTarget() };
  let ended = false;

  function check() {
    ended ||= Boolean(kernel && (kernel.isDisposed || ENDED.includes(kernel.status)));
    const up = !ended && state.comm_live && (kernel?.connectionStatus ?? "connected") === "connected";
    if (connection.up !== (connection.up = up)) connection.changes.dispatchEvent(new Event("change"));
  }

  const signals = kernel ? [kernel.statusChanged, kernel.connectionStatusChanged, kernel.disposed] : [];
  signals.forEach((each) => each.connect(check));
  state.on("comm_live_update", check);
  signal.addEventListener("abort", () => {
    signals.forEach((each) => each.disconnect(check));
    state.off("comm_live_update", check);
  });
  return connection;
}

/**
 * @template State
 * @param {WidgetModel} state
 * @param {ReturnType<typeof watchKernel>} connection
 * @param {boolean} fresh
 * @param {AbortSignal} signal
 * @returns {Model<State>}
 */
function modelOf(state, connection, fresh, signal) {
  return {
    get: (name) => /** @type {never} */ (state.get(String(name))),
    watch(names, listener) {
      const events = names.map((name) => `change:${name}`).join(" ");
      if (events) state.on(events, listener);
      if (events) signal.addEventListener("abort", () => state.off(events, listener));
      connection.changes.addEventListener("change", listener, { signal });
      listener();
    },
    send(message, buffers) {
      if (connection.up) state.send(message, undefined, buffers);
    },
    get connected() {
      return connection.up;
    },
    fresh,
    until: (sooner) => modelOf(state, connection, false, AbortSignal.any([signal, sooner])),
  };
}
