import * as React from "react";

import type { Runs } from "../answers";
import { Command, runName, runTitle } from "../names";
import { request, route } from "../request";
import { ComparisonViewer } from "../viewers/comparison";
import { ReplayViewer } from "../viewers/replay";
import { copy } from "./cluster";
import { confirm, download, pick, type Registrar } from "./registrar";

async function pickRun(title: string, except?: string) {
  const runs = (await request<Runs>("runs?limit=50")).runs.filter(({ name, playing }) => name !== except && !playing);
  if (runs.length === 0) {
    throw new Error(`There is no ${except ? "other " : ""}run yet. Run a lesson or a playground first.`);
  }
  return pick(title, runs, runTitle);
}

export function addRunCommands(registrar: Registrar): void {
  function addForOneRun(id: string, label: string, act: (run: string) => unknown): void {
    registrar.add<{ run?: string }>(id, {
      label: `${label}…`,
      run: async ({ run }) => {
        run ??= (await pickRun(label))?.name;
        if (run) {
          await act(run);
        }
      },
    });
  }

  const openReplay = registrar.tabs(Command.replay);
  addForOneRun(Command.replay, "Replay a Run", (run) =>
    openReplay({ run }, runName(run), <ReplayViewer path={route`runs/${run}/replay`} name={runName(run)} />),
  );

  addForOneRun(Command.export, "Export a Run as HTML", async (run) => {
    const { html } = await request<{ html: string }>(route`runs/${run}/replay`);
    download(`${runName(run)}.html`, html, "text/html");
  });

  addForOneRun(Command.delete, "Delete a Run", async (run) => {
    if (await confirm("Delete this run?", `The history of ${runName(run)} will be deleted permanently.`, "Delete")) {
      await request(route`runs/${run}`, "DELETE");
    }
  });

  registrar.add<{ path?: string }>(Command.copyHistory, {
    label: "Copy the Path of a Run's History…",
    run: async ({ path }) => {
      path ??= (await pickRun("Copy the Path of a History"))?.path;
      if (path) {
        copy(path, "the history's path");
      }
    },
  });

  const openComparison = registrar.tabs(Command.compare);
  registrar.add<{ first?: string; second?: string }>(Command.compare, {
    label: "Compare Two Runs…",
    run: async ({ first, second }) => {
      first ??= (await pickRun("Compare this run…"))?.name;
      second ??= first && (await pickRun("…with this one", first))?.name;
      if (first && second) {
        openComparison({ first, second }, "Two runs compared", <ComparisonViewer first={first} second={second} />);
      }
    },
  });
}
