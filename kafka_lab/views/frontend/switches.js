// The switches. Each shows the value that the kernel has, so one that was refused never moves.

/** @import { Switch, Switches } from "./protocol" */
import { button, enable, filler, h } from "./dom.js";
import { oneTabStop } from "./keys.js";
import { defined } from "./words.js";

/** @typedef {(key: string, value: string) => void} Flip */

/** @param {Flip} flip */
export function switchboard(flip) {
  const [shown, more] = [switchGroups(flip), switchGroups(flip)];
  const opener = button("More ▾", toggle, {
    class: "kl-opener",
    "aria-expanded": "false",
    "data-tip": "Every other setting",
  });
  const row = h(".switches", { role: "toolbar", "aria-label": "Settings" }, shown.element, opener);
  const drawer = h(".more", { role: "toolbar", "aria-label": "More settings", hidden: true }, more.element);
  const arrangers = [oneTabStop(row), oneTabStop(drawer)];
  let last = { switches: /** @type {Switches} */ ({ shown: [], more: [] }), enabled: true };

  function toggle() {
    drawer.hidden = !drawer.hidden;
    [opener.textContent, opener.ariaExpanded] = [drawer.hidden ? "More ▾" : "Less ▴", String(!drawer.hidden)];
    update(last.switches, last.enabled);
  }

  /**
   * @param {Switches} switches
   * @param {boolean} enabled
   */
  function update(switches, enabled) {
    last = { switches, enabled };
    opener.hidden = !switches.more.length;
    row.hidden = !switches.shown.length && opener.hidden;
    shown.update(switches.shown, enabled);
    if (!drawer.hidden) more.update(switches.more, enabled);
    arrangers.forEach((arrange) => arrange());
  }

  return { elements: [row, drawer], update };
}

/** @param {Flip} flip */
function switchGroups(flip) {
  const element = h(".contents");
  /** @type {Map<string, ReturnType<typeof control>>} */
  const controls = new Map();
  const fill = filler(element, (/** @type {Switch[]} */ switches) =>
    [...new Set(switches.map(({ section }) => section))].map((section) =>
      h(
        "fieldset.group",
        {},
        h("legend", {}, section),
        switches
          .filter((each) => each.section === section)
          .map((each) => {
            const made = control(each, (value) => flip(each.key, value));
            controls.set(each.key, made);
            return h(".switch", { "data-key": each.key }, defined(each.name, each.help), made.element);
          }),
      ),
    ),
  );
  return {
    element,
    /**
     * @param {Switch[]} switches
     * @param {boolean} enabled
     */
    update(switches, enabled) {
      const focused = [...controls].find(([, made]) => made.element.matches(":focus-within"))?.[0];
      fill(switches.map((each) => ({ ...each, value: "", disabled: false })));
      for (const { key, value, disabled } of switches) controls.get(key)?.show(value, enabled && !disabled);
      if (focused && !element.matches(":focus-within")) controls.get(focused)?.focus();
    },
  };
}

/**
 * @param {Switch} about
 * @param {(value: string) => void} choose
 * @returns {{ element: HTMLElement, show: (value: string, enabled: boolean) => void, focus: () => void }}
 */
function control({ kind, name, help, choices }, choose) {
  const label = { "aria-label": name, "aria-description": help };
  let current = "";
  if (kind === "buttons") {
    const buttons = choices.map(([value, text]) => button(text, () => value !== current && choose(value), { value }));
    return {
      element: h(".values", { role: "group", ...label }, buttons),
      show(value, enabled) {
        current = value;
        for (const each of buttons) {
          each.ariaPressed = String(each.value === value);
          enable(each, enabled);
        }
      },
      focus: () => buttons.find((each) => each.value === current)?.focus(),
    };
  }
  const options = choices.map(([value, text]) => h("option", { value }, text));
  const element = kind === "list" ? h("select", label, options) : h("input", { ...label, placeholder: "default" });
  element.addEventListener("change", () => {
    choose(element.value);
    element.value = current;
  });
  return {
    element,
    show(value, enabled) {
      if (current !== (current = value)) element.value = value;
      element.disabled = !enabled;
    },
    focus: () => element.focus(),
  };
}
