// What each client's adapter declares, and the files that it reads in an empty home.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatDuration } from '../../src/model/amounts.js';
import { ADAPTERS } from '../../src/clients/adapters.js';
import { Files } from '../../src/files/files.js';
import { CLIENT_TITLES } from '../../src/model/client.js';
import { TOOL_FAULTS } from '../../src/model/tool.js';
import { code, paragraphs, table } from './markdown.mjs';

const AFTER_DEATH = { 'stays-dead': 'Does not start it again', respawns: 'Starts it again', unknown: 'Not known' };

const FAULTS = {
  'no-name': 'no name',
  'no-schema': 'no `inputSchema`',
  'not-object': 'an `inputSchema` whose `type` is not `object`',
  'invalid-schema': 'invalid JSON Schema',
  'property-key': 'an odd property name',
  'app-only': 'a `_meta.ui.visibility` that leaves out the model',
  mistyped: 'a description, title or hint of the wrong type',
  'sdk-schema': "anything else that the TypeScript SDK's schema rejects, such as `required: null`",
  'output-schema': 'an `outputSchema` whose `type` is not `object`',
};

function usualFiles(adapter, platform) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'mcptether-docs-')));
  try {
    const [home, project] = [join(root, 'home'), join(root, 'project')];
    const host = { home, cwd: project, env: {}, platform, root, now: Date.now };
    const { sources } = adapter.resolve({ host, files: new Files(), project, trustProject: true });
    return sources.map((file) => code(file.replace(home, '~').replace(`${project}/`, '').replace(root, '')));
  } finally {
    rmSync(root, { recursive: true });
  }
}

function fileList(adapter) {
  const [linux, mac] = [usualFiles(adapter, 'linux'), usualFiles(adapter, 'darwin')];
  return linux
    .map((file, at) => `- ${file}${mac[at] && mac[at] !== file ? `, or ${mac[at]} on macOS` : ''}`)
    .join('\n');
}

function behaviourRows({ accepts, afterDeath, toolLimit, qualify }) {
  const { limits, http } = accepts;
  const [interactive, headless] = [afterDeath('interactive'), afterDeath('headless')];
  const statuses = (list) => list?.join(' or ') || 'Never';
  const yesOrNo = (value) => (value ? 'Yes' : 'No');
  const relisting = accepts.listsAtNextTurn ? 'Lists them again at its next turn' : 'Lists them again';
  return [
    ["A tool's name for the model", code(qualify('SERVER', 'TOOL')[0])],
    ['A stdio server dies', AFTER_DEATH[interactive]],
    headless !== interactive && ['A stdio server dies under a headless agent', AFTER_DEATH[headless]],
    accepts.restartsAfterTimeout && ['A call to a stdio server times out', 'Starts it again, and repeats the call'],
    ['A server changes its tools', accepts.listsAgain ? relisting : 'Never lists them again'],
    ['A server lists its tools in pages', accepts.readsLaterPages ? 'Reads them all' : 'Reads only the first'],
    limits.connect && ['Gives up on a start after', formatDuration(limits.connect.ms)],
    accepts.confirmed && [
      'A headless first turn waits',
      limits.firstTurn ? `About ${formatDuration(limits.firstTurn.ms)}` : 'For every server',
    ],
    toolLimit && ['The most tools that it takes', `${toolLimit.tools}${toolLimit.firm ? '' : ', reportedly'}`],
    ['Opens a new remote session after', statuses(http.mendsSessionOn)],
    ['Asks for a login after', statuses(http.logsInOn)],
    ['Connects through one 429 or 503', yesOrNo(http.retriesWhenBusy)],
    ['Follows a redirect to another origin', yesOrNo(http.followsOtherOrigins)],
  ].filter(Boolean);
}

function bullets(introduction, items) {
  const given = items.filter(Boolean);
  return given.length > 0 && paragraphs(introduction, given.map((item) => `- ${item}`).join('\n'));
}

function refusals({ accepts }) {
  const costing = (cost) =>
    TOOL_FAULTS.filter((kind) => accepts.faults[kind] === cost).map((kind) => {
      if (!FAULTS[kind]) throw new Error(`scripts/docs/clients.mjs has no words for the fault ${kind}`);
      return FAULTS[kind];
    });
  return [
    bullets("It takes none of a server's tools if the server:", [
      accepts.versions !== 'any' && 'answers with an unknown protocol version',
      accepts.needsToolsCapability && 'does not declare the `tools` capability',
      accepts.failsOnNoise && 'prints text on stdout',
      accepts.failsOnDiscoverExit && 'exits on a first `server/discover`',
      accepts.readsLaterPages && 'fails on a later page of its list',
      ...costing('server').map((fault) => `has a tool with ${fault}`),
    ]),
    bullets('It drops a single tool that has:', costing('tool')),
  ];
}

export function clientFacts(id) {
  const adapter = ADAPTERS.find((one) => one.id === id);
  if (!adapter) throw new Error(`no client has the id ${id}, which its page is named after`);
  return paragraphs(
    `Select it with ${code(`--client ${id}`)}. Its servers are usually in:`,
    fileList(adapter),
    '## How it treats a server',
    !adapter.accepts.confirmed && 'This section is not confirmed against the real client.',
    table(['Case', CLIENT_TITLES[id]], behaviourRows(adapter)),
    refusals(adapter),
  );
}

export function clientList() {
  return table(
    ['Client', 'Id', 'What it accepts is'],
    ADAPTERS.map(({ id, accepts }) => [
      `[${CLIENT_TITLES[id]}](${id}.md)`,
      code(id),
      accepts.confirmed ? 'verified' : 'unconfirmed',
    ]),
  );
}
