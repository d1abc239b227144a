// The engine's functions, as it declares them.
import { signal } from "@preact/signals";
import { call, type FunctionHelp } from "../api";

export const registry = signal(new Map<string, FunctionHelp[]>());

export async function loadRegistry() {
  const functions = new Map<string, FunctionHelp[]>();
  for (const help of await call("functions", null)) {
    if (help.name) functions.set(help.name, [...(functions.get(help.name) ?? []), help]);
  }
  registry.value = functions;
}

const RECEIVERS: Record<string, string> = { table: "A", sequence: "A", cursor: "cs", record: "r", text: "s" };

/** The forms that can stand after a dot, or those that can without one. Those for a value of `type` come first. */
export function formsOf(name: string, isMethod: boolean, type = "") {
  const takes = ({ receiver }: FunctionHelp, wanted?: string) => receiver.split(" ").includes(wanted ?? "?");
  return (registry.value.get(name) ?? [])
    .filter((help) =>
      isMethod
        ? !["", "aggregate"].includes(help.receiver)
        : help.receiver === "" || takes(help, "aggregate"),
    )
    .map((help) => ({ ...help, fits: takes(help, RECEIVERS[type]) }))
    .sort((a, b) => Number(b.fits) - Number(a.fits) || Number(takes(b, "A")) - Number(takes(a, "A")));
}
