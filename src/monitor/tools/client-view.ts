// What each client that runs a server makes of its offer: which tools it keeps from the model, and why.
import type { RegisteredServer } from '../../clients/discovery.js';
import { type DroppedTool, type Offer, receive } from '../../model/acceptance.js';
import { CLIENT_TITLES } from '../../model/client.js';
import type { ClientRefusal } from '../../model/observations.js';
import type { HiddenTool, Tools } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';

/** Only the refusals are masked. */
export type ClientView = Pick<Tools, 'subagents'> & {
  readonly hidden: readonly HiddenTool[];
  readonly refusals: readonly ClientRefusal[];
  readonly unreadPages: readonly string[];
};

function hiddenKind({ why }: DroppedTool): HiddenTool['kind'] {
  if (why === 'app-only') return 'filter';
  return why === 'later-page' || why === 'not-fetched' ? 'unlisted' : 'invalid';
}

export function viewOfClients({ configs, masker }: RegisteredServer, offer: Offer): ClientView {
  const views = configs.flatMap(({ adapter: { id, accepts }, winner, resolution }): ClientView[] => {
    if (!winner) return [];
    const { refusal, taken, dropped } = receive(accepts, offer, winner.limits);
    if (refusal) {
      const by = `${CLIENT_TITLES[id]} refuses the server`;
      // A refusal that is not confirmed leaves the count alone.
      const lost = accepts.confirmed ? (offer.tools ?? []) : [];
      return [
        {
          hidden: lost.map(({ name }) => ({ name, by, kind: 'invalid' })),
          subagents: [],
          refusals: [{ ...refusal, client: id, reason: oneLine(masker.text(refusal.reason), 400) }],
          unreadPages: [],
        },
      ];
    }
    const { hidden, subagents } = resolution.viewTools(winner, taken);
    return [
      {
        hidden: [...hidden, ...dropped.map((tool) => ({ name: tool.name, by: tool.reason, kind: hiddenKind(tool) }))],
        subagents,
        refusals: [],
        unreadPages: dropped.filter(({ why }) => why === 'later-page').map(({ name }) => name),
      },
    ];
  });
  return {
    hidden: views.flatMap(({ hidden }) => hidden),
    subagents: [...new Map(views.flatMap(({ subagents }) => subagents).map((one) => [one.file, one])).values()],
    refusals: [...new Map(views.flatMap(({ refusals }) => refusals).map((one) => [one.client, one])).values()],
    unreadPages: [...new Set(views.flatMap(({ unreadPages }) => unreadPages))],
  };
}
