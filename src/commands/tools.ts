import { isFolder, realPath } from '../files/folders.js';
import type { Host } from '../model/host.js';
import { count, oneLine } from '../model/text.js';
import { CallCollector, DEFAULT_USAGE_DAYS } from '../monitor/usage/call-collector.js';
import { gatherUsage, type UsageReport } from '../monitor/usage/usage-report.js';
import { toolsJson, toolsText } from '../reports/tools/report.js';
import { usedWhitelist } from '../reports/tools/used-whitelist.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { json, mcpConfig, probe, readOnly, SELECTION_FLAGS, timeout, whitelist } from './flags/common.js';
import { givenServers } from './shared/given-servers.js';
import { monitorOptions } from './shared/monitor-options.js';
import { noSuchServer } from './shared/no-such-server.js';
import { parseSince, sinceFlag } from './flags/since.js';

const DEFAULT_SINCE = `${DEFAULT_USAGE_DAYS}d`;

const FLAGS = {
  since: sinceFlag(DEFAULT_SINCE),
  used: { usage: '--used', help: 'print the tools that were called, as a whitelist', conflicts: 'json' },
  json,
  mcpConfig,
  ...SELECTION_FLAGS,
  whitelist,
  probe,
  timeout,
};

function warn(message: string): void {
  console.error(`mcptether: ${message}`);
}

const isProjectFolder = (path: string): boolean => path !== '/' && isFolder(path);

async function projectsWithSessions(host: Host, since: number): Promise<string[]> {
  const folders = await new CallCollector(host, since).projects();
  return [...new Set([host.home, ...folders.filter(isProjectFolder).map(realPath).sort()])];
}

function warnOfSkipped({ skipped: { damaged, newer, unreadable } }: UsageReport): void {
  const lacks = 'so the counts may be too low.';
  if (damaged > 0) warn(`${count(damaged, 'record')} of calls could not be read, ${lacks}`);
  if (newer > 0) warn(`a later release wrote ${count(newer, 'record')} of calls, ${lacks}`);
  for (const path of unreadable) warn(`${oneLine(path)} cannot be read, ${lacks}`);
}

async function tools(flags: FlagValues<typeof FLAGS>, context: CommandContext): Promise<number> {
  const { host, output } = context;
  const [name] = context.args;
  const period = flags.since ?? parseSince(DEFAULT_SINCE);
  const since = period.startAt(host.now());
  const given = givenServers(flags, context);
  // `--trust-project` is about the folder that it is given in, and must not extend to every project.
  const isEverywhere = realPath(host.cwd) === host.home && !flags.project && !flags.trustProject && given.length === 0;
  const options = monitorOptions(flags, host, {
    followAgents: isEverywhere,
    probing: 'once',
    useCachedProbes: true,
    history: given.length > 0 ? undefined : 'events',
    given,
  });
  const projects = isEverywhere ? await projectsWithSessions(host, since) : options.projects;
  const report = await gatherUsage({ ...options, projects, usageSince: since }, { name, isEverywhere });
  const { servers, allNames } = report;
  const missing = [name, ...options.servers].find((one) => one !== undefined && !allNames.includes(one));
  if (missing !== undefined && (servers.length === 0 || missing !== name)) throw noSuchServer(missing, allNames);
  warnOfSkipped(report);

  if (flags.json) output.print([toolsJson(servers, since)]);
  else if (flags.used) {
    if (servers.length === 0) throw new Error('no server is active here, so there is no whitelist to print.');
    const { lines, warnings } = usedWhitelist(servers, period.phrase, allNames.length === 1);
    output.print(lines);
    for (const warning of warnings) warn(warning);
  } else if (servers.length > 0) output.print(toolsText(servers, host.home, output.paint));
  else
    output.print([
      `No server is active here.${isEverywhere ? '' : ' In the home folder, this reports every project.'}`,
    ]);
  return 0;
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [readOnly],
  examples: [
    ['mcptether tools github --since 7d', "one server's tools this week"],
    ['mcptether tools --used > tools.txt', 'a whitelist of the tools in use'],
    ['cd ~ && mcptether tools', 'every project'],
  ],
  run: tools,
});
