// Splits a cell into words for colouring and completion. What the cell means is left to the engine.
import type { CellFacts, Problem } from "../api";
import { registry } from "./registry";

export interface Token {
  from: number;
  to: number;
  kind:
    | "mark"
    | "keyword"
    | "comment"
    | "constant"
    | "string"
    | "number"
    | "cell"
    | "function"
    | "option"
    | "name"
    | "sign";
}

const HEAD =
  /^(?:@\w+:\s*)?(?:(==?|>>?|\$)|(else\s+if|iff?|elseif|else|for|next|break|func|return|result|end|goto|try|clear|fork|reduce|cursor)(?=$|[\s([{"!#@$-]))/;
const WORD =
  /("(?:[^"\\]|\\.)*"?)|('(?:[^'\\]|\\.)*'?)|(\d\w*(?:\.\d\w*)?)|((?<=[\p{L}\d_])@\w*)|([\p{L}_][\p{L}\p{N}_]*)|\S/gsu;

export const isCode = (text: string) => HEAD.test(text);

function kindOfName(name: string, before: string | undefined, after: string | undefined): Token["kind"] {
  if ((after === "(" || after === "@") && registry.value.has(name)) return "function";
  if (before === ".") return "name";
  return /^[A-Z]{1,2}[1-9]\d*$/.test(name) ? "cell" : /^(null|true|false)$/.test(name) ? "keyword" : "name";
}

export function tokenize(text: string, facts?: CellFacts): Token[] {
  const whole = (kind: Token["kind"]) => [{ from: 0, to: text.length, kind }];
  if (facts?.isCommented || text.startsWith("/")) return whole("comment");
  const head = facts?.continues ? null : HEAD.exec(text);
  if (!head && !facts?.continues) return whole("constant");
  const start = head?.[0].length ?? 0;
  const tokens: Token[] = head ? [{ from: 0, to: start, kind: head[1] ? "mark" : "keyword" }] : [];
  for (const match of text.slice(start).matchAll(WORD)) {
    const [word, string, quoted, number, option, name] = match;
    const [from, to] = [start + match.index, start + match.index + word.length];
    const kind = name
      ? kindOfName(name, text[from - 1], text[to])
      : string
        ? "string"
        : quoted
          ? "name"
          : number
            ? "number"
            : option
              ? "option"
              : "sign";
    tokens.push({ from, to, kind });
  }
  return tokens;
}

/** The attributes that let a hover find help for a word. */
export function helpAttributes(text: string, { from, to, kind }: Token): Record<string, string> {
  if (kind === "cell") return { "data-cell": text.slice(from, to) };
  if (kind !== "function") return {};
  const receiver = /(\w*)\.$/.exec(text.slice(0, from));
  return { "data-function": text.slice(from, to), ...(receiver && { "data-receiver": receiver[1]! }) };
}

/** Where a problem lies in `text`, if it was found in that text. The engine counts bytes. */
export function spanIn(text: string, problem: Problem | undefined) {
  if (!problem?.span || !problem.code?.startsWith(text)) return undefined;
  const bytes = new TextEncoder().encode(text);
  const [from = 0, to = 0] = problem.span.map((at) => new TextDecoder().decode(bytes.subarray(0, at)).length);
  return {
    from: Math.max(Math.min(from, text.length - 1), 0),
    to: Math.min(Math.max(to, from + 1), text.length),
  };
}

/** The innermost call that is open at `position`. */
export function enclosingCall(text: string, position: number) {
  const open: (Token | undefined)[] = [];
  let latest: Token | undefined;
  for (const token of tokenize(text.slice(0, position))) {
    const sign = token.kind === "sign" ? text[token.from] : "";
    if (sign === "(") open.push(latest);
    if (sign === ")") open.pop();
    if (token.kind !== "option") latest = token.kind === "function" ? token : undefined;
  }
  return open.findLast(Boolean);
}
