// Generated homes, and a model of what three clients run in them. The model shares no code with the product.
import { existsSync, linkSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { entryOf, wrapLine } from './set-up.js';

export const NAMES = ['hub', 'db'];
/** The last argument of a server's own command, which tells one server from another. */
const KINDS = ['kind-a', 'kind-b'];

const USER = '~/.claude.json';
const SHARED = '.mcp.json';
const CURSOR = '~/.cursor/mcp.json';
const COPILOT = '~/.copilot/mcp-config.json';
const UNREAD = ['~/.claude/mcp.json', '.claude/settings.local.json'];
export const CONFIGS = [USER, SHARED, CURSOR, COPILOT, ...UNREAD];

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const entry = fc.record({
  form: fc.constantFrom('direct', 'direct', 'wrapped', 'loop', 'odd loop'),
  kind: fc.constantFrom(KINDS[0], ...KINDS),
  env: fc.constantFrom(undefined, undefined, { A: 'one' }, { A: 'two' }, { B: 'three' }),
});
const table = fc.record(Object.fromEntries(NAMES.map((name) => [name, maybe(entry)])));
const linkTo = (...files) => fc.record({ to: fc.constantFrom(...files), hard: fc.boolean() });

export const homes = fc.record({
  user: table,
  local: table,
  shared: table,
  approved: fc.subarray(NAMES),
  cursor: fc.oneof(table, linkTo(USER, SHARED)),
  copilot: maybe(fc.oneof(table, linkTo(USER, CURSOR))),
  unreadUser: maybe(fc.oneof(table, linkTo(USER, CURSOR, SHARED)), 3),
  unreadLocal: maybe(fc.oneof(table, linkTo(CURSOR))),
  /** `~/.claude` is a link to `~/.cursor`, which makes Cursor's file one of Claude Code's unread ones. */
  linkedFolder: fc.constantFrom(false, false, false, true),
  policy: maybe(
    fc.record({ key: fc.constantFrom('deniedMcpServers', 'allowedMcpServers'), kind: fc.constantFrom(...KINDS) }),
  ),
});

export function build(box, home) {
  const write = ({ form, kind, env }, name) => {
    const words = [...box.server, kind];
    const loop = `while true; do ${words.join(' ')}; sleep 1; done`;
    const forms = {
      direct: words,
      wrapped: wrapLine(words, name),
      loop: ['sh', '-c', loop],
      'odd loop': ['sh', '-c', `cd /; ${loop}`],
    };
    return entryOf(forms[form], { env });
  };
  const servers = (entries) =>
    Object.fromEntries(NAMES.map((name) => [name, entries[name] && write(entries[name], name)]));
  const place = (file, content) => {
    if (!content) return;
    mkdirSync(dirname(box.path(file)), { recursive: true });
    if (content.to) (content.hard ? linkSync : symlinkSync)(realpathSync(box.path(content.to)), box.path(file));
    else box.write(file, { mcpServers: servers(content) });
  };

  const project = {
    hasTrustDialogAccepted: true,
    enabledMcpjsonServers: home.approved,
    mcpServers: servers(home.local),
  };
  box.write(USER, { mcpServers: servers(home.user), projects: { [box.project]: project } });
  place(SHARED, home.shared);
  place(CURSOR, home.cursor);
  place(COPILOT, home.copilot);
  if (home.copilot) box.write('~/.copilot/config.json', { trustedFolders: [box.project] });
  if (home.linkedFolder) symlinkSync('.cursor', box.path('~/.claude'));
  else place(UNREAD[0], home.unreadUser);
  place(UNREAD[1], home.unreadLocal);
  const { key, kind } = home.policy ?? {};
  if (key) box.write('~/.claude/settings.json', { [key]: [{ serverCommand: [...box.server, kind] }] });
}

/** Every table of servers in a file, the user's first. */
export function tablesIn(box, file) {
  const value = existsSync(box.path(file)) ? JSON.parse(readFileSync(box.path(file), 'utf8')) : {};
  return [value.mcpServers ?? {}, value.projects?.[box.project].mcpServers ?? {}];
}

export const kindOf = ({ args }) => /kind-\w/.exec(args.join(' '))[0];

/** For each client, the entry that it runs under each name. */
export function whatRuns(box, { approved, copilot, policy }) {
  const [user, local] = tablesIn(box, USER);
  const [shared] = tablesIn(box, SHARED);
  const only = (entries, keeps) => Object.fromEntries(Object.entries(entries).filter(keeps));
  const isListed = ({ command, args }) => [command, ...args].join() === [...box.server, policy.kind].join();
  const claude = { ...user, ...only(shared, ([name]) => approved.includes(name)), ...local };
  return {
    claude: only(claude, ([, one]) => !policy || isListed(one) === (policy.key === 'allowedMcpServers')),
    cursor: tablesIn(box, CURSOR)[0],
    copilot: copilot ? { ...tablesIn(box, COPILOT)[0], ...shared } : {},
  };
}
