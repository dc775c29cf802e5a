// A server's standing in one mark and a few words, for its row.
import type { Rule } from '../../model/rules.js';
import type { Finding, Server } from '../../model/snapshot.js';
import { caveatOf, connectionsOf } from '../../model/caveats.js';
import { count } from '../../model/text.js';
import { connectionMark, connectionWord, type Mark } from '../../model/verdict.js';
import { STATES } from '../badges.js';

/** A rule that is not here is shown by its name, without the dashes. */
export const PROBLEMS: Readonly<Partial<Record<Rule, string>>> = {
  'entry-invalid': 'invalid entry',
  'ignored-location': 'entry in an unread file',
  'variable-unset': 'variable not set',
  'entry-suspect': 'entry looks wrong',
  unapproved: 'not approved yet',
  'supervisor-bypassed': 'wrong entry wins',
  'scope-conflict': 'in several scopes',
  'tool-not-whitelisted': 'not whitelisted',
  'not-audited': 'whitelist not checked',
  'server-refused': 'its client refuses it',
  'stale-tool-list': 'agent has an old tool list',
  'misses-first-turn': 'misses the first turn',
  'tool-invalid': 'invalid',
  'tools-lost': 'no longer offered',
  'tool-limit': 'too many tools',
  'whitelist-stale': 'whitelist out of date',
  'tool-hidden': 'hidden',
  disconnected: 'an agent lost it',
  unresponsive: 'not answering',
  'naive-restart-loop': 'restarts lose the session',
  orphan: 'process left behind',
  'reload-failed': 'last save not loaded',
  unsupervised: 'no supervisor',
  'hard-exit': 'exits without cleanup',
  'probe-failed': 'tools cannot be listed',
  'ended-by-probe': 'our probe ended it',
  'stdout-noise': 'stray text on stdout',
  'unhandled-disconnect': 'a disconnect crashes it',
};

/** These are said of some of the server's tools: "17 tools not whitelisted". */
const ABOUT_TOOLS: readonly Rule[] = ['tool-not-whitelisted', 'tool-invalid', 'tools-lost', 'tool-hidden'];

const inWords = (name: string): string => name.replaceAll('-', ' ');

function problemOf({ rule, tools, cause }: Finding, { state }: Server): string {
  const words = rule === 'disconnected' && state === 'failed' ? 'did not start' : (PROBLEMS[rule] ?? inWords(rule));
  if (ABOUT_TOOLS.includes(rule)) return `${tools?.length ? count(tools.length, 'tool') : 'tools'} ${words}`;
  const saysMore = cause && cause !== 'unknown' && cause !== 'crashed' && rule !== 'command-not-found';
  return saysMore ? `${words}: ${inWords(cause)}` : words;
}

/** Why a server has no list of tools. */
export function whyUnlisted({ probe }: Server): string {
  if (probe.needsConsent) return 'not probed';
  if (probe.state === 'needs-login') return 'needs login';
  if (probe.state === 'failed') return 'check failed';
  return probe.state === 'skipped' ? 'not checked' : 'not checked yet';
}

export type Summary = { readonly mark?: Mark; readonly problem: string };

/** `findings` are the server's own, worst first. A tick needs evidence: the lack of a finding is none. */
export function summarise(server: Server, findings: readonly Finding[]): Summary {
  const [worst] = findings;
  if (worst && worst.severity !== 'info') return { mark: worst.severity, problem: problemOf(worst, server) };
  const [connection] = connectionsOf(server);
  if (connection?.state === 'broken')
    return { mark: connectionMark(connection), problem: `connection ${connectionWord(connection)}` };
  const { tone, word } = STATES[server.state];
  if (tone === 'error' || tone === 'warning') return { mark: 'warning', problem: word };
  if (connection?.state === 'unverified')
    return { mark: 'unknown', problem: connection.next ? `unverified: ${connection.next}` : 'unverified' };
  const running = tone === 'good';
  if (running && caveatOf(server)) return { mark: 'unknown', problem: whyUnlisted(server) };
  if (worst) return { mark: 'info', problem: problemOf(worst, server) };
  if (running) return connection ? { mark: 'pass', problem: '' } : { mark: undefined, problem: 'no agent uses it' };
  return { mark: server.state === 'idle' || server.state === 'off' ? undefined : 'unknown', problem: '' };
}
