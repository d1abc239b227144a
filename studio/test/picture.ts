// Takes the README's picture: npm run picture.
import { expect } from "@playwright/test";
import { join } from "node:path";
import { LAUNCH } from "./launch";
import { SHOP, test } from "./studio";

const DATA = `=["North","South","East","West"]
=2000.new(~:id,"Customer "/~:name,A1(~%4+1):region)
>T("customers.csv":A2)
=5000000.new(~:id,(~*7)%2000+1:customer,elapse(date(2030,1,1),~\\6850):day,round(40+(~%97)*(1.4+sin(~/390000)/2+~/4000000)+(~*7%2000%4)*9,2):amount)
>file("orders.ctx").create@y(#id,customer,day,amount).append(A4.cursor())
return 0`;

const SCRIPT = `#year=2031
/Revenue by month and region
=T("customers.csv").keys(id)
=file("orders.ctx").open().cursor()
=A3.select(year(day)==year).switch(customer,A2)
=A4.groups(month(day):month,customer.region;round(sum(amount)):revenue,count(1):orders)
=A5.pivot(month;region,revenue)
/Each region's longest run of growth
=create(region,months)
for A5.group(region)
\t=A9.group@i(revenue<=revenue[-1])
\t=B10.max(~.len())
\t>A8.record([A9.region,B11])
return A8.sort(-months)
`;

test.use({ launchOptions: { ...LAUNCH, ignoreDefaultArgs: [] } });

test("the README's picture", async ({ user, page, studio }) => {
  studio.write({ "spl.toml": SHOP["spl.toml"], "nightly.toml": "", "reports/notes.md": "" });
  studio.spl(["-"], DATA);
  await user.begin({ "revenue.spl": SCRIPT });
  await user.click("B12");
  await user.press("Control+b");
  await expect(user.cell("B12")).toHaveClass(/breakpoint/);
  for (const round of [1, 2]) {
    await user.press("F9");
    await expect(user.state).toContainText(`round ${round}`);
  }
  await user.click("A5");
  await expect(user.row(1).first()).toHaveText("1");
  await page.mouse.move(700, 700);
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/workbench.png") });
});
