// Numbers and names as people read them.
import type { Place, Problem } from "./api";

export const whole = (number: number) => number.toLocaleString("en-US");

export const counted = (count: number, noun: string) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds: number) {
  if (seconds < 0.0001) return "<0.1 ms";
  if (seconds < 0.9995) return `${(seconds * 1000).toFixed(seconds < 0.00995 ? 1 : 0)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  return `${Math.floor(Math.round(seconds) / 60)} min ${Math.round(seconds) % 60} s`;
}

export function size(bytes: number) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

export function columnName(column: number): string {
  const letter = String.fromCharCode(65 + (column % 26));
  return column < 26 ? letter : columnName(Math.floor(column / 26) - 1) + letter;
}

export const cellName = ({ row, column }: Place) => `${columnName(column)}${row + 1}`;

export function placeNamed(name: string): Place | undefined {
  const [, letters, digits] = /^([A-Z]+)([1-9]\d*)$/.exec(name) ?? [];
  if (!letters) return undefined;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits) - 1, column: column - 1 };
}

/** The engine's causes start in lower case. One that starts with a name, such as a file's, stays so. */
export const headline = ({ cause }: Problem) =>
  cause.replace(
    /^(a|an|at|cannot|expected|the|there|this|two)\b(?= )/,
    (word) => word[0]!.toUpperCase() + word.slice(1),
  );

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const extensionOf = (path: string) => /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
export const withoutExtension = (path: string) => path.replace(/\.[^./]+$/, "");

export const classes = (...names: (string | false | null | undefined)[]) => names.filter(Boolean).join(" ");
export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(value, high));
export const range = (first: number, end: number) =>
  Array.from({ length: Math.max(end - first, 0) }, (_, index) => first + index);
