import { withFallback } from './with-fallback.js';

export const CLIENT_IDS = [
  'claude-code',
  'claude-desktop',
  'cursor',
  'vscode',
  'codex',
  'gemini-cli',
  'opencode',
  'copilot-cli',
  'qwen-code',
  'cline',
  'windsurf',
  'zed',
  'kiro',
  'other',
] as const;

export type ClientId = (typeof CLIENT_IDS)[number];

export const CLIENT_TITLES: Readonly<Record<ClientId, string>> = withFallback(
  {
    'claude-code': 'Claude Code',
    'claude-desktop': 'Claude Desktop',
    cursor: 'Cursor',
    vscode: 'VS Code',
    codex: 'Codex',
    'gemini-cli': 'Gemini CLI',
    opencode: 'OpenCode',
    'copilot-cli': 'Copilot CLI',
    'qwen-code': 'Qwen Code',
    cline: 'Cline',
    windsurf: 'Windsurf',
    zed: 'Zed',
    kiro: 'Kiro',
    other: 'Other',
  },
  (id) => id,
);
