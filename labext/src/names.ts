// The commands' ids, and the words that several views share.

import type { Course, Lesson, Run, Status } from "./answers";

export const Command = {
  show: "kafka-lab:show",
  start: "kafka-lab:start-cluster",
  stop: "kafka-lab:stop-cluster",
  heal: "kafka-lab:heal",
  fault: "kafka-lab:fault",
  copyAddress: "kafka-lab:copy-address",
  log: "kafka-lab:open-log",
  resume: "kafka-lab:continue",
  lesson: "kafka-lab:open-lesson",
  freshCopy: "kafka-lab:fresh-copy",
  path: "kafka-lab:choose-path",
  results: "kafka-lab:save-results",
  playground: "kafka-lab:new-playground",
  replay: "kafka-lab:replay",
  compare: "kafka-lab:compare",
  export: "kafka-lab:export",
  copyHistory: "kafka-lab:copy-history-path",
  delete: "kafka-lab:delete-run",
} as const;

export const PANELS = ["Cluster", "Lessons", "Runs"] as const;
export type Panel = (typeof PANELS)[number];

export const CONTROLLER = 100;
export const NODES = [1, 2, 3, CONTROLLER];

export const FAULTS = {
  kill: "SIGKILL: the process ends at once",
  stop: "SIGTERM: a broker first moves its leaderships to other brokers",
  freeze: "SIGSTOP: the process is paused, and its connections stay open",
  isolate: "The process keeps running, but all its network links are cut",
  restart: "Stops the process and starts it again",
  start: "Brings the node back",
};
export type Fault = keyof typeof FAULTS;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const nodeName = (id: number) => (id === CONTROLLER ? "controller" : `broker ${id}`);
/** A run goes by the name of its topic. Its file's name has the time as well. */
export const runName = (file: string) => file.replace(/(_\d{8}-\d{6})?\.jsonl$/, "");
export const holderName = (scenario: string) => (scenario === "free-play" ? "a playground" : `a run of ${scenario}`);
export const figure = (value: number) => value.toLocaleString("en");

/** The cluster's state in a few words, with the look that goes with them. */
export function health({ phase, nodes, faults }: Status): { look: "up" | "starting" | "down" | "off"; text: string } {
  if (phase !== "up") {
    return phase === "down" ? { look: "off", text: "not running" } : { look: "starting", text: "starting" };
  }
  const ailing = nodes.filter((node) => node.state !== "up");
  const troubles = [...ailing.map((node) => `${nodeName(node.id)} ${node.state}`), ...faults.map(({ text }) => text)];
  if (troubles.length === 0) {
    return { look: "up", text: "healthy" };
  }
  const mending = faults.length === 0 && ailing.every((node) => node.state === "starting");
  return {
    look: mending ? "starting" : "down",
    text: troubles.length > 2 ? `${troubles.length} faults` : troubles.join(", "),
  };
}

export function onPath(course: Course): Lesson[] {
  const names = course.paths.find((path) => path.name === course.path)?.lessons ?? [];
  return names.flatMap((name) => course.lessons.filter((lesson) => lesson.name === name));
}

export function runTitle({ name, summary }: Run): string {
  return [runName(name), summary?.settings.join(", ")].filter(Boolean).join(": ");
}
