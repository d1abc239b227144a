import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import { effect, signal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import { problemOf, type Problem } from "../api";

export const useRedraw = () => useReducer<number, void>((count) => count + 1, 0)[1];

/** The answer for these inputs. Until it comes, the last one stays, and `isCurrent` is false. */
export function useAnswer<Answer>(ask: () => Promise<Answer> | undefined, inputs: unknown[], delayMs = 0) {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key?: string; answer?: Answer; problem?: Problem }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    const start = () =>
      Promise.resolve(ask()).then(
        (answer) => isWanted && setState({ key, answer }),
        (error) => isWanted && setState({ key, problem: problemOf(error) }),
      );
    const timer = delayMs > 0 ? setTimeout(start, delayMs) : void start();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return { ...state, isCurrent: state.key === key };
}

/** Whether it has not been ready for that long. */
export function useIsLate(isReady: boolean, patienceMs: number) {
  const [isLate, setLate] = useState(false);
  useLayoutEffect(() => {
    if (isReady) return setLate(false);
    const timer = setTimeout(() => setLate(true), patienceMs);
    return () => clearTimeout(timer);
  }, [isReady]);
  return isLate && !isReady;
}

/** The last value that was ready, until this one is or the patience runs out. */
export function useWhenReady<Value>(value: Value, isReady: boolean, patienceMs: number) {
  const shown = useRef(value);
  const isLate = useIsLate(isReady, patienceMs);
  if (isReady || isLate) shown.current = value;
  return shown.current;
}

/** Of the element's inside, without its scroll bars. */
export function useSize(element: RefObject<HTMLElement | null>) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current!;
    const measure = () => setSize({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}

type Options = VirtualizerOptions<HTMLElement, HTMLElement>;

/** Which of many rows or columns are in sight. */
export function useVirtualizer(
  scroller: RefObject<HTMLElement | null>,
  given: Pick<Options, "count" | "estimateSize"> & Partial<Options>,
) {
  const redraw = useRedraw();
  const options: Options = {
    getScrollElement: () => scroller.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => redraw(),
    ...given,
  };
  const [virtualizer] = useState(() => new Virtualizer(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}

/** A choice of the user's that the browser remembers. */
export function preference<Value>(name: string, usual: Value) {
  const key = `esplanade-${name}`;
  const value = signal(JSON.parse(localStorage.getItem(key) ?? JSON.stringify(usual)) as Value);
  effect(() => {
    const text = JSON.stringify(value.value);
    try {
      localStorage.setItem(key, text);
    } catch {
      // With no room, it lasts until the page is closed.
    }
  });
  return value;
}
