import { resolveLinks } from '../files/identity.js';
import { isInside } from '../model/paths.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { claudeCode } from './claude-code/adapter.js';
import { claudeDesktop } from './claude-desktop/adapter.js';
import { cline } from './cline/adapter.js';
import { codex } from './codex/adapter.js';
import { copilotCli } from './copilot-cli/adapter.js';
import { cursor } from './cursor/adapter.js';
import { geminiCli } from './gemini-cli/adapter.js';
import { kiro } from './kiro.js';
import { openCode } from './opencode/adapter.js';
import { other } from './other.js';
import { qwenCode } from './qwen-code/adapter.js';
import { withCodeEntries } from './shared/code-entries.js';
import { isIgnored, withoutDuplicates, withoutLinkedEntries } from './shared/same-file.js';
import { vsCode } from './vscode/adapter.js';
import { windsurf } from './windsurf.js';
import { zed } from './zed.js';

/** Order matters: a server that several clients run from one entry is listed under the first of them. */
const CLIENTS: readonly Adapter[] = [
  claudeCode,
  claudeDesktop,
  cursor,
  codex,
  geminiCli,
  openCode,
  copilotCli,
  vsCode,
  qwenCode,
  cline,
  windsurf,
  zed,
  kiro,
  other,
];

/**
 * The configs of all clients, installed or not, for this project and for any known project into which the file of an
 * ignored entry is linked.
 */
function readersOf(query: ConfigQuery, { entries }: ResolvedConfig): ResolvedConfig[] {
  const targets = [...new Set(entries.filter(isIgnored).map(({ file }) => file))].flatMap((file) => {
    const target = resolveLinks(file);
    return target === file ? [] : target;
  });
  const known = CLIENTS.flatMap((client) => client.knownProjects?.(query) ?? []);
  const projects = new Set([query.project, ...known.filter((one) => targets.some((target) => isInside(one, target)))]);
  return [...projects].flatMap((project) =>
    CLIENTS.flatMap((client) => {
      try {
        return client.resolve({ ...query, project, agent: undefined });
      } catch {
        // The failure is reported when that client's own config is read.
        return [];
      }
    }),
  );
}

/**
 * The adapters, each extended to see through links. A file that one client ignores can be a link to a file that another
 * client reads, and its entries must then not be reported as misplaced. Each also adds the servers that an agent was given in code.
 */
export const ADAPTERS: readonly Adapter[] = CLIENTS.map((client) => ({
  ...client,
  resolve: (query) => {
    const own = client.resolve(query);
    const readers = own.entries.some(isIgnored) ? [own, ...readersOf(query, own)] : [];
    return withCodeEntries(withoutDuplicates(withoutLinkedEntries(own, readers)), query);
  },
}));
