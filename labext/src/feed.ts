import { Poll } from "@lumino/polling";

import type { Course, Runs, Status } from "./answers";
import type { Survey } from "./protocol";
import { request } from "./request";

const LONGEST_BACKOFF = 30_000;

export interface Reading<T> {
  /** The latest answer. A failure takes it away, so that nothing stale passes for the present. */
  value?: T;
  problem?: string;
}

/** One route, polled as often as its most eager watcher wants, and not at all while it has none. */
export class Feed<T> {
  reading: Reading<T> = {};
  private readonly watchers = new Map<() => void, number>();
  private poll?: Poll<T, Error>;

  constructor(private path: string) {}

  watch(changed: () => void, interval: number): () => void {
    this.watchers.set(changed, interval);
    this.refresh();
    return () => {
      this.watchers.delete(changed);
      this.refresh();
    };
  }

  /** Asks again at once. The answer to an earlier question that is still on its way is dropped. */
  refresh(path = this.path): void {
    this.path = path;
    this.poll?.dispose();
    if (this.watchers.size === 0) {
      return;
    }
    this.poll = new Poll<T, Error>({
      name: `kafka-lab ${path}`,
      factory: () => request<T>(path),
      frequency: { interval: Math.min(...this.watchers.values()), backoff: true, max: LONGEST_BACKOFF },
      standby: "when-hidden",
    });
    this.poll.ticked.connect((_, { phase, payload }) => {
      if (phase === "resolved" || phase === "reconnected") {
        this.publish({ value: payload as T });
      } else if (phase === "rejected") {
        this.publish({ problem: (payload as Error).message });
      }
    });
  }

  private publish(reading: Reading<T>): void {
    if (JSON.stringify(reading) !== JSON.stringify(this.reading)) {
      this.reading = reading;
      this.watchers.forEach((_, changed) => changed());
    }
  }
}

export const feeds = {
  status: new Feed<Status>("cluster"),
  survey: new Feed<Survey | null>("cluster/survey"),
  course: new Feed<Course>("course"),
  runs: new Feed<Runs>("runs"),
};
