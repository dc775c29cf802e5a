// What a person calls each agent: `shop`, `shop (fix-login)` for a named session, `shop (work:2)` in a tmux window.
// An agent of the client `other` goes by its program's name: `triage.py`.
import { basename } from 'node:path';
import type { LiveAgent } from '../../model/agent.js';
import { createMasker } from '../../model/mask.js';
import { oneLine } from '../../model/text.js';
import type { TmuxPane } from '../../os/tmux.js';

const MAX_PART_LENGTH = 40;

type UnlabelledAgent = Pick<LiveAgent, 'client' | 'project' | 'servesAllFolders' | 'program'> & {
  readonly process: { readonly pid: number };
  readonly sessionName?: string;
  readonly pane?: TmuxPane;
};

/** What can tell apart agents that would have the same label, the most helpful first. */
const TIE_BREAKERS: readonly ((agent: UnlabelledAgent) => string | undefined)[] = [
  ({ sessionName, pane }) => (sessionName ? pane?.window : undefined),
  ({ pane }) => pane && `pane ${pane.index}`,
  ({ client }) => client,
  ({ client, program, project }) => (client === 'other' ? basename(project) : program),
  ({ process }) => `pid ${process.pid}`,
];

/** Gives each agent a label that no other has. Labels are masked and safe to print. */
export function withLabels<T extends UnlabelledAgent>(agents: readonly T[], home: string): (T & { label: string })[] {
  const masker = createMasker([]);
  const safe = (text: string | undefined): string => oneLine(masker.text(text ?? ''), MAX_PART_LENGTH);
  const placeOf = ({ servesAllFolders, client, project, program }: T): string => {
    if (client === 'other' && program) return program;
    return servesAllFolders ? client : project === home ? '~' : safe(basename(project)) || '/';
  };
  const labelOf = ({ agent, details }: { agent: T; details: readonly string[] }): string => {
    const known = details.filter(Boolean);
    return known.length > 0 ? `${placeOf(agent)} (${known.join(', ')})` : placeOf(agent);
  };

  let drafts = agents.map((agent) => ({ agent, details: [safe(agent.sessionName) || safe(agent.pane?.window)] }));
  for (const detailOf of TIE_BREAKERS) {
    const labels = drafts.map(labelOf);
    drafts = drafts.map(({ agent, details }, index) => {
      const helps = agents.some((other, at) => labels[at] === labels[index] && detailOf(other) !== detailOf(agent));
      return { agent, details: helps ? [...details, safe(detailOf(agent))] : details };
    });
  }
  return drafts.map((draft) => ({ ...draft.agent, label: labelOf(draft) }));
}
