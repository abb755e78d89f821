// What a user does in VS Code. Each script prints what it saw, for pytest to judge.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../../editors/vscode/", import.meta.url))(
  "playwright-core",
);

const TIMEOUT_MS = 60_000;
const RETRY_MS = 3_000;
const ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/** Opens the folder that standard input names, runs `script` and prints its result. */
export async function inVsCode(script, viewport = { width: 1280, height: 720 }) {
  const given = JSON.parse(readFileSync(0, "utf8"));
  const browser = await chromium.launch({
    executablePath: given.chromium,
    args: [ONLY_LOOPBACK, "--disable-lcd-text"],
  });
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(TIMEOUT_MS);
  try {
    await page.request.post(`${given.address}login`, { form: { password: given.password } });
    await page.goto(`${given.address}?folder=${encodeURIComponent(given.folder)}`);
    console.log(JSON.stringify(await script(new User(page), given)));
  } catch (error) {
    await page.screenshot({ path: given.failureImage });
    console.error(`The window is pictured in ${given.failureImage}`);
    throw error;
  } finally {
    await browser.close();
  }
}

class User {
  constructor(page) {
    this.page = page;
    this.keyboard = page.keyboard;
    this.squiggle = page.locator(".squiggly-warning").first();
    this.codeLens = page.locator(".codelens-decoration", { hasText: "block 32x32" }).first();
    this.inlayHint = page.locator('.view-line span[class*="dyn-rule"]').first();
  }

  async open(name) {
    await this.page.locator(".explorer-item", { hasText: name }).dblclick();
    await this.page.locator(".view-line", { hasText: "__global__" }).first().waitFor();
  }

  async command(title) {
    await this.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async pick(text) {
    await this.page.locator(".quick-input-list-entry", { hasText: text }).first().click();
  }

  notification(text) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Puts the cursor at the start of the next finding, and returns its message and place. */
  async goToFinding() {
    await this.squiggle.waitFor();
    await this.keyboard.press("F8");
    const message = await this.page.locator(".marker-widget .message").innerText();
    await this.keyboard.press("Shift+Escape");
    return { message, place: await this.page.locator("#status\\.editor\\.selection").innerText() };
  }

  /** Opens the menu and returns its titles. VS Code drops the request if the findings refresh. */
  async openQuickFixes() {
    const rows = this.page.locator(".action-widget .monaco-list-row.action");
    for (let waited = 0; !(await rows.first().isVisible()); waited += RETRY_MS) {
      await this.keyboard.press("Control+.");
      await rows
        .first()
        .waitFor({ timeout: RETRY_MS })
        .catch((error) => {
          if (waited > TIMEOUT_MS) throw error;
        });
    }
    return rows.allInnerTexts();
  }

  async saveWhenFixed() {
    await this.squiggle.waitFor({ state: "detached" });
    await this.command("File: Save All Files");
    await this.page.locator(".tab.dirty").waitFor({ state: "detached" });
  }
}
