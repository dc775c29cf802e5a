import type { Adapter } from './adapter.js';
import { claudeCode } from './claude-code/adapter.js';
import { claudeDesktop } from './claude-desktop.js';
import { codex } from './codex/adapter.js';
import { copilotCli } from './copilot-cli/adapter.js';
import { cursor } from './cursor.js';
import { geminiCli } from './gemini-cli/adapter.js';
import { openCode } from './opencode/adapter.js';
import { vsCode } from './vscode/adapter.js';

/** When several clients run one entry of one file, the earliest here gives the row its name. */
export const ADAPTERS: readonly Adapter[] = [
  claudeCode,
  claudeDesktop,
  cursor,
  codex,
  geminiCli,
  openCode,
  copilotCli,
  vsCode,
];
