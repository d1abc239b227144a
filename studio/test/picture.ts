// Takes the README's picture: npm run picture.
import { expect } from "@playwright/test";
import { join } from "node:path";
import { SHOP, test } from "./studio";

const DATA = `=["North","South","East","West"]
=2000.new(~:id,"Customer "/~:name,A1(~%4+1):region)
>T("customers.csv":A2)
=5000000.new(~:id,(~*7)%2000+1:customer,elapse(date(2030,1,1),~\\6850):day,round(40+(~%97)*(1.4+sin(~/390000)/2+~/4000000)+(~*7%2000%4)*9,2):amount)
>file("orders.ctx").create@y(#id,customer,day,amount).append(A4.cursor())
return 0`;

const SCRIPT = `#year=2031
/Revenue by month, and the best month of each region
=T("customers.csv").keys(id)
=file("orders.ctx").open().cursor(day,amount,customer;year(day)==year,customer:A2)
=A3.groups(month(day):month,customer.region;round(sum(amount)):revenue,count(1):orders)
=A4.pivot(month;region,revenue)
=create(region,month,revenue)
for A4.group(region)\t=A7.maxp(revenue)
\t>A6.record([B7.region,B7.month,B7.revenue])
return A6.sort(-revenue)
`;

test("the README's picture", async ({ user, page, studio }) => {
  studio.write({ "spl.toml": SHOP["spl.toml"], "nightly.toml": "", "reports/notes.md": "" });
  studio.spl(["-"], DATA);
  await user.begin({ "revenue.spl": SCRIPT });
  await user.click("B8");
  await user.press("Control+b");
  await expect(user.cell("B8")).toHaveClass(/breakpoint/);
  for (const round of [1, 2]) {
    await user.press("F9");
    await expect(user.state).toContainText(`round ${round}`);
  }
  await user.click("A4");
  await expect(user.row(1).first()).toHaveText("1");
  await page.mouse.move(700, 600);
  await page.screenshot({ path: join(import.meta.dirname, "../../docs/workbench.png") });
});
