// Taking `mcptether hook` out of Claude Code's settings, and leaving every other hook as it is.
import { isSameFile } from '../../files/identity.js';
import { isRecord } from '../../model/record.js';
import type { Draft } from '../draft.js';
import { sameValue } from '../edit/syntax.js';
import type { UnhookRequest } from '../options.js';
import { RefusalError } from '../refusal-error.js';
import type { PlanItem, StepContext } from './context.js';
import {
  editEach,
  handlersOf,
  localSettings,
  ownHook,
  RESTART_FOR_HOOKS,
  sharedSettings,
  userSettings,
} from './hook-settings.js';

const isRemovable = (handler: unknown): boolean => ownHook(handler)?.isAlone === true;
const leftAlone = (text: string): PlanItem => ({ kind: 'skipped', line: { text, tone: 'warning' } });

function withoutHook(groups: readonly unknown[]): unknown[] {
  return groups.flatMap((group) => {
    if (!isRecord(group) || !handlersOf(group).some(isRemovable)) return [group];
    const hooks = handlersOf(group).filter((handler) => !isRemovable(handler));
    return hooks.length > 0 ? [{ ...group, hooks }] : [];
  });
}

function removeFrom(file: string, draft: Draft, mayEdit: boolean): PlanItem[] {
  if (!draft.isFile(file)) return [];
  const where = draft.displayPath(file);
  const { fault } = draft.json(file);
  if (fault) throw new RefusalError(`${where} cannot be read: ${fault.problem}. Correct it first.`);
  const events = draft.valueAt({ file, path: ['hooks'] });
  const items: PlanItem[] = [];
  for (const [event, groups] of Object.entries(isRecord(events) ? events : {})) {
    if (!Array.isArray(groups) || !groups.flatMap(handlersOf).some(ownHook)) continue;
    if (!mayEdit) return [leftAlone(`${where} has the hook, and is shared with teammates. Add --shared to edit it.`)];
    const value = withoutHook(groups);
    if (value.flatMap(handlersOf).some(ownHook))
      items.push(leftAlone(`A ${event} hook in ${where} runs more than mcptether hook. Edit it by hand.`));
    if (sameValue(value, groups)) continue;
    const place = { file, path: ['hooks', event] };
    const { path } = place;
    draft.edit(place, value.length > 0 ? { kind: 'set', path, value } : { kind: 'remove', path });
    if (sameValue(draft.valueAt({ file, path: ['hooks'] }), {})) draft.edit(place, { kind: 'remove', path: ['hooks'] });
    items.push({ kind: 'repair', summary: `Remove mcptether hook from ${where}`, fixes: [] }, RESTART_FOR_HOOKS);
  }
  return items;
}

export function removeHook(
  { host, draft, options }: Pick<StepContext, 'host' | 'draft' | 'options'>,
  { projects, user }: UnhookRequest,
): PlanItem[] {
  // Where the home is a project, its shared settings are the user's.
  const shared = projects.map(sharedSettings).filter((file) => !isSameFile(file, userSettings(host)));
  const files = [...(user ? [userSettings(host)] : []), ...projects.map(localSettings), ...shared];
  return editEach(draft, files, 'The hook was not removed.', (file) =>
    removeFrom(file, draft, options.shared === true || !shared.includes(file)),
  );
}
