// Prints what the extension would start, or the reason that it would show.
import { findServer } from "../../../editors/vscode/src/locate.ts";

findServer(JSON.parse(process.argv[2])).then(
  ({ command, args, options }) =>
    console.log(JSON.stringify({ command: [command, ...args], ...options })),
  (error) => console.log(JSON.stringify({ problem: error.message })),
);
