// Completes functions and their options from the registry, and fields and variables from the last run.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { placeNamed } from "../format";
import type { ScriptTab } from "../state/script-tab";
import { keyAt } from "../state/sheet";
import { formsOf, registry } from "./registry";
import { isCode, tokenize } from "./tokens";

const NAME = /[\p{L}\p{N}_]*$/u;

/** What the last run left in the cell or variable of that name. */
export function outlineOf(tab: ScriptTab, name: string) {
  const status = tab.run.status.value;
  const place = placeNamed(name);
  return (
    (place && status?.cells[keyAt(tab.sheet, place)]) ?? status?.variables.find((one) => one.name === name)
  );
}

function functions(isMethod: boolean, type?: string): Completion[] {
  return [...registry.value.keys()].flatMap((label) => {
    const [best] = formsOf(label, isMethod, type);
    return best
      ? [{ label, type: "function", detail: best.usage, info: best.doc, boost: best.fits ? 10 : 0 }]
      : [];
  });
}

function options(tab: ScriptTab, before: string): CompletionResult | null {
  const [, receiver, name = "", typed = ""] = /(?:(\w*)\.)?(\w+)@(\w*)$/.exec(before) ?? [];
  const forms = formsOf(name, receiver !== undefined, outlineOf(tab, receiver ?? "")?.type);
  const meanings = new Map<string, string>();
  for (const form of forms.filter((one) => one.fits === forms[0]!.fits)) {
    for (const { letter, meaning } of form.options) if (!meanings.has(letter)) meanings.set(letter, meaning);
  }
  const left = [...meanings].filter(([letter]) => !typed.includes(letter));
  if (left.length === 0) return null;
  return {
    from: before.length,
    options: left.map(([label, detail]) => ({ label, detail, type: "option" })),
    filter: false,
  };
}

/** Of the cells and variables that the text names, the nearest first, or else of every cell. */
function fields(tab: ScriptTab, names: string[]): Completion[] {
  const named = names
    .toReversed()
    .flatMap((name) => (outlineOf(tab, name)?.fields ?? []).map((field) => [field, name] as const));
  const all = Object.values(tab.run.status.value?.cells ?? {}).flatMap((cell) =>
    cell.fields.map((field) => [field, ""] as const),
  );
  const homes = new Map<string, string>();
  for (const [field, home] of named.length > 0 ? named : all) if (!homes.has(field)) homes.set(field, home);
  return [...homes].map(([label, home]) => ({
    label,
    type: "field",
    detail: home ? `field of ${home}` : "field",
    apply:
      /^[\p{L}_][\p{L}\p{N}_]*$/u.test(label) && !placeNamed(label)
        ? label
        : `'${label.replace(/['\\]/g, "\\$&")}'`,
    boost: 50,
  }));
}

export function complete(tab: ScriptTab, context: CompletionContext): CompletionResult | null {
  const before = context.state.sliceDoc(0, context.pos);
  const tokens = tokenize(before);
  const last = tokens.at(-1);
  if (!isCode(before) || before.startsWith("$") || !last) return null;
  if (last.to === before.length && last.kind === "option") return options(tab, before);
  if (
    last.to === before.length &&
    (["string", "number", "cell"].includes(last.kind) ||
      (last.kind === "keyword" && last.from === 0) ||
      before[last.from] === "'")
  )
    return null;

  const from = before.length - NAME.exec(before)![0].length;
  const names = tokens
    .filter(({ kind, to }) => to <= from && (kind === "cell" || kind === "name"))
    .map((token) => before.slice(token.from, token.to));
  const validFor = /^[\p{L}_][\p{L}_]*$/u;
  if (before[from - 1] === ".") {
    const receiver = NAME.exec(before.slice(0, from - 1))![0];
    const type = outlineOf(tab, receiver)?.type;
    const own = fields(tab, type ? [receiver] : names).map((field) => ({
      ...field,
      boost: type === "record" ? 50 : 5,
    }));
    return { from, validFor, options: [...own, ...functions(true, type)] };
  }
  if (from === before.length && !context.explicit) return null;
  const known = [...tab.sheet.parameters, ...(tab.run.status.value?.variables ?? [])].map(({ name }) => name);
  const variables = [...new Set(known)].map((label) => ({
    label,
    type: "variable",
    detail: "variable",
    boost: 20,
  }));
  return { from, validFor, options: [...fields(tab, names), ...variables, ...functions(false)] };
}
