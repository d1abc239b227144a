import type { ComponentChildren } from "preact";
import { classes } from "../format";

export function StepHeading(props: {
  number: number;
  title: string;
  isDone: boolean;
  children?: ComponentChildren;
}) {
  return (
    <header class="step-heading">
      <span class={classes("step-number", props.isDone && "done")}>{props.number}</span>
      <h2>{props.title}</h2>
      {props.children}
    </header>
  );
}
