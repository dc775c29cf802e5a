// What removing a server's entries means for the client's other projects, which may run it from one of them.
import type { ConfigEntry } from '../../clients/adapter.js';
import { resolveSafely } from '../../clients/discovery.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { shortPath } from '../../model/paths.js';
import { count } from '../../model/text.js';
import { recordedProjects } from '../other-projects.js';
import { recordRepair, type StepContext } from './context.js';

/**
 * Call it before the entries are removed. Each recorded project that has the server from the user entry alone gets a
 * local copy, if the client has such a scope. Any project that will still go without is named, which the guard requires.
 */
export function provideForOtherProjects(context: StepContext, removed: readonly ConfigEntry[]): void {
  const { host, draft, name, selectedProjects } = context;
  const { adapter } = context.config;
  const title = CLIENT_TITLES[adapter.id];
  let copies = 0;
  for (const project of recordedProjects(host, draft, [adapter])) {
    if (selectedProjects.includes(project)) continue;
    const query = { host, files: draft, project, trustProject: false };
    const [entry, ...more] = resolveSafely(adapter, query).entries.filter(
      (one) => one.name === name && one.state !== 'ignored' && one.state !== 'invalid',
    );
    if (!entry || ![entry, ...more].every(({ key }) => removed.some((one) => one.key === key))) continue;
    const place = entry.scope === 'user' && more.length === 0 ? adapter.localEntry?.(query, name) : undefined;
    if (place && draft.valueAt(place) === undefined) {
      draft.edit(place, { kind: 'set', path: place.path, value: entry.raw });
      copies += 1;
    } else {
      const text = `${title} in ${shortPath(project, host.home)} loses ${name}.`;
      context.addItem({ kind: 'loss', text, of: { name, client: adapter.id, project } });
    }
  }
  if (copies > 0) recordRepair(context, `Keep ${name} in ${count(copies, 'other project')}, as a local entry`);
  if (!removed.some(({ scope }) => scope === 'user')) return;
  const others = copies > 0 ? 'any other project, or a new one' : 'any project that has no entry of its own';
  context.addItem({ kind: 'loss', text: `Without the user entry, ${title} has no ${name} in ${others}.` });
}
