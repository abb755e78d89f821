import * as vscode from "vscode";
import { Connection } from "./connection";
import { verifyRewrite } from "./verify";

let active: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("cudalint", { log: true });
  const connection = new Connection(log, context.extensionPath);
  const update = () => connection.update();
  active = connection;
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("cudalint.restart", () => connection.restart()),
    vscode.commands.registerCommand("cudalint.verifyRewrite", () => verifyRewrite(connection)),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("cudalint")) void update();
    }),
  );
  void update();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
