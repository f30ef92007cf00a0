import { ILabShell, ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { ILauncher } from "@jupyterlab/launcher";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IStatusBar } from "@jupyterlab/statusbar";
import * as React from "react";

import type { Course } from "./answers";
import { addClusterCommands } from "./commands/cluster";
import { addLessonCommands } from "./commands/lessons";
import { CATEGORY, Registrar } from "./commands/registrar";
import { addRunCommands } from "./commands/runs";
import { Command, type Panel, PANELS } from "./names";
import { offerOwnTabs } from "./notebooks/own-tab";
import { reviveViews } from "./notebooks/revive";
import { request } from "./request";
import { Sidebar } from "./sidebar";
import { StatusItem } from "./status-item";
import { View } from "./view";
import { openHistoryFiles } from "./viewers/history-file";

function activate(
  app: JupyterFrontEnd,
  labShell: ILabShell | null,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
  launcher: ILauncher | null,
  statusBar: IStatusBar | null,
  notebooks: INotebookTracker | null,
): void {
  const sidebar = new Sidebar(app.commands);
  app.shell.add(sidebar, "left", { rank: 150 });
  restorer?.add(sidebar, sidebar.id);

  const registrar = new Registrar(app, palette, restorer, labShell !== null);
  registrar.add<{ panel: Panel }>(Command.show, {
    label: ({ panel }) => `Show the ${panel ?? "Cluster"} Panel`,
    entries: PANELS.map((panel) => ({ panel })),
    run: ({ panel }) => {
      sidebar.choose(PANELS.includes(panel) ? panel : "Cluster");
      app.shell.activateById(sidebar.id);
    },
  });
  addClusterCommands(registrar);
  addLessonCommands(registrar);
  addRunCommands(registrar);
  openHistoryFiles(app, restorer);
  if (notebooks) {
    reviveViews(notebooks);
  }
  if (labShell) {
    offerOwnTabs(labShell);
  }

  for (const command of [Command.resume, Command.playground]) {
    launcher?.add({ command, category: CATEGORY, categoryRank: 10, args: { isLauncher: true } });
  }
  const item = new View(app.commands, "klab-status", () => <StatusItem />);
  statusBar?.registerStatusItem("kafka-lab:status", { item, align: "left", rank: 10 });

  // Whoever came for the course finds the sidebar open. After that, the layout is theirs.
  void labShell?.restored.then(async ({ fresh }) => {
    if (fresh && (await request<Course>("course").catch(() => undefined))?.here) {
      labShell.activateById(sidebar.id);
    }
  });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "kafka-lab:sidebar",
  description: "kafka-lab's cluster, lessons and runs.",
  autoStart: true,
  optional: [ILabShell, ILayoutRestorer, ICommandPalette, ILauncher, IStatusBar, INotebookTracker],
  activate,
};

export default plugin;
