import { hasFailed } from '../model/reply.js';
import { offerUndo } from '../repair/undo.js';
import { thisHost } from './flags.js';
import { converse } from './output.js';

export async function undo({ yes = false }: { readonly yes?: boolean }): Promise<number> {
  const reply = await converse(await offerUndo(thisHost()), yes);
  return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
}
