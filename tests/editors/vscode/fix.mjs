import { writeFileSync } from "node:fs";
import { inVsCode } from "./user.mjs";

await inVsCode(async (user, { file, settingsFile }) => {
  await user.open(file);
  const complaint = await user.notification("Open Settings").innerText();
  writeFileSync(settingsFile, "{}");

  const finding = await user.goToFinding();
  const [fix] = await user.openQuickFixes();
  await user.keyboard.press("Enter");
  await user.saveWhenFixed();

  await user.codeLens.waitFor();
  await user.inlayHint.waitFor();
  writeFileSync(settingsFile, '{"cudalint.codeLens": false, "cudalint.inlayHints": false}');
  await user.codeLens.waitFor({ state: "detached" });
  await user.inlayHint.waitFor({ state: "detached" });
  return { complaint, ...finding, fix };
});
