// `mcptether tools --used`: the tools that were called, as a text file that `--whitelist` reads.
import { groupBy } from '../../model/group-by.js';
import { MASK } from '../../model/mask.js';
import { reachesModel, type ReportedServer } from '../../model/tool-usage.js';

const PLAIN_NAME = /^\w[\w./-]*$/;
const SECTION_NAME = /^[^\]"',*]+$/;

export type UsedWhitelist = {
  readonly lines: readonly string[];
  /** What a person who sends the lines to a file should still be told. */
  readonly warnings: readonly string[];
};

/** A pattern that matches this name. The part of a name that was masked or cut off matches anything. */
function patternFor(name: string): string {
  if (PLAIN_NAME.test(name)) return name;
  return `"${name.replace(/["*]/g, '?').replaceAll(MASK, '*').replace(/…$/, '*')}"`;
}

function isUnknown({ usage }: ReportedServer): boolean {
  return usage.sources.length === 0 || usage.partial === true;
}

function patternsOf(server: ReportedServer): string[] {
  const { tools } = server.usage;
  // A name that the server does not offer was made up, unless it looks like a tool's and a call to it has worked.
  const called = tools.filter(
    ({ name, calls, failures, loading }) =>
      calls && (loading !== 'not-offered' || (calls !== failures && PLAIN_NAME.test(name))),
  );
  if (!isUnknown(server)) return called.map(({ name }) => patternFor(name));
  // A wildcard would let back in the tools that are hidden now.
  if (!tools.some(({ loading }) => loading === 'hidden')) return ['*'];
  return [...called, ...tools.filter(reachesModel)].map(({ name }) => patternFor(name));
}

/**
 * `period` is a phrase such as "in the last 7d". `isOnlyServer`: there is no other that a list without sections would
 * apply to.
 */
export function usedWhitelist(
  servers: readonly ReportedServer[],
  period: string,
  isOnlyServer: boolean,
): UsedWhitelist {
  const warnings: string[] = [];
  const hasRegistered = servers.some(({ registered }) => registered);
  // A whitelist knows a server only by its name, so those of one name share a section.
  const sections = [...groupBy(servers, ({ name }) => name)].flatMap(([name, same]) => {
    const patterns = [...new Set(same.flatMap(patternsOf))].sort();
    const asComment = (why: string): string[] => ['', `# ${name} ${why}. It used: ${patterns.join(' ') || 'no tool'}`];
    // `check` fails for a section whose server is missing.
    if (hasRegistered && !same.some(({ registered }) => registered)) return asComment('is in no config now');
    const isFlat = isOnlyServer && patterns.length > 0;
    if (!isFlat && !SECTION_NAME.test(name)) {
      warnings.push(`${name} cannot be the name of a section, so the list leaves all its tools in.`);
      return asComment('cannot be the name of a section');
    }
    const isKept = same.some(isUnknown);
    if (isKept) warnings.push(`the calls of ${name} are unknown, so the list keeps all its tools.`);
    return [
      ...(isFlat ? [] : ['', `[${name}]`]),
      ...(isKept ? ['# Its calls are unknown, so all its tools are kept.'] : []),
      ...(patterns.length === 0 ? ['# None of its tools was called.'] : patterns),
    ];
  });
  return { lines: [`# The tools that were called ${period}.`, ...sections], warnings };
}
