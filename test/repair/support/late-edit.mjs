// Preloaded into the program. It plays an editor that takes no lock and saves a config at the worst moment: after the
// repair has read the file, while the replacement is being written beside it. Each save adds 1 to the file's `saves`,
// until that reaches LATE_EDITS.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { openSync } = fs;

fs.openSync = (path, ...rest) => {
  const [, folder, name] = /^(.*\/)\.(.+)\.mcptether\.tmp$/.exec(String(path)) ?? [];
  if (name) {
    const { saves = 0, ...config } = JSON.parse(fs.readFileSync(folder + name, 'utf8'));
    if (saves < Number(process.env.LATE_EDITS)) {
      fs.writeFileSync(folder + name, JSON.stringify({ ...config, saves: saves + 1 }));
    }
  }
  return openSync(path, ...rest);
};
syncBuiltinESMExports();
