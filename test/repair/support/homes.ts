// Generated homes, and a model of what the clients run in them. The model shares no code with the product.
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
/** Each client's files, the strongest first. */
const OTHERS = {
  qwen: ['.qwen/settings.json', '~/.qwen/settings.json'],
  cline: ['~/.cline/data/settings/cline_mcp_settings.json'],
  windsurf: ['~/.codeium/windsurf/mcp_config.json'],
  zed: ['.zed/settings.json', '~/.config/zed/settings.json'],
  kiro: ['.kiro/settings/mcp.json', '~/.kiro/settings/mcp.json'],
};
export const CONFIGS = [USER, SHARED, CURSOR, COPILOT, ...UNREAD, ...Object.values(OTHERS).flat()];

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const entry = fc.record({
  form: fc.constantFrom('direct', 'direct', 'wrapped', 'loop', 'odd loop'),
  kind: fc.constantFrom(KINDS[0], ...KINDS),
  env: fc.constantFrom(undefined, undefined, { A: 'one' }, { A: 'two' }, { B: 'three' }),
  /** In the client's second form, if it has one. */
  nested: fc.boolean(),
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
  qwen: maybe(fc.tuple(maybe(table), table)),
  cline: maybe(fc.tuple(fc.oneof(table, table, linkTo(CURSOR)))),
  windsurf: maybe(fc.tuple(fc.oneof(table, linkTo(CURSOR, SHARED)))),
  zed: maybe(fc.tuple(maybe(table), table)),
  kiro: maybe(fc.tuple(maybe(fc.oneof(table, linkTo(SHARED))), table)),
  /** `~/.claude` is a link to `~/.cursor`, which makes Cursor's file one of Claude Code's unread ones. */
  linkedFolder: fc.constantFrom(false, false, false, true),
  policy: maybe(
    fc.record({ key: fc.constantFrom('deniedMcpServers', 'allowedMcpServers'), kind: fc.constantFrom(...KINDS) }),
  ),
});

export function build(box, home) {
  const write = ({ form, kind, env, nested }, name, file) => {
    const words = [...box.server, kind];
    const loop = `while true; do ${words.join(' ')}; sleep 1; done`;
    const forms = {
      direct: words,
      wrapped: wrapLine(words, name),
      loop: ['sh', '-c', loop],
      'odd loop': ['sh', '-c', `cd /; ${loop}`],
    };
    const flat = entryOf(forms[form], { env });
    if (nested && OTHERS.cline.includes(file)) return { transport: { type: 'stdio', ...flat } };
    return nested && OTHERS.zed.includes(file) ? { command: { path: flat.command, args: flat.args, env } } : flat;
  };
  const servers = (entries, file?) =>
    Object.fromEntries(NAMES.map((name) => [name, entries[name] && write(entries[name], name, file)]));
  const place = (file, content) => {
    if (!content) return;
    mkdirSync(dirname(box.path(file)), { recursive: true });
    if (content.to) (content.hard ? linkSync : symlinkSync)(realpathSync(box.path(content.to)), box.path(file));
    else if (!OTHERS.zed.includes(file)) box.write(file, { mcpServers: servers(content, file) });
    else box.write(file, { session: { trust_all_worktrees: true }, context_servers: servers(content, file) });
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
  for (const [client, files] of Object.entries(OTHERS))
    for (const [at, file] of files.entries()) place(file, home[client]?.[at]);
  const approvals = Object.fromEntries(NAMES.map((name) => [name, { status: 'approved' }]));
  if (home.qwen) box.write('~/.qwen/mcpApprovals.json', { [box.project]: approvals });
  if (home.qwen) box.write('~/.qwen/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  const { key, kind } = home.policy ?? {};
  if (key) box.write('~/.claude/settings.json', { [key]: [{ serverCommand: [...box.server, kind] }] });
}

const flatten = (one) => one.transport ?? (one.command.path ? { ...one.command, command: one.command.path } : one);

/** Every table of servers in a file, the user's first, with each entry in the flat form. */
export function tablesIn(box, file) {
  const value = existsSync(box.path(file)) ? JSON.parse(readFileSync(box.path(file), 'utf8')) : {};
  const own = Object.entries(value.mcpServers ?? value.context_servers ?? {}).map(([name, one]) => [
    name,
    flatten(one),
  ]);
  return [Object.fromEntries(own), value.projects?.[box.project].mcpServers ?? {}];
}

export const kindOf = ({ args }) => /kind-\w/.exec(args.join(' '))[0];

/** For each client, the entry that it runs under each name. */
export function whatRuns(box, { approved, copilot, qwen, policy }) {
  const strongestOf = (files) => Object.assign({}, ...files.toReversed().map((file) => tablesIn(box, file)[0]));
  const [user, local] = tablesIn(box, USER);
  const [shared] = tablesIn(box, SHARED);
  const only = (entries, keeps) => Object.fromEntries(Object.entries(entries).filter(keeps));
  const isListed = ({ command, args }) => [command, ...args].join() === [...box.server, policy.kind].join();
  const claude = { ...user, ...only(shared, ([name]) => approved.includes(name)), ...local };
  return {
    claude: only(claude, ([, one]) => !policy || isListed(one) === (policy.key === 'allowedMcpServers')),
    cursor: tablesIn(box, CURSOR)[0],
    copilot: copilot ? { ...tablesIn(box, COPILOT)[0], ...shared } : {},
    ...Object.fromEntries(Object.entries(OTHERS).map(([client, files]) => [client, strongestOf(files)])),
    qwen: qwen ? strongestOf(OTHERS.qwen.toSpliced(1, 0, SHARED)) : {},
  };
}
