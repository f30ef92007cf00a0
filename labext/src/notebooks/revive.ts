// Helps the lab's views through a restart and a reload. kafka_lab/views/live.py says how a view keeps its result.

import { type ICellModel, isCodeCellModel } from "@jupyterlab/cells";
import { type INotebookTracker, NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import { KernelMessage } from "@jupyterlab/services";

const KEY = "kafka-lab";
const IMPORT = /^import kafka_lab as kl$/m;
const LESSON = /^lesson *= *Lesson\(["']([\p{L}\p{N}_-]+)["']\) *(#.*)?$/mu;

export function reviveViews(notebooks: INotebookTracker): void {
  notebooks.widgetAdded.connect((_, panel) => {
    panel.node.addEventListener("click", (event) => runAgain(panel, event));
    panel.sessionContext.iopubMessage.connect((_, message) => updateOutput(panel, message));
  });
  NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
    const panel = notebooks.find(({ content }) => content === notebook);
    const code = panel ? setupFor(cell.model, [...(notebook.model?.cells ?? [])]) : "";
    if (code) {
      panel?.sessionContext.session?.kernel?.requestExecute({ code, silent: true, stop_on_error: false });
    }
  });
}

/** Only in an output that Jupyter trusts: any other could put such a button under any words. */
function runAgain({ content, sessionContext }: NotebookPanel, { target, detail }: MouseEvent): void {
  const button = target instanceof Element && target.closest(".jp-mod-trusted .kl-revive > [data-kl-run]");
  const at = button ? content.widgets.findIndex((cell) => cell.node.contains(button)) : -1;
  if (button && at >= 0 && detail < 2) {
    const first = button.getAttribute("data-kl-run") === "above" ? 0 : at;
    content.activeCellIndex = at;
    void NotebookActions.runCells(content, content.widgets.slice(first, at + 1), sessionContext);
  }
}

/** After a reload, Jupyter no longer knows which output an update is for. */
function updateOutput({ model }: NotebookPanel, message: KernelMessage.IMessage): void {
  if (!KernelMessage.isUpdateDisplayDataMsg(message) || !message.content.metadata[KEY]) {
    return;
  }
  const { data, metadata } = message.content;
  for (const { outputs } of [...(model?.cells ?? [])].filter(isCodeCellModel)) {
    for (let n = 0; n < outputs.length; n++) {
      const output = outputs.get(n);
      if (output.metadata[KEY] === metadata[KEY] && JSON.stringify(output.data) !== JSON.stringify(data)) {
        outputs.set(n, { output_type: "display_data", data, metadata });
      }
    }
  }
}

/**
 * So that any cell of a lesson can be the first to run in a new kernel.
 * It does what the notebook's own first lines would, and never replaces a name that exists.
 */
function setupFor(cell: ICellModel, cells: ICellModel[]): string {
  const sourceOf = (each: ICellModel) => (each.type === "code" ? each.sharedModel.getSource() : "");
  const [source, above] = [sourceOf(cell), cells.slice(0, cells.indexOf(cell)).map(sourceOf).join("\n")];
  const lesson = LESSON.exec(above)?.[1];
  const definitions = {
    kl: IMPORT.test(above) && "import kafka_lab as kl",
    Lesson: lesson && "from kafka_lab.course import Lesson",
    lesson: lesson && `lesson = __import__("kafka_lab.course").course.Lesson("${lesson}")`,
  };
  return Object.entries(definitions)
    .filter(([name, line]) => line && new RegExp(`\\b${name}\\b`).test(source))
    .map(([name, line]) => `if "${name}" not in globals(): ${line}`)
    .join("\n");
}
