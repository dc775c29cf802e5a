import { hasFailed } from '../model/reply.js';
import { offerUndo } from '../repair/undo.js';
import { defineCommand, type ValuesOf } from './command.js';
import { probe, yes } from './flags.js';
import { thisHost } from './monitor-options.js';
import { converse } from './output.js';

const FLAGS = { yes };

async function undo(flags: ValuesOf<typeof FLAGS>): Promise<number> {
  const reply = await converse(await offerUndo(thisHost()), flags.yes === true);
  return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
}

export const command = defineCommand({ flags: FLAGS, alwaysObeys: [probe], run: undo });
