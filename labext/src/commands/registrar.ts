import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import {
  Dialog,
  type ICommandPalette,
  InputDialog,
  MainAreaWidget,
  showDialog,
  showErrorMessage,
  WidgetTracker,
} from "@jupyterlab/apputils";
import type { CommandRegistry } from "@lumino/commands";
import type { ReadonlyPartialJSONObject } from "@lumino/coreutils";
import type * as React from "react";

import { feeds } from "../feed";
import { labIcon } from "../icons";
import { View } from "../view";

export const CATEGORY = "Kafka Lab";

interface Action<A> {
  label: string | ((args: A) => string);
  caption?: string;
  icon?: CommandRegistry.ICommandOptions["icon"];
  /** The arguments of its entries in the palette. By default there is one, with none. */
  entries?: A[];
  run: (args: A) => unknown;
}

/** Adds commands. Each is in the palette, says why it failed, and leaves the panels up to date. */
export class Registrar {
  constructor(
    readonly app: JupyterFrontEnd,
    private readonly palette: ICommandPalette | null,
    private readonly restorer: ILayoutRestorer | null,
    /** False in Jupyter Notebook, where a page has room for one document. */
    private readonly hasTabs: boolean,
  ) {}

  add<A extends ReadonlyPartialJSONObject>(id: string, { label, entries, run, ...rest }: Action<A>): void {
    const labelOf = (args: ReadonlyPartialJSONObject) => (typeof label === "string" ? label : label(args as A));
    this.app.commands.addCommand(id, {
      ...rest,
      label: labelOf,
      execute: async (args) => {
        try {
          return await run(args as A);
        } catch (error) {
          void showErrorMessage(labelOf(args).replace("…", ""), error as Error);
        } finally {
          Object.values(feeds).forEach((feed) => feed.refresh());
        }
      },
    });
    for (const args of entries ?? [{}]) {
      this.palette?.addItem({ command: id, args, category: CATEGORY });
    }
  }

  /** Gives a command tabs of its own: one for each set of arguments, and open again after a reload. */
  tabs<A extends ReadonlyPartialJSONObject>(command: string) {
    const tracker = new WidgetTracker<MainAreaWidget<View>>({ namespace: command.replace(":", "-") });
    const keys = new WeakMap<MainAreaWidget, string>();
    const name = (tab: MainAreaWidget) => keys.get(tab) ?? "";
    void this.restorer?.restore(tracker, { command, name, args: (tab) => JSON.parse(name(tab)) as A });

    return (args: A, title: string, content: React.ReactNode): void => {
      const view = () => new View(this.app.commands, "klab-viewer", () => content);
      if (!this.hasTabs) {
        void showDialog({ title, body: view(), buttons: [Dialog.okButton({ label: "Close" })] });
        return;
      }
      let tab = tracker.find((open) => name(open) === JSON.stringify(args));
      if (!tab) {
        tab = new MainAreaWidget({ content: view() });
        tab.toolbar.hide();
        Object.assign(tab.title, { label: title, caption: title, icon: labIcon });
        keys.set(tab, JSON.stringify(args));
        this.app.shell.add(tab, "main");
        void tracker.add(tab);
      }
      this.app.shell.activateById(tab.id);
    };
  }
}

/** Lets the user pick what a command from the palette is to act on. */
export async function pick<T>(title: string, things: T[], describe: (thing: T) => string): Promise<T | undefined> {
  const items = things.map(describe);
  const { value } = await InputDialog.getItem({ title, items });
  return value === null ? undefined : things[items.indexOf(value)];
}

export async function confirm(title: string, body: string, label: string): Promise<boolean> {
  const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label })];
  return (await showDialog({ title, body, buttons, defaultButton: 0 })).button.accept;
}

export function download(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
