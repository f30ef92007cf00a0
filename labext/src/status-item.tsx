import * as React from "react";

import { feeds } from "./feed";
import { Command, health } from "./names";
import { Button, useFeed } from "./view";

export function StatusItem() {
  const { value: status, problem } = useFeed(feeds.status, 3000);
  const { value: course } = useFeed(feeds.course, 15_000);
  const { look, text } = status ? health(status) : { look: "off", text: problem ? "unknown" : "…" };
  const begun = course?.lessons.some(({ state }) => state !== "new");
  return (
    <>
      <Button
        command={Command.show}
        args={{ panel: "Cluster" }}
        className={`klab-state-${look}`}
        title={problem ?? "Show the cluster"}
      >
        Kafka: {text}
      </Button>
      {course && begun && (
        <Button command={Command.show} args={{ panel: "Lessons" }} className="" title="Show the lessons">
          Lessons: {course.count.done} of {course.count.total}
        </Button>
      )}
    </>
  );
}
