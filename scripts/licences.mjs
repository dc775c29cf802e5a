import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of every package that one of these bundled files belongs to. Fails for a package that names none. */
export function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+(?=\/)/.exec(file) ?? []));
  const notices = [...folders].flatMap((folder) => {
    const { name, version, license, author, repository } = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    const texts = readdirSync(folder).filter((file) => /^(?:licen[sc]e|copying|notice)/i.test(file));
    if (!license && texts.length === 0) throw new Error(`${name} is bundled, and has no licence.`);
    const pointer = `By ${author?.name ?? author}. The package has no licence file; see ${repository?.url ?? repository}.`;
    const body = texts.map((file) => readFileSync(join(folder, file), 'utf8').trim()).join('\n\n') || pointer;
    return `${name} ${version} (${license})\n\n${body}\n`;
  });
  return ['mcptether bundles these packages.\n', ...new Set(notices.sort())].join(`\n${'-'.repeat(80)}\n\n`);
}
