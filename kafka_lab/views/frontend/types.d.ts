// Types that JSDoc cannot express well, and the parts of Jupyter's widgets that the views use.

declare global {
  var kafkaLabModules: Map<string, string> | undefined;
}

type Tag<Name> = Name extends keyof HTMLElementTagNameMap
  ? HTMLElementTagNameMap[Name]
  : Name extends keyof SVGElementTagNameMap
    ? SVGElementTagNameMap[Name]
    : HTMLDivElement;

/** The element that `h("button.link")` makes. */
export type ElementOf<Spec> = Spec extends `${infer Name}.${string}` ? Tag<Name> : Tag<Spec>;

/** What can stand inside an element. Nothing is drawn for `false`, `null` and `undefined`. */
export type Child = Node | string | number | false | null | undefined | Child[];

export type Attributes = Record<string, string | number | boolean | null | undefined>;

/** A view's state in the kernel. */
export interface Model<State> {
  get<Name extends keyof State>(name: Name): State[Name];
  /** Calls `listener` now, and whenever one of `names` or the connection changes. */
  watch(names: (keyof State & string)[], listener: () => void): void;
  send(message: { action: string } & Record<string, unknown>, buffers?: ArrayBuffer[]): void;
  /** False while the kernel cannot be reached, and for good once it has ended. */
  connected: boolean;
  /** No page has shown the view before. */
  fresh: boolean;
  /** The same state for another view, which ends with `signal`. */
  until(signal: AbortSignal): Model<State>;
}

/** Draws into `root`, until `signal` says that the view is gone. */
export type Render<State> = (model: Model<State>, root: HTMLElement, signal: AbortSignal) => void;

interface Signal {
  connect(listener: () => void): void;
  disconnect(listener: () => void): void;
}

export interface Kernel {
  status: string;
  connectionStatus: string;
  isDisposed: boolean;
  statusChanged: Signal;
  connectionStatusChanged: Signal;
  disposed: Signal;
}

export interface WidgetModel {
  comm?: unknown;
  comm_live: boolean;
  widget_manager: { get_model(id: string): Promise<WidgetModel>; kernel?: Kernel | null };
  get(name: string): unknown;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBuffer[]): void;
}
