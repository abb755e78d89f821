import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";
import { findServer, type Search } from "./locate";

// Headers, and CUDA files that the user has associated with C++.
const MAY_HOLD_KERNELS = "**/*.{cu,cuh,h,hh,hpp,hxx,inl,inc}";
const DOCUMENTS = [
  { scheme: "file", language: "cuda-cpp" },
  { scheme: "file", language: "cpp", pattern: MAY_HOLD_KERNELS },
  { scheme: "file", language: "c", pattern: MAY_HOLD_KERNELS },
];

/** The one server of a window. Starts and stops take turns, so that two never run at once. */
export class Connection {
  private client: LanguageClient | undefined;
  private lastSearch: Search | undefined;
  private lastTurn = Promise.resolve();

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly workingFolder: string,
  ) {}

  async running(): Promise<LanguageClient | undefined> {
    await this.lastTurn;
    return this.client?.isRunning() ? this.client : undefined;
  }

  restart(): Promise<void> {
    return this.inTurn(() => this.replaceClient());
  }

  /** Follows a change of trust, folders or settings. One act of the user's may report several. */
  update(): Promise<void> {
    return this.inTurn(async () => {
      if (!isDeepStrictEqual(this.search(), this.lastSearch)) {
        await this.replaceClient();
      } else if (this.client?.isRunning()) {
        await this.client.sendNotification(DidChangeConfigurationNotification.type, {
          settings: { cudalint: displaySettings() },
        });
      }
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.dropClient());
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.lastTurn = this.lastTurn.then(step).catch((error: unknown) => {
      const problem = error instanceof Error ? error.message : String(error);
      this.log.error(problem);
      void this.offerRemedies(problem);
    });
    return this.lastTurn;
  }

  private search(): Search {
    return {
      // The manifest lists this as restricted, so an untrusted workspace's value is not seen.
      setting: settings().get<string | null>("server.path") ?? "",
      folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
      trusted: vscode.workspace.isTrusted,
      workingFolder: this.workingFolder,
    };
  }

  private async replaceClient(): Promise<void> {
    await this.dropClient();
    this.lastSearch = this.search();
    const server = await findServer(this.lastSearch);
    this.log.info(`Starting ${[server.command, ...server.args].join(" ")}`);
    this.client = new LanguageClient("cudalint", "cudalint", server, clientOptions(this.log));
    await this.client.start();
  }

  private async dropClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // This fails if the server is slow to answer, and the client then kills it.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private async offerRemedies(problem: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(problem, "Retry", "Open Settings");
    if (choice === "Retry") await this.restart();
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "cudalint.server.path");
    }
  }
}

function clientOptions(log: vscode.LogOutputChannel): LanguageClientOptions {
  return {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    initializationOptions: () => ({
      ...displaySettings(),
      allowVerify: vscode.workspace.isTrusted,
    }),
  };
}

function displaySettings(): { inlayHints: boolean; codeLens: boolean } {
  return {
    inlayHints: settings().get("inlayHints", true),
    codeLens: settings().get("codeLens", true),
  };
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("cudalint");
}
