import { readdirSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { fixtrial } from "../support/cli.ts";
import { layoutFaults, WIDTHS } from "../support/layout.ts";
import { chooseFilter, follow, startDashboard, visitor } from "./visitor.ts";

const visit = await visitor();
const { url, stop } = await startDashboard(["--example"]);
afterAll(stop);

const listed = async (page) => Number(/of (\d+)/.exec(await page.locator(".pages").first().innerText())[1]);

test("the example's records are as verify wrote them", async () => {
  const files = readdirSync("examples/canary/records");
  expect(files.length).toBeGreaterThan(3);
  for (const file of files) {
    const { json } = await fixtrial(["report", `examples/canary/records/${file}`, "--format", "json"]);
    expect(json().observations.depth).toBe("verify");
  }
});

test.each([...WIDTHS, 800])("at %i px, no page cuts off, splits or overprints its text", async (width) => {
  const page = await visit(url, width);
  expect(await layoutFaults(page)).toEqual([]);
  for (const link of [".top a >> nth=1", "tbody a >> nth=0", "text=Open the record"]) {
    await follow(page.locator(link));
    expect(await layoutFaults(page), link).toEqual([]);
  }
});

test.each(WIDTHS)("at %i px, every count that is a link opens a list of that many", async (width) => {
  const page = await visit(url, width);
  const links = await page.locator('main a[href^="./attempts"]').evaluateAll((all) =>
    all.map((link) => ({
      href: link.href,
      count: Number.parseInt((link.closest("tr")?.querySelector(".count") ?? link).textContent),
    })),
  );
  expect(links.length).toBeGreaterThan(15);
  for (const { href, count } of links) {
    await page.goto(href);
    expect(await listed(page), href).toBe(count);
  }
});

describe.each(WIDTHS)("at %i px", (width) => {
  test("the example is marked as synthetic, and each decision says whether to widen and what to do", async () => {
    const page = await visit(url, width);
    expect(await page.getByText("Synthetic example").isVisible()).toBe(true);
    const said = (decision) =>
      page
        .locator(".decision", { has: page.locator(`.badge.${decision}`) })
        .first()
        .innerText();
    expect(await said("promote")).toMatch(/Autofix may be widened for this class\.\s+Next: Hand the fixer more/);
    expect(await said("hold")).toMatch(/Do not widen autofix for this class yet\.\s+Next: \w/);
    expect(await said("stop")).toMatch(/Do not widen autofix.*\s+Next: Read the failed/);

    const funnel = page.getByRole("region", { name: "Funnel" });
    const widths = await funnel
      .locator(".bar")
      .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    const counts = (await funnel.locator(".count").allTextContents()).map((text) => Number.parseInt(text));
    expect(widths.map((each) => each / widths[0])).toEqual(counts.map((count) => expect.closeTo(count / counts[0], 2)));
  });

  test("the overview leads to what broke a fix, and to the command that replays it", async () => {
    const page = await visit(url, width);
    await follow(
      page.getByRole("region", { name: "See what broke a fix" }).getByRole("link", { name: /overcorrection/ }),
    );
    expect(await page.locator(".comparisons .failing").first().innerText()).toContain("pumps/priming.txt");
    expect(await page.locator(".diff .at-fault").innerText()).toContain("path.basename");
    const replay = page.getByRole("region", { name: "Replay" });
    expect(await replay.innerText()).toMatch(/example\/shelf[^]*fixtrial replay \w+\.json/);
    const [download] = await Promise.all([page.waitForEvent("download"), replay.getByRole("link").click()]);
    expect((await fixtrial(["report", await download.path()])).stdout).toContain("rejected · overcorrection");
  });

  test("an accepted attempt of a mixed batch opens a record headed accepted", async () => {
    const page = await visit(new URL("attempts?repository=example/shelf&verdict=accepted", url), width);
    await follow(page.locator("tbody a").first());
    await follow(page.getByRole("link", { name: "Open the record" }));
    expect(await page.locator("h1").innerText()).toBe("✓ accepted");
    expect(await page.locator(".at-fault").count()).toBe(0);
    await follow(page.getByRole("link", { name: "Open the whole batch" }));
    expect(await page.locator("h1").innerText()).toBe("✗ rejected · 2 alerts: 1 rejected, 1 accepted");
  });

  test("filters, by verdict too, last through a change of tab or scope and a visit to an attempt", async () => {
    const page = await visit(url, width);
    await chooseFilter(page, "alert class", "xss");
    await chooseFilter(page, "verdict", "needs review");
    const chips = () => page.getByTitle("Remove this filter").allInnerTexts();
    const chosen = ["alert class: xss ×", "verdict: needs review ×"];
    for (const name of ["Attempts", "Whole ledger", "Overview", "Cohort", "Attempts"]) {
      await follow(page.locator("nav").getByRole("link", { name }));
      expect(await chips(), name).toEqual(chosen);
    }
    expect(await page.locator("tbody tr").allInnerTexts()).toEqual(
      Array(await listed(page)).fill(expect.stringMatching(/needs review.*xss/s)),
    );
    await follow(page.locator("tbody a").first());
    await follow(page.getByRole("link", { name: "Attempts" }));
    expect(await chips()).toEqual(chosen);
  });

  test("a menu opens on the screen, and Escape closes it", async () => {
    const page = await visit(url, width);
    await page.getByRole("button", { name: "repository" }).click();
    const { x, width: wide } = await page.locator(":popover-open").boundingBox();
    expect([x >= 0, x + wide <= width]).toEqual([true, true]);
    await page.keyboard.press("Escape");
    expect(await page.locator(":popover-open").count()).toBe(0);
  });
});
