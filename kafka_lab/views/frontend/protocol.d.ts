// scripts/make_docs.py makes this from kafka_lab/views/playground/protocol.py.

export interface QueuePicture {
  broker: string;
  kind: string;
  ready: number;
  unacknowledged: number;
  held: number;
  gone: number;
}

export interface Timeline {
  plots: Plot[];
  first: string;
  faults: [number, number, string, boolean][];
  free_play: boolean;
}

export interface Tally {
  label: string;
  sent: number;
  lost: number;
  duplicated: number;
  other: string;
  pressed: string;
}

export interface Node {
  id: number;
  state: "up" | "starting" | "down" | "frozen" | "isolated";
  cause: string;
}

export interface Worker {
  slot: string;
  role: string;
  name: string;
  state: "started" | "killed" | "frozen" | "thawed" | "stalled" | "stopping" | "crashed" | "finished";
  fault: string | null;
  at: number | null;
  client: string;
  unanswered: number;
}

export interface Fault {
  action: string;
  link: string;
  role: string;
  text: string;
}

export interface Replica {
  size: number;
  end: number;
  stored: [number, number, string][];
  marks: [number, number, string][];
  markers: [number, number, string][];
  epochs: number[];
  alone: number;
  gone: [number, number, string][];
  why_gone: string;
}

export interface Lane {
  purpose: string;
  topic: string;
  number: number;
  leader: number;
  epoch: number;
  isr: number[];
  hindered: boolean;
  high: number;
  committed: number | null;
  read_to: number;
  lag: number | null;
  readers: string[];
  end: number;
  replicas: Record<string, Replica>;
}

export interface Service {
  http: boolean;
  unanswered: number;
}

export interface Picture {
  t: number;
  ended: boolean;
  counts: Record<string, number>;
  places: ["delivered" | "duplicated" | "lost" | "failed" | "discarded" | "pending", "" | "producer" | "broker" | "consumer", number][];
  total: Tally;
  configs: Tally[];
  grid: [number, number, "delivered" | "duplicated" | "lost" | "failed" | "discarded" | "pending", string, number][];
  service: Service | null;
  brokers: Node[];
  queue: QueuePicture | null;
  controller: Node | null;
  workers: Worker[];
  faults: Fault[];
  lanes: Lane[];
}

export interface Step {
  t: number | null;
  text: string;
  picture: Picture;
}

export interface Story {
  id: number;
  headline: string;
  lines: [number, string][];
}

export interface Runs {
  earlier: Tally[];
  label: string;
}

export interface Button {
  label: string;
  help: string;
}

export interface Controls {
  question: string;
  status: string;
  phase: "idle" | "running" | "live" | "counting" | "saving";
  start: string;
  paused: boolean;
  savable: boolean;
  buttons: Button[];
  busy: string;
  waiting: string;
  done: number;
  notice: string;
  printed: [string, string] | null;
}

export interface Switch {
  key: string;
  section: string;
  name: string;
  help: string;
  value: string;
  kind: "buttons" | "list" | "text";
  choices: [string, string][];
  disabled: boolean;
}

export interface Switches {
  shown: Switch[];
  more: Switch[];
}

export interface PlaygroundState {
  definitions: Record<string, string>;
  live: Step;
  steps: Step[];
  story: Story | null;
  timeline: Timeline | null;
  runs: Runs;
  controls: Controls;
  switches: Switches;
}

export interface SavedRun {
  definitions: Record<string, string>;
  steps: Step[];
  timeline: Timeline;
  selected: number | null;
  stories: Record<number, Story>;
}

export interface Plot {
  name: string;
  unit: string;
  end: number;
  traces: TraceData[];
}

export interface TraceData {
  name: string;
  colour: string;
  style: "solid" | "dash" | "dot" | "area" | "x" | "circle";
  points: [number, number][];
}
