import { CLIENT_TITLES } from '../../model/client.js';
import { cellsOf, dim, fit, type Row, span, widest } from '../draw/row.js';
import { hang, wrap } from '../draw/wrap.js';
import { placeOf, type Scene } from '../scene.js';
import { apart, findingRows } from './findings.js';

/** With no servers: why, if we know, then what to try, then where we looked. */
export function welcome(scene: Scene, width: number): Row[] {
  const { snapshot, lineup } = scene;
  const { files } = snapshot;
  const titles = widest(files, ({ client }) => cellsOf(CLIENT_TITLES[client])) + 2;
  const looked = files.flatMap(({ client, file, found }, index) => {
    const title = [span(files[index - 1]?.client === client ? '' : CLIENT_TITLES[client], 'accent')];
    const place = [span(placeOf(snapshot, file), found ? 'plain' : 'dim'), dim(found ? '  found' : '')];
    const mark = found ? span('● ') : dim('· ');
    if (width >= 60) return hang([...fit(title, titles), mark], place, width);
    return [...(title[0]?.text ? [title] : []), ...hang([mark], place, width)];
  });
  return apart([
    ...lineup.general.map((finding) => findingRows(scene, finding, width)),
    wrap(
      [
        span('Run '),
        span('mcptether demo', 'key'),
        span(' to try it on a small, broken set-up. A server that you add shows up here by itself.'),
      ],
      width,
    ),
    looked.length > 0 ? [[span('Looked in', 'strong')], ...looked] : [],
  ]);
}
