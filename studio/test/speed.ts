// Measures the workbench for bench/workloads/studio.py. It writes lists of seconds to the file $FIGURES.
import { expect, type Page } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { range } from "../src/format";
import { test } from "./studio";

const STARTS = 7;
const PRESSES = 21;
const TABLE =
  '=10000000.new(~:id,"name "/(~%1000):name,elapse(date(2031,1,1),~%365):day,~*0.25:amount,~%7:a,~%11:b)\n';
const QUERY = "for\t=to(20000000).cursor().groups(~%1000000;count(1)).len()\n";

/** From the key's own event to the end of the first frame in which `selector` has that text. */
async function keyToPaint(page: Page, key: string, selector: string, text: string) {
  const timing = await page.evaluateHandle(
    ([selector, text]) => ({
      seconds: new Promise<number>((resolve) => {
        let pressed = 0;
        addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
        const observer = new MutationObserver(() => {
          if (document.querySelector(selector!)?.textContent !== text) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - pressed) / 1000)));
        });
        observer.observe(document.body, {
          subtree: true,
          childList: true,
          characterData: true,
          attributes: true,
        });
      }),
    }),
    [selector, text],
  );
  await page.keyboard.press(key);
  return timing.evaluate(({ seconds }) => seconds);
}

test("speed", async ({ user, page, studio, browser }) => {
  const figures = { start: [] as number[], cell: [] as number[], page: [] as number[], busy: [] as number[] };
  studio.write({ "small.spl": "=1\n", "large.spl": TABLE, "busy.spl": QUERY });

  for (let start = 0; start < STARTS; start++) {
    const fresh = await browser.newPage();
    const began = performance.now();
    await fresh.goto(await studio.start(), { waitUntil: "commit" });
    await fresh.waitForFunction(() => document.querySelector(".entry[title^=small]"));
    figures.start.push((performance.now() - began) / 1000);
    await fresh.close();
    await studio.stop();
  }

  await user.begin({ "small.spl": "=1\n" });
  for (const number of range(1, PRESSES + 1)) {
    await user.type(`=to(${number}).sum()`);
    figures.cell.push(await keyToPaint(page, "Control+Enter", ".scalar", `${(number * (number + 1)) / 2}`));
  }

  await user.open("large.spl");
  await user.press("F9");
  for (const row of range(1, PRESSES + 1).map((jump) => ((jump * 3_819_661) % 9_999_000) + 1)) {
    await page.getByLabel("Go to row").fill(`${row}`);
    figures.page.push(
      await keyToPaint(page, "Enter", `[aria-rowindex="${row + 15}"] [role=cell]`, `${row + 15}`),
    );
  }

  await user.open("busy.spl");
  await user.press("F9");
  await expect(user.state).toContainText("Running");
  for (const row of range(2, PRESSES + 2))
    figures.busy.push(await keyToPaint(page, "ArrowDown", "[role=rowheader].marked", `${row}`));
  await expect(user.state).toContainText("Running");

  writeFileSync(process.env.FIGURES!, JSON.stringify(figures));
});
