// A playground in a tab of its own. The playground draws itself, and this gives it the place.

import type { ILabShell } from "@jupyterlab/application";
import { MainAreaWidget } from "@jupyterlab/apputils";
import { Widget } from "@lumino/widgets";

import { labIcon } from "../icons";

/** What kafka_lab/views/frontend/playground.js sends. */
interface Request {
  draw: (host: HTMLElement, closed: AbortSignal) => void;
  /** The playground has left its notebook. */
  gone: AbortSignal;
}

/** In a narrower window, the sidebar makes room for the two tabs. */
const ROOM_FOR_ALL = 1800;

export function offerOwnTabs(shell: ILabShell): void {
  document.body.dataset.kafkaLabTabs = "";
  document.addEventListener("kafka-lab:open-tab", (event) => {
    const { draw, gone } = (event as CustomEvent<Request>).detail;
    const [content, closed] = [new Widget(), new AbortController()];
    const tab = new MainAreaWidget({ content });
    tab.toolbar.hide();
    Object.assign(tab.title, { label: "Playground", icon: labIcon });
    tab.disposed.connect(() => closed.abort());
    gone.addEventListener("abort", () => tab.dispose());
    content.addClass("kl-own-tab");
    draw(content.node, closed.signal);
    if (innerWidth < ROOM_FOR_ALL) {
      shell.collapseLeft();
    }
    shell.add(tab, "main", { mode: "split-right" });
  });
}
