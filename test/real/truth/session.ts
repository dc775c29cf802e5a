// One agent with many rows' servers at once, and what its model can really do with each.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../../support/scratch.js';

const wrap = (name, { command, args }) => ({
  command: process.execPath,
  args: [CLI, 'wrap', '--name', name, '--', command, ...args],
});

async function placeOf(box, name, row, wrapped) {
  const folder = box.path(`servers/${name}`);
  mkdirSync(folder, { recursive: true });
  const write = (file, text, mode) => box.write(join(folder, file), text, mode);
  const place = { name, row, wrapped, folder, write, tools: row.tools ?? ['work'] };
  const entry = await row.entry(place);
  return Object.assign(place, { entry: wrapped ? wrap(name, entry) : entry });
}

/** Each row gets a server of its own name, and a stdio row a second one behind `wrap`, with `-w` after the name. */
export async function startSession(box, agent, rows) {
  const places = [];
  for (const [name, row] of rows) {
    const direct = await placeOf(box, name, row, false);
    places.push(direct);
    if (!direct.entry.url) places.push(await placeOf(box, `${name}-w`, row, true));
  }
  const byName = (key) => Object.fromEntries(places.map((place) => [place.name, place[key]]));
  const { turn } = await agent.start(box, byName('entry'), byName('row'));
  let rounds = 0;

  /** The model calls each of these servers that it is offered. Resolves with `{ offered, answered }` by name. */
  function callEach(wanted = places) {
    const round = ++rounds;
    return turn(async ({ tools, callAll }) => {
      const offered = (place) => place.tools.filter((tool) => tools.includes(agent.qualify(place.name, tool)));
      const ticket = ({ name }) => `${name}/${round}`;
      const calls = wanted
        .filter((place) => offered(place).includes('work'))
        .map((place) => ({ name: agent.qualify(place.name, 'work'), input: { ticket: ticket(place) } }));
      const heard = calls.length > 0 ? JSON.stringify((await callAll(calls)).body) : '';
      return new Map(
        wanted.map((place) => {
          const pid = new RegExp(`done ${ticket(place)} by (\\d+)`).exec(heard)?.[1];
          if (pid) place.pid = Number(pid);
          return [place.name, { offered: offered(place), answered: pid !== undefined, pid: Number(pid) }];
        }),
      );
    });
  }

  return { places, callEach };
}
