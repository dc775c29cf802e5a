import { resolveLinks } from '../files/identity.js';
import { isInside } from '../model/paths.js';
import type { Adapter, ConfigQuery, ResolvedConfig } from './adapter.js';
import { claudeCode } from './claude-code/adapter.js';
import { claudeDesktop } from './claude-desktop.js';
import { codex } from './codex/adapter.js';
import { copilotCli } from './copilot-cli/adapter.js';
import { cursor } from './cursor.js';
import { geminiCli } from './gemini-cli/adapter.js';
import { openCode } from './opencode/adapter.js';
import { isIgnored, withoutLinkedEntries, withoutDuplicates } from './shared/same-file.js';
import { vsCode } from './vscode/adapter.js';

/** When several clients run one entry of one file, the earliest here gives the row its name. */
const CLIENTS: readonly Adapter[] = [claudeCode, claudeDesktop, cursor, codex, geminiCli, openCode, copilotCli, vsCode];

/** What every client reads, installed or not: in this project, and in any known one that an ignored place leads into. */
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
        // That client's own view reports it.
        return [];
      }
    }),
  );
}

/** The clients, each with its files known by identity. No client can tell alone that a place it ignores is another's file. */
export const ADAPTERS: readonly Adapter[] = CLIENTS.map((client) => ({
  ...client,
  resolve: (query) => {
    const own = client.resolve(query);
    const readers = own.entries.some(isIgnored) ? [own, ...readersOf(query, own)] : [];
    return withoutDuplicates(withoutLinkedEntries(own, readers));
  },
}));
