import { duplicateIcon } from "@jupyterlab/ui-components";
import * as React from "react";

import type { Lesson } from "../answers";
import { feeds } from "../feed";
import { Command, onPath } from "../names";
import { Button, Missing, useCommand, useFeed } from "../view";

export function LessonsPanel() {
  const { value: course, problem } = useFeed(feeds.course, 2000);
  const execute = useCommand();
  if (!course) {
    return <Missing problem={problem} />;
  }
  const lessons = onPath(course);
  const others = course.lessons.filter((lesson) => !lessons.includes(lesson));
  const left = lessons.filter(({ state }) => state !== "done");
  const next = course.lessons.find(({ name }) => name === course.next);
  const begun = course.lessons.some(({ state }) => state !== "new");
  return (
    <>
      {course.notice && <Missing problem={course.notice} />}
      {course.title && <h3>{course.title}</h3>}
      <select
        className="klab-field"
        aria-label="Your path through the course"
        value={course.path}
        onChange={(event) => void execute(Command.path, { path: event.target.value })}
      >
        {course.paths.map(({ name, title }) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      <p className="klab-muted">{course.paths.find(({ name }) => name === course.path)?.advice}</p>
      <label>
        <progress value={course.count.done} max={course.count.total || 1} />
        {course.count.done} of {course.count.total} done
        {left.length > 0 && <span className="klab-muted"> · about {duration(left)} left</span>}
      </label>
      {next && (
        <Button command={Command.resume} className="klab-button klab-main klab-wide">
          {begun ? `Continue: ${next.title}` : "Start the course"}
        </Button>
      )}
      <Lessons label="Lessons on your path" lessons={lessons} next={next} />
      {others.length > 0 && (
        <details>
          <summary className="klab-muted">Not on this path ({others.length})</summary>
          <Lessons label="Other lessons" lessons={others} next={next} />
        </details>
      )}
      <Button command={Command.results} className="klab-button klab-wide" title="Download a file for your instructor">
        Save my results…
      </Button>
    </>
  );
}

function Lessons({ label, lessons, next }: { label: string; lessons: Lesson[]; next?: Lesson }) {
  return (
    <ul aria-label={label}>
      {lessons.map((lesson) => (
        <li key={lesson.name} className="klab-lesson" aria-current={lesson === next ? "step" : undefined}>
          <Button command={Command.lesson} args={{ lesson: lesson.name }} className="klab-item" title={lesson.covers}>
            <span className={`klab-grow klab-lesson-${lesson.state}`}>{lesson.heading}</span>
            <span className="klab-muted">{standing(lesson)}</span>
          </Button>
          <Button
            command={Command.freshCopy}
            args={{ lesson: lesson.name }}
            className="klab-icon"
            label={`Fresh copy of ${lesson.title}`}
            title="Open a fresh copy. Yours stays as it is."
          >
            <duplicateIcon.react tag="span" />
          </Button>
        </li>
      ))}
    </ul>
  );
}

function standing({ state, done, total, minutes }: Lesson): string {
  return { new: `${minutes} min`, started: `${done} of ${total}`, done: "done" }[state];
}

function duration(lessons: Lesson[]): string {
  const minutes = lessons.reduce((sum, lesson) => sum + lesson.minutes, 0);
  return minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
}
