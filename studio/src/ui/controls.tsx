// The small parts that every view is made of.
import type { Signal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { clamp, classes } from "../format";

interface ButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  onClick: () => unknown;
  disabled?: boolean;
  /** With a kind, the label is shown too. */
  kind?: "primary" | "plain" | "quiet" | "danger";
}

export function IconButton({ icon: Icon, label, keys, onClick, disabled, kind }: ButtonProps) {
  return (
    <button
      type="button"
      class={kind ? `button ${kind}` : "icon-button"}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      disabled={disabled}
      onMouseDown={(event) => event.preventDefault()} // The grid keeps the keyboard.
      onClick={(event) => {
        event.stopPropagation();
        onClick();
      }}
    >
      <Icon />
      {kind && <span>{label}</span>}
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly (readonly [Value, ComponentChildren])[];
  onChange: (value: Value) => void;
  look?: "segments" | "underlined";
}

export function Choice<Value>({ label, value, options, onChange, look = "segments" }: ChoiceProps<Value>) {
  return (
    <div class={look} role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          type="button"
          aria-pressed={option === value}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <props.icon />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

/** Negative for work whose end is unknown. */
export function Progress({ share }: { share: number }) {
  return (
    <div
      class={classes("progress", share < 0 && "endless")}
      role="progressbar"
      aria-valuenow={share < 0 ? undefined : Math.round(share * 100)}
    >
      <div style={{ width: `${share < 0 ? 30 : Math.min(share, 1) * 100}%` }} />
    </div>
  );
}

/** Reports how far the pointer has moved since it went down. */
export function drag(start: PointerEvent, onMove: (x: number, y: number) => void) {
  const handle = start.currentTarget as HTMLElement;
  start.preventDefault();
  start.stopPropagation();
  handle.setPointerCapture(start.pointerId);
  handle.onpointermove = (event) => onMove(event.clientX - start.clientX, event.clientY - start.clientY);
  handle.onlostpointercapture = () => (handle.onpointermove = null);
}

/** Stands before the pane whose `size` it sets. */
export function Splitter({ size, along }: { size: Signal<number>; along: "x" | "y" }) {
  const onPointerDown = (event: PointerEvent) => {
    const pane = (event.currentTarget as HTMLElement).nextElementSibling!;
    const [before, most] =
      along === "x" ? [pane.clientWidth, innerWidth - 480] : [pane.clientHeight, innerHeight - 240];
    drag(
      event,
      (x, y) => (size.value = clamp(before - (along === "x" ? x : y), along === "x" ? 280 : 80, most)),
    );
  };
  return <div class={`splitter ${along}`} onPointerDown={onPointerDown} />;
}

export function Keys({ keys }: { keys: string }) {
  return (
    <kbd>
      {keys.replace(/Arrow(\w+)/, (_, way: string) => ({ Up: "↑", Down: "↓", Left: "←", Right: "→" })[way]!)}
    </kbd>
  );
}
