// The server's calls, and the forms of what they take and give.

export interface Place {
  row: number;
  column: number;
}
export interface Parameter {
  name: string;
  value: string;
}
export interface Script {
  parameters: Parameter[];
  cells: string[][];
}
export interface Problem {
  cause: string;
  remedy: string;
  at?: Place;
  code?: string;
  /** In bytes of `code`. */
  span?: [number, number];
}
export interface CellFacts {
  isCommented: boolean;
  continues: boolean;
  canPause: boolean;
  uses: string[];
}
export interface Check {
  problems: Problem[];
  /** By name, such as B3. */
  cells: Record<string, CellFacts>;
}
export type Axis = "row" | "column";
export interface GridEdit {
  action: "insert" | "delete" | "move";
  axis: Axis;
  at: number;
  to?: number;
}
export interface FunctionHelp {
  name: string;
  receiver: string;
  usage: string;
  doc: string;
  options: { letter: string; meaning: string }[];
  example: string;
  result: string;
}

export interface Outline {
  type: string;
  text: string;
  fields: string[];
}
export interface CellStatus extends Outline {
  runs: number;
  seconds: number;
  /** Higher for a later run. Zero if it has not run. */
  stamp: number;
}
export type Pace = "run" | "over" | "into" | "out";
/** Cells go by their keys here: the ids of their row and column. */
export interface Status {
  state: "fresh" | "running" | "paused" | "done" | "failed" | "stopped";
  serial: number;
  cell: string | null;
  result: string | null;
  seconds: number;
  /** From 0 to 1, or negative if unknown. */
  progress: number;
  rowsRead: number;
  cells: Record<string, CellStatus>;
  variables: (Outline & { name: string })[];
  loops: { cell: string; round: number }[];
  output: { number: number; kind: "print" | "warning"; text: string; cell: string | null }[];
  error: Problem | null;
}

export type Subject = { cell: string } | { variable: string };
export type Step = { row: number; column?: number } | { peek: number };
export interface ValueAddress {
  tab: string;
  subject: Subject;
  steps: Step[];
}
export type ValueCell = [type: string, text: string];
export interface RowsPage {
  type: string;
  size: number;
  columns: { name: string; isKey: boolean }[];
  rows: ValueCell[][];
}
export interface PlainPage {
  type: string;
  text: string;
  fields?: string[];
  /** Why a cursor has no more rows. */
  spent?: string;
  /** Whether a cursor can be peeked at with no effect on it. */
  canCopy?: boolean;
}
export type ValuePage = RowsPage | PlainPage;

export interface FileEntry {
  name: string;
  isFolder: boolean;
  bytes: number;
}
export interface TextPreview {
  kind: "text" | "binary" | "secret" | "sqlite";
  text: string;
  isCut: boolean;
  bytes: number;
}
export interface StoredTable {
  name: string;
  rows: number;
  columns: { name: string; isKey: boolean; bytes: number; codecs: string[] }[];
}
export interface StoredLayout {
  bytes: number;
  tables: StoredTable[];
  damage: string[];
}
export interface Saved {
  isSaved: boolean;
  version: string;
}

export interface EtlTable {
  name: string;
  from: string;
  /** Empty for all. */
  columns: string[];
  where: string;
  format: "ctx" | "btx";
  keys: string[];
  watermark: string;
  overlap: number;
  decimals: "exact" | "double";
}
export interface EtlJob {
  source: string;
  folder: string;
  tables: EtlTable[];
}
export interface SourceTable {
  columns: { name: string; type: string }[];
  key: string[];
}

type Path = { path: string };
type Tab = { tab: string };
export interface Control {
  action?: "resume" | "pause" | "stop";
  pace?: Pace;
  target?: Place;
  breakpoints?: string[];
}
interface Start extends Tab, Path, Omit<Control, "action"> {
  script: Script;
  arguments: Parameter[];
  rowIds: number[];
  columnIds: number[];
  only?: Place;
}
export interface Export extends ValueAddress, Path {
  replaces: boolean;
  /** For CSV: put ' before text that a spreadsheet would take for a formula. */
  marksFormulas: boolean;
}
type Rows = { first: number; count: number; step?: number; columns?: number[]; isGlance?: boolean };

// The calls on values give null while a cell keeps the engine busy.
interface Calls {
  token: [null, string];
  folder: [null, { folder: string }];
  functions: [null, FunctionHelp[]];
  "script/open": [Path, { script: Script; version: string }];
  "script/save": [Path & { script: Script; version: string }, Saved];
  "script/check": [{ script: Script }, Check];
  "script/rearrange": [{ script: Script; edits: GridEdit[] }, Script];
  "run/start": [Start, Status];
  "run/control": [Tab & Control, Status | null];
  "run/close": [Tab, null];
  "value/show": [ValueAddress & Rows, ValuePage | null];
  "value/export": [Export, { isSaved: boolean; bytes: number } | null];
  "file/list": [Path, FileEntry[]];
  "file/version": [Path, string];
  "file/text": [Path, TextPreview];
  "file/layout": [Path, StoredLayout];
  "file/table": [Tab & Path & { attached: string }, Status];
  "etl/sources": [Path, { name: string; kind: string }[]];
  "etl/add-source": [Path & { name: string; url: string; user: string; password_env: string }, null];
  "etl/tables": [Path & { source: string }, string[]];
  "etl/table": [Path & { source: string; table: string }, SourceTable];
  "etl/open": [Path, { job: EtlJob; version: string }];
  "etl/save": [Path & { job: EtlJob; version: string }, Saved];
  "etl/script": [Path & { job: EtlJob }, Script];
  "etl/run": [Tab & Path & { version: string; reloads: boolean }, Status];
}

export class Failure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

export function problemOf(error: unknown): Problem {
  return error instanceof Failure ? error.problem : { cause: String(error), remedy: "" };
}

let token = "";

export async function call<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name][0],
): Promise<Calls[Name][1]> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Failure({
      cause: "spl studio does not answer",
      remedy: "Start it again. This browser keeps your unsaved work.",
    });
  });
  const answer: unknown = await response.json().catch(() => ({ cause: response.statusText, remedy: "" }));
  if (!response.ok) throw new Failure(answer as Problem);
  // The engine is reading another value. The server has waited a moment, and gives the connection back.
  if ((answer as { askAgain?: boolean } | null)?.askAgain) return call(name, request);
  return answer as Calls[Name][1];
}

/** The address has the token, or a ticket that can be changed for it once. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  token = given.get("token") ?? given.get("ticket") ?? "";
  if (!given.has("ticket")) return;
  token = await call("token", null);
  history.replaceState(null, "", `#token=${token}`);
}
