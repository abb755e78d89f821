// Decides which program to run as the server. It knows nothing of VS Code.
import { execFile } from "node:child_process";
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Search {
  /** The value of `cudalint.server.path`. */
  readonly setting: string;
  readonly folders: readonly string[];
  readonly trusted: boolean;
  /** Where the server runs. Python may import from there, so it is never a workspace folder. */
  readonly workingFolder: string;
}

export interface Server {
  readonly command: string;
  readonly args: string[];
  readonly options: { readonly cwd: string; readonly env: NodeJS.ProcessEnv };
}

const WINDOWS = process.platform === "win32";
const VENV_PROGRAM = path.join(".venv", WINDOWS ? "Scripts" : "bin", "cudalint");
const PYTHON = WINDOWS ? "python" : "python3";
const PROBE_TIMEOUT_MS = 30_000;
const HOW_TO_INSTALL =
  "It is not on PyPI: with Python 3.11 or newer, run `pip install path/to/clone` or " +
  "`pip install git+URL` on its repository, or set cudalint.server.path.";

/** Tries the setting, a `.venv`, PATH and then Python. If all fail, it throws what to do. */
export async function findServer(search: Search): Promise<Server> {
  const allowed = (file: string) =>
    search.trusted || !search.folders.some((folder) => contains(folder, file));
  const options = { cwd: search.workingFolder, env: environment(allowed) };
  const firstProgram = (files: string[]) =>
    files.map(withExtension).find((file) => allowed(file) && isProgram(file));

  if (search.setting) {
    const named = expand(search.setting, search.folders);
    const command = firstProgram(named);
    if (command) return working({ command, args: ["server"], options });
    if (named.every(allowed)) {
      throw new Error(`cudalint.server.path is "${search.setting}", which is not a program.`);
    }
  }

  const inVenvs = search.folders.map((folder) => path.join(folder, VENV_PROGRAM));
  const command = firstProgram([...inVenvs, ...onPath("cudalint")]);
  if (command) return working({ command, args: ["server"], options });

  const python = firstProgram(onPath(PYTHON));
  if (python) {
    const server = { command: python, args: ["-m", "cudalint", "server"], options };
    if (!(await faultOf(server))) return server;
  }

  const where = search.trusted ? "" : " outside this workspace, which is not trusted";
  throw new Error(`cudalint was not found${where}. ${HOW_TO_INSTALL}`);
}

/** The files that the setting may mean. */
function expand(setting: string, folders: readonly string[]): string[] {
  const file = setting.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(file)) return [file];
  if (path.basename(file) === file) return onPath(file);
  return folders.map((folder) => path.join(folder, file));
}

function onPath(name: string): string[] {
  return entries(process.env.PATH).map((folder) => path.join(folder, name));
}

/** A launcher script searches PATH and Python searches PYTHONPATH, so both are filtered. */
function environment(allowed: (file: string) => boolean): NodeJS.ProcessEnv {
  const filtered = (list?: string) => entries(list).filter(allowed).join(path.delimiter);
  return {
    ...process.env,
    PATH: filtered(process.env.PATH),
    PYTHONPATH: filtered(process.env.PYTHONPATH),
  };
}

function entries(list = ""): string[] {
  return list.split(path.delimiter).filter((entry) => path.isAbsolute(entry));
}

/** Whether `file` is in `folder`, or is reached through it, by any spelling of either. */
function contains(folder: string, file: string): boolean {
  const root = resolveLinks(folder);
  return [path.resolve(file), resolveLinks(file)]
    .flatMap(withAncestors)
    .some((each) => withAncestors(resolveLinks(each)).includes(root));
}

function withAncestors(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [file] : [file, ...withAncestors(parent)];
}

function resolveLinks(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return path.resolve(file);
  }
}

function withExtension(file: string): string {
  return WINDOWS && !path.extname(file) ? `${file}.exe` : file;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A trial run gives one clear message where the language client would give several obscure ones. */
async function working(server: Server): Promise<Server> {
  const fault = await faultOf(server);
  if (fault) throw new Error(`\`${server.command} server\` does not run: ${fault}`);
  return server;
}

function faultOf({ command, args, options }: Server): Promise<string | undefined> {
  return new Promise((resolve) => {
    const limited = { ...options, timeout: PROBE_TIMEOUT_MS };
    execFile(command, [...args, "--help"], limited, (error) => {
      // The message ends with the program's standard error.
      resolve(error?.message.trim().split("\n").at(-1));
    });
  });
}
