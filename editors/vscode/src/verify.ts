import * as vscode from "vscode";
import { CodeAction, CodeActionRequest, type LanguageClient } from "vscode-languageclient/node";
import type { Connection } from "./connection";

const VERIFY_KIND = "source.verify.cudalint";

/** Offers the rewrites at the cursor. The server does the rest: progress, verdict and edit. */
export async function verifyRewrite(connection: Connection): Promise<void> {
  if (!vscode.workspace.isTrusted) return askForTrust();

  const editor = vscode.window.activeTextEditor;
  const client = await connection.running();
  if (!client) {
    void vscode.window.showErrorMessage("The cudalint server is not running.");
    return;
  }
  const rewrites = editor ? await rewritesAtCursor(client, editor) : [];
  if (rewrites.length === 0) {
    void vscode.window.showInformationMessage(
      "No rewrite applies here. Put the cursor on a finding, a loop or a kernel's name.",
    );
    return;
  }
  const choice = await vscode.window.showQuickPick(
    rewrites.flatMap(({ title, command }) => (command ? { label: title, ...command } : [])),
    { placeHolder: "Run the kernel before and after which rewrite?" },
  );
  if (!choice) return;
  const parameters: unknown[] = choice.arguments ?? [];
  await vscode.commands.executeCommand(choice.command, ...parameters);
}

async function rewritesAtCursor(
  client: LanguageClient,
  { document, selection }: vscode.TextEditor,
): Promise<CodeAction[]> {
  if (!client.getFeature(CodeActionRequest.method).getProvider(document)) return [];
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
    range: client.code2ProtocolConverter.asRange(selection),
    context: { diagnostics: [], only: [VERIFY_KIND] },
  });
  return (actions ?? []).filter((action) => CodeAction.is(action));
}

async function askForTrust(): Promise<void> {
  const manage = await vscode.window.showWarningMessage(
    "Verifying a rewrite runs this workspace's code, so it needs a trusted workspace.",
    "Manage Workspace Trust",
  );
  if (manage) await vscode.commands.executeCommand("workbench.trust.manage");
}
