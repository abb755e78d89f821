import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inVsCode } from "./user.mjs";

await inVsCode(async (user, { file, startsFile }) => {
  const starts = () => readFileSync(startsFile, "utf8").split("\n").filter(Boolean);
  const nextStart = async (action) => {
    const count = () => starts().filter((each) => each === "chosen server").length;
    const before = count();
    await action();
    for (let tries = 0; count() === before; tries++) {
      if (tries > 600) throw new Error("The workspace's server did not start.");
      await sleep(100);
    }
  };

  await user.open(file);
  await user.goToFinding();
  const untrustedFixes = await user.openQuickFixes();
  await user.keyboard.press("Escape");
  await user.command("cudalint: Verify a rewrite");
  const refusal = user.notification("needs a trusted workspace");
  await refusal.getByRole("button", { name: "Manage Workspace Trust" }).click();
  const untrustedStarts = starts();

  await nextStart(() => user.page.getByRole("button", { name: /^Trust(,|$)/ }).click());
  await user.page.getByRole("button", { name: "Close Modal Editor" }).click();
  await user.open(file);
  await nextStart(() => user.command("cudalint: Restart the server"));

  await user.goToFinding();
  await user.command("cudalint: Verify a rewrite");
  await user.pick("pad the rows");
  const verdict = await user.notification("equivalent").innerText();
  await user.notification("equivalent").getByRole("button", { name: "Apply" }).click();
  await user.saveWhenFixed();
  return { untrustedFixes, untrustedStarts, starts: starts(), verdict };
});
