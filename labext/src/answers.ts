// What the routes in kafka_lab/server answer.

import type { ClusterStatus } from "./protocol";

export interface Status extends ClusterStatus {
  downloaded: number | null;
}

export interface Log {
  path: string;
  cut: boolean;
  text: string;
}

export interface Lesson {
  name: string;
  title: string;
  /** The title, after the number if it has one. */
  heading: string;
  minutes: number;
  covers: string;
  state: "new" | "started" | "done";
  done: number;
  total: number;
}

export interface Course {
  /** Empty for the built-in course. */
  title: string;
  lessons: Lesson[];
  paths: { name: string; title: string; advice: string; lessons: string[] }[];
  path: string;
  /** Of the lessons on that path. */
  count: { done: number; total: number };
  next: string | null;
  notice: string;
  /** Whether Jupyter was started on the lessons' own folder. */
  here: boolean;
}

export interface Summary {
  scenario: string;
  question: string;
  client: string;
  settings: string[];
  changes: number;
  counts: Record<string, number>;
  ended: boolean;
  unsettled: string;
}

/** It has neither a summary nor a problem while it is playing, or its history is being counted. */
export interface Run {
  name: string;
  path: string;
  modified: number;
  playing: boolean;
  summary?: Summary;
  problem?: string;
}

export interface Runs {
  runs: Run[];
  total: number;
}

export type Row = [string, ...(string | number | null)[]];

export interface Comparison {
  runs: (Summary & { label: string; svg: string; each: number; story: string })[];
  settings: Row[];
  counts: Row[];
  measures: Row[];
}
