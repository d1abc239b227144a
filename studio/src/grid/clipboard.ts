// Ranges as text, in the form that spreadsheets exchange: TABs between cells, and a line for each row.
import { columnName } from "../format";

const hasBreak = (text: string) => /[\t\n\r]/.test(text);

export function toClipboard(block: string[][]) {
  const field = (text: string) => (hasBreak(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return block.map((texts) => texts.map(field).join("\t")).join("\n");
}

/** A script that was copied with its column letters and row numbers loses them. */
function withoutHeadings(block: string[][]) {
  const [letters = [], ...rows] = block;
  const hasLetters =
    letters.length > 1 &&
    letters.every((text, index) => (index === 0 ? /^[# ]?$/.test(text) : text === columnName(index - 1)));
  const hasNumbers = rows.length > 0 && rows.every(([number], index) => number === `${index + 1}`);
  return hasLetters && hasNumbers ? rows.map((texts) => texts.slice(1)) : block;
}

export function fromClipboard(clipboard: string) {
  const text = clipboard.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const quoted = /"((?:[^"]|"")*)"(?=[\t\n]|$)/y;
  const plain = /[^\t\n]*/y;
  const block: string[][] = [[]];
  for (let at = 0; at <= text.length; at++) {
    quoted.lastIndex = plain.lastIndex = at;
    // Quotes are the script's own, unless they are there to hold a TAB or a line end.
    const inside = quoted.exec(text)?.[1] ?? "";
    block.at(-1)!.push(hasBreak(inside) ? inside.replaceAll('""', '"') : plain.exec(text)![0]);
    at = hasBreak(inside) ? quoted.lastIndex : plain.lastIndex;
    if (text[at] === "\n") block.push([]);
  }
  const rows = withoutHeadings(block);
  const width = rows.reduce((most, texts) => Math.max(most, texts.length), 0);
  return rows.map((texts) => [...texts, ...Array<string>(width - texts.length).fill("")]);
}
