// Remakes screenshots/ from `mcptether demo`, run in tmux.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDemo } from './demo-session.mjs';
import { animation, picture } from './terminal-picture.mjs';

const folder = join(import.meta.dirname, '../screenshots');

function save(name, bytes) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), bytes);
  console.log(`screenshots/${name}`);
}

await withDemo({ columns: 120, rows: 32 }, async ({ shows, capture, press, resize }) => {
  async function shoot(name, pattern) {
    const screen = await capture(pattern);
    save(`${name}.png`, await picture(screen, 'dark'));
    save(`${name}-light.png`, await picture(screen, 'light'));
  }

  await shoot('panes', /mcptether .*[▁-█]{5}[^]*back in/);
  press('Enter');
  await shoot('details', /Registrations/);
  press('f');
  await shoot('repair', /Repair agent-hub/);
  press('n');
  await shows(/Registrations/);
  press('Escape');
  await shows(/1 Scopes/);
  resize({ columns: 80, rows: 24 });
  press('o');
  await shoot('overview', /Overview[^]*Latest events[^]*q quit/);
  resize({ columns: 60, rows: 15 });
  await shoot('narrow', /4 Log[^]*agent-hub[^]*q quit/);
});

await withDemo({ columns: 100, rows: 28 }, async ({ shows, capture, press }) => {
  const frames = [];
  const hold = async (pattern, seconds, caption) => frames.push({ screen: await capture(pattern), seconds, caption });

  await hold(/agent-hub +● up[^]*agent-hub +24\/24/, 2.5, 'An agent is using four servers.');
  await hold(/was\s+final/, 5, 'agent-hub dies, and the agent gets no error. The monitor says why.');
  press('f');
  await hold(/Repair agent-hub/, 3.5, 'Press f to see the repair, and y to apply it.');
  press('y');
  await shows(/✔ Wrap the local entry/);
  press('Escape');
  await hold(/agent-hub +● up \S+ +mcptether[^]*q quit/, 5, 'The agent reconnects. The next crash is mended for it.');
  save('demo.gif', await animation(frames));
});
