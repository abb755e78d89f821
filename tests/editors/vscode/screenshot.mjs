import { inVsCode } from "./user.mjs";

const MARGIN = 3;
const SCROLLBAR = 15;

await inVsCode(
  async (user, { file, image }) => {
    const { page } = user;
    await user.open(file);
    await user.command("View: Toggle Primary Side Bar Visibility");
    await user.squiggle.waitFor();
    await user.codeLens.waitFor();
    await user.inlayHint.waitFor();

    const read = page.locator(".view-line", { hasText: "32-way" }).getByText("tile").first();
    const hover = page.locator(".monaco-hover", { hasText: "Quick Fix..." });
    await read.hover();
    await hover.getByText("Quick Fix...").waitFor();
    await hover.locator(".monaco-tokenized-source").first().waitFor();

    const editor = await page.locator(".part.editor").boundingBox();
    const top = await page.locator(".codelens-decoration").nth(1).boundingBox();
    const bottom = await hover.boundingBox();
    const y = top.y - MARGIN;
    const height = bottom.y + bottom.height + MARGIN - y;
    await page.screenshot({
      path: image,
      clip: { x: editor.x, width: editor.width - SCROLLBAR, y, height },
    });
    return image;
  },
  // A hover may take a quarter of the height.
  { width: 1200, height: 1600 },
);
