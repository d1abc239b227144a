// A cell's text in colour, and messages about it.
import { CircleAlert } from "lucide-preact";
import type { CellFacts, Problem } from "../api";
import { classes, headline } from "../format";
import { helpAttributes, spanIn, tokenize } from "./tokens";

const LONGEST_SHOWN = 3000;

export function Code({ text, facts, problem }: { text: string; facts?: CellFacts; problem?: Problem }) {
  const span = spanIn(text, problem);
  const shown = text.slice(0, LONGEST_SHOWN);
  let done = 0;
  const pieces = tokenize(shown, facts).flatMap((token) => {
    const gap = shown.slice(done, token.from);
    const isFaulty = span && token.from < span.to && token.to > span.from;
    const word = shown.slice(token.from, token.to);
    done = token.to;
    return [
      gap,
      <span class={classes(`t-${token.kind}`, isFaulty && "t-fault")} {...helpAttributes(shown, token)}>
        {word}
      </span>,
      token.kind === "sign" && (",;".includes(word) || shown.startsWith(").", token.from)) && <wbr />,
    ];
  });
  return (
    <code>
      {pieces}
      {shown.slice(done)}
      {text.length > shown.length && "…"}
    </code>
  );
}

export function ProblemCard({ problem }: { problem: Problem }) {
  return (
    <div class="problem-card" role="alert">
      <CircleAlert />
      <div>
        <strong>{headline(problem)}</strong>
        {problem.code && <Code text={problem.code} problem={problem} />}
        {problem.remedy && <p>{problem.remedy}</p>}
      </div>
    </div>
  );
}
