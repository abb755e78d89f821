// Bundles the extension into dist/, with the licences of all that went into it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
  ),
);
const licences = [...packages].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
});
const ours = `cudalint\n\n${readFileSync("../../LICENSE", "utf8")}`;
writeFileSync("dist/LICENSES.txt", [ours, ...licences].join(`\n${"-".repeat(80)}\n`));
