import { CLIENT_TITLES } from '../model/client.js';
import { shortPath } from '../model/paths.js';
import { count } from '../model/text.js';
import { clock, day } from './draw/figures.js';
import { CHECKING, MARKS, signed } from './draw/glyphs.js';
import { clipPath, dim, firstFitting, joined, type Row, space, span, spread, widthOf } from './draw/row.js';
import type { Scene } from './scene.js';

function tally({ snapshot }: Scene, brief: boolean): Row {
  const parts = (['error', 'warning'] as const).flatMap((severity) => {
    const amount = snapshot.findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? [[signed(MARKS[severity], brief ? String(amount) : count(amount, severity))]] : [];
  });
  if (parts.length > 0 || snapshot.servers.length === 0) return joined(parts, space(brief ? 1 : 2));
  // A tick would claim more than we know while a server has not been seen to work.
  const unseen = snapshot.servers.some(({ state, tools }) => state === 'unknown' || (state !== 'off' && !tools));
  return [unseen ? dim('no errors') : signed(MARKS.pass, 'no errors')];
}

/** One line. As the terminal narrows it gives up the least useful part first, and the errors last. */
export function header(scene: Scene, width: number): Row {
  const { snapshot, lineup, view, saved, badge, now } = scene;
  const { servers, projects, agents, home } = snapshot;
  const only = (shown: unknown, ...row: Row): Row => (shown ? row : []);
  const running = saved === undefined ? servers.filter(({ probe }) => probe.state === 'running').length : 0;
  const place = shortPath(saved ?? projects[0] ?? '', home);
  const others = saved === undefined && projects.length > 1 ? ` +${projects.length - 1}` : '';
  const narrowed = lineup.servers.length < servers.length ? `${lineup.servers.length} of ` : '';
  const word = badge ?? (saved === undefined ? undefined : 'saved');

  const at = (level: number): Row => {
    const parts = [
      only(level < 6, span('mcptether', 'heading')),
      only(word, span(` ${word} `, 'selected')),
      only(place && level < 4, span(clipPath(place, level < 1 ? 60 : 22) + others)),
      only(level < 2, dim(count(agents.length, 'agent'))),
      only(level < 3, dim(narrowed + count(servers.length, 'server'))),
      tally(scene, level >= 5),
      view.client ? [span(CLIENT_TITLES[view.client], 'key')] : [],
      only(view.filter && !view.typing, span(`/${view.filter}`, 'key')),
      only(running, signed(CHECKING, level < 3 ? `checking ${running}` : String(running))),
    ];
    return [space(1), ...joined(parts, space(level < 1 ? 3 : 2))];
  };
  const time = saved === undefined ? clock(now) : `${width < 70 ? '' : 'taken '}${day(now)} ${clock(now)}`;
  const right = width < 30 ? [] : [dim(` ${time} `)];
  return spread(firstFitting([0, 1, 2, 3, 4, 5, 6].map(at), width - widthOf(right)), right, width);
}
