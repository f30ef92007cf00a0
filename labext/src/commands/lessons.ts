import { InputDialog, type ISessionContext } from "@jupyterlab/apputils";
import type { IDocumentWidget } from "@jupyterlab/docregistry";

import type { Course } from "../answers";
import { courseIcon, labIcon } from "../icons";
import { Command } from "../names";
import { request, route } from "../request";
import { download, pick, type Registrar } from "./registrar";

const PLAYGROUND = {
  nbformat: 4,
  nbformat_minor: 5,
  metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
  cells: [
    {
      id: "playground",
      cell_type: "code",
      source: "import kafka_lab as kl\n\nkl.playground()",
      metadata: {},
      outputs: [],
      execution_count: null,
    },
  ],
};

export function addLessonCommands(registrar: Registrar): void {
  const { commands, serviceManager, shell } = registrar.app;
  const course = () => request<Course>("course");

  async function open(how: "open" | "fresh", title: string, lesson?: string): Promise<unknown> {
    lesson ??= (await pick(title, (await course()).lessons, ({ heading }) => heading))?.name;
    if (lesson) {
      const { path } = await request<{ path: string }>(route`course/lessons/${lesson}/${how}`, "POST");
      return commands.execute("docmanager:open", { path });
    }
  }

  registrar.add<{ isLauncher?: boolean }>(Command.resume, {
    label: ({ isLauncher }) => (isLauncher ? "Kafka course" : "Start or Continue the Course"),
    caption: "Start the course, or continue where you left off",
    icon: ({ isLauncher }) => (isLauncher ? courseIcon : undefined),
    run: async () => {
      await commands.execute(Command.show, { panel: "Lessons" });
      const { next } = await course();
      return next && open("open", "", next);
    },
  });

  registrar.add<{ lesson?: string }>(Command.lesson, {
    label: "Open a Lesson…",
    run: ({ lesson }) => open("open", "Open a lesson", lesson),
  });

  registrar.add<{ lesson?: string }>(Command.freshCopy, {
    label: "Open a Fresh Copy of a Lesson…",
    run: ({ lesson }) => open("fresh", "Make a fresh copy. Yours stays as it is.", lesson),
  });

  registrar.add<{ path?: string }>(Command.path, {
    label: "Choose a Path Through the Course…",
    run: async ({ path }) => {
      path ??= (await pick("Choose a path", (await course()).paths, ({ title }) => title))?.name;
      if (path) {
        await request(route`course/paths/${path}`, "POST");
      }
    },
  });

  registrar.add<{ name?: string | null }>(Command.results, {
    label: "Save My Results…",
    run: async ({ name }) => {
      const label = "Your name. The file has your votes, tries and hints, and none of your code.";
      name ??= (await InputDialog.getText({ title: "Save my results", label, okLabel: "Save", required: true })).value;
      if (name !== null) {
        const { text } = await request<{ text: string }>(route`course/results?name=${name}`, "POST");
        download(`results-${name.trim().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.json`, text, "application/json");
      }
    },
  });

  registrar.add<{ cwd?: string; isLauncher?: boolean }>(Command.playground, {
    label: ({ isLauncher }) => (isLauncher ? "Kafka playground" : "New Kafka Playground"),
    caption: "A new notebook with live traffic, switches and faults",
    icon: ({ isLauncher }) => (isLauncher ? labIcon : undefined),
    run: async ({ cwd = "" }) => {
      const { path } = await serviceManager.contents.newUntitled({ path: cwd, type: "notebook" });
      await serviceManager.contents.save(path, { type: "notebook", format: "json", content: PLAYGROUND });
      const notebook = (await commands.execute("docmanager:open", { path })) as
        (IDocumentWidget & { sessionContext: ISessionContext }) | undefined; // Jupyter Notebook opens it in a page of its own.
      // Not awaited: the launcher stays in the notebook's way until this command has ended.
      void Promise.all([notebook?.revealed, notebook?.sessionContext.ready]).then(async () => {
        if (notebook && shell.currentWidget === notebook) {
          await commands.execute("notebook:run-all-cells");
        }
      });
      return notebook; // The launcher makes way for a widget that its command returns.
    },
  });
}
