// Adding the tools that a whitelist strips to that whitelist.
import type { RegisteredServer } from '../../clients/discovery.js';
import type { Finding } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { addTools } from '../../analysis/whitelists/add-tools.js';
import type { StepContext, PlanItem } from './context.js';
import { RefusalError } from '../refusal-error.js';
import type { WhitelistLocation } from '../input.js';

/**
 * Whether a whitelist removes tools. Without a `file`, the finding is about a server that ignores its list, and adding
 * to the list would not help.
 */
export function isStripped({ rule, file }: Finding): boolean {
  return rule === 'tool-not-whitelisted' && file !== undefined;
}

export async function extendWhitelist(
  { draft, options }: Pick<StepContext, 'draft' | 'options'>,
  { id, name, adapter }: RegisteredServer,
  location: WhitelistLocation | undefined,
  tools: readonly string[],
): Promise<PlanItem[]> {
  const amount = count(tools.length, 'tool');
  if (!location)
    throw new RefusalError(
      `Its whitelist strips ${amount}, and is not one that can be edited. Name one file with --whitelist, or add them by hand.`,
    );
  const reference =
    location.kind === 'file' ? location.reference : { file: location.file, name: location.path.join('.') };
  const where = draft.displayPath(reference.file);
  if (!options.whitelistAdd) throw new RefusalError(`${where} strips ${amount}. Add --whitelist-add to allow them.`);
  const addition = await draft.rewrite(reference.file, async (text) => {
    const added = await addTools(text, reference, name, tools, (tool) => adapter.qualify(name, tool));
    if (added.kind === 'refused') throw new RefusalError(`${where} cannot be added to: ${added.reason}.`);
    return added.text;
  });
  if (addition === 'unchanged') return [];
  return [
    {
      kind: 'repair',
      summary: `Add ${amount} of ${name} to the whitelist in ${where}`,
      server: name,
      serverId: id,
      fixes: ['tool-not-whitelisted'],
    },
    { kind: 'note', line: { text: `Every agent that goes by ${where} will be able to call them.`, tone: 'warning' } },
    { kind: 'reconnect', text: `Restart whatever reads ${where}.` },
  ];
}
