// Times, amounts, paths and names as short strings. A saved snapshot may have been edited, so any number may be odd.
import { basename } from 'node:path';
import { agentName } from '../model/agent-name.js';
import { CLIENT_TITLES } from '../model/client.js';
import { shortPath } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { DAY_MS, timeOfDay } from '../model/time.js';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const LEVELS = '▁▂▃▄▅▆▇';

export function day(time: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? '?' : `${MONTHS[date.getMonth()]} ${date.getDate()}`;
}

/** The time of an event today, and the date of an older one. */
export function timestamp(at: string, now: number, seconds: boolean): string {
  const time = Date.parse(at);
  const today = day(time) === day(now) && Math.abs(now - time) < 2 * DAY_MS;
  if (today) return timeOfDay(time, { seconds });
  return seconds ? day(time) : day(time).replace(' ', '');
}

export function bytes(amount: number): string {
  const mebibytes = Math.max(0, amount) / 2 ** 20;
  if (mebibytes < 999.5) return `${Math.round(mebibytes)}M`;
  return `${(mebibytes / 1024).toFixed(mebibytes < 9.95 * 1024 ? 1 : 0)}G`;
}

export function percent(amount: number): string {
  return `${Math.round(Math.max(0, amount))}%`;
}

/** The latest values, scaled to their peak or to `floor`, so that noise near zero stays flat. */
export function sparkline(values: readonly number[], cells: number, floor: number): string {
  const shown = values.slice(-cells);
  const peak = Math.max(floor, ...shown);
  return shown.map((value) => LEVELS[Math.round((value / peak) * (LEVELS.length - 1))] ?? '▁').join('');
}

/** A file and line as a person would type them. */
export function fileLocation(snapshot: Snapshot, file: string, line?: number): string {
  const project = snapshot.projects.length === 1 ? snapshot.projects[0] : undefined;
  return shortPath(file, snapshot.home, project) + (line === undefined ? '' : `:${line}`);
}

export function folderName({ home }: Snapshot, folder: string): string {
  return folder === home ? '~' : basename(folder);
}

/** An agent with its client, such as "Claude Code: shop (work:2)". */
export function agentTitle({ agents }: Snapshot, pid: number): string {
  const agent = agents.find((one) => one.pid === pid);
  const name = agentName(agents, pid);
  if (!agent) return `agent ${name}`;
  return `${CLIENT_TITLES[agent.client]}: ${name}${agent.mode === 'headless' ? ', headless' : ''}`;
}

/** Those that are present, with a dot between them. */
export function dotted(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
