import * as React from "react";

import { Missing, useAnswer } from "../view";

/** The page that an export saves. A history may be a stranger's, so the frame has no access to Jupyter. */
export function ReplayViewer({ path, name }: { path: string; name: string }) {
  const { value, problem } = useAnswer<{ html: string }>(path);
  const frame = React.useRef<HTMLIFrameElement>(null);
  React.useEffect(() => {
    const theme = () => (document.body.dataset.jpThemeLight === "false" ? "dark" : "light");
    const send = () => frame.current?.contentWindow?.postMessage(theme(), "*");
    const answer = ({ source }: MessageEvent) => source === frame.current?.contentWindow && send();
    const observer = new MutationObserver(send);
    observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
    addEventListener("message", answer);
    return () => {
      observer.disconnect();
      removeEventListener("message", answer);
    };
  }, []);
  if (!value) {
    return <Missing problem={problem} waiting="Reading the history…" />;
  }
  return (
    <div className="jp-IFrame klab-replay">
      <iframe ref={frame} title={`Replay of ${name}`} sandbox="allow-scripts" srcDoc={value.html} />
    </div>
  );
}
