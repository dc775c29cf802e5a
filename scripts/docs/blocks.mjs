// A page of the manual takes a block from the code by having these two lines, with anything or nothing between them:
//
//   <!-- generated: NAME -->
//   <!-- end generated -->
import { basename } from 'node:path';
import { clientFacts, clientList } from './clients.mjs';
import { commandSections } from './commands.mjs';
import { doubtTable, keyTable, metricTable, ruleTable, settingTables, symbolList } from './tables.mjs';

/** Each gets the name of its page, without the extension. */
const BLOCKS = {
  client: clientFacts,
  clients: clientList,
  commands: commandSections,
  doubts: doubtTable,
  keys: keyTable,
  metrics: metricTable,
  rules: ruleTable,
  settings: settingTables,
  symbols: symbolList,
};

export const BLOCK_NAMES = Object.keys(BLOCKS);

const BLOCK = /^<!-- generated: (\S+) -->\n[^]*?^<!-- end generated -->$/gm;

export async function fillBlocks(page, text) {
  const contents = new Map();
  for (const [, name] of text.matchAll(BLOCK)) {
    if (!Object.hasOwn(BLOCKS, name)) throw new Error(`${page}: there is no generated block called ${name}`);
    contents.set(name, await BLOCKS[name](basename(page, '.md')));
  }
  if (text.match(/^<!-- generated:/gm)?.length !== text.match(BLOCK)?.length)
    throw new Error(`${page}: a generated block lacks its "<!-- end generated -->"`);
  return text.replace(
    BLOCK,
    (_, name) => `<!-- generated: ${name} -->\n\n${contents.get(name)}\n\n<!-- end generated -->`,
  );
}

/** The formatter pads tables, and that alone does not make a page stale. */
export const withoutPadding = (text) => text.replace(/ +\|/g, ' |').replace(/-{3,}/g, '---');
