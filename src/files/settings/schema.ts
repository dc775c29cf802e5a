// Users keep these files: add fields as optional, and never rename or remove one.
import * as z from 'zod/mini';
import { RULE_NAMES, SEVERITIES } from '../../model/rules.js';

const names = z.array(z.string());
const list = z.union([z.string(), names]);
const rules = z
  .partialRecord(z.enum(RULE_NAMES), z.enum([...SEVERITIES, 'off']))
  .check(z.describe('A severity for a rule, or "off" to silence it.'));

const server = z.partial(
  z.strictObject({
    required: z.boolean().check(z.describe('Raise not-registered when no client has this server.')),
    whitelist: list.check(z.describe('The tools that should reach the model: a list, or FILE[#NAME].')),
    exclude: list.check(z.describe('Tools left out of the whitelist on purpose: a list, or FILE[#NAME].')),
    registered: list.check(
      z.describe('Every tool of a server that applies its own whitelist: a list, or FILE[#NAME].'),
    ),
    filters: z
      .boolean()
      .check(z.describe('Whether the server applies its whitelist itself. By default its source decides.')),
    auditEnv: z
      .record(z.string(), z.string())
      .check(z.describe("Variables that turn the server's own filter off for a probe.")),
    probe: z.enum(['manual', 'never']).check(z.describe('Start a second copy only when asked, or never.')),
    source: names.check(
      z.describe('Source files, or folders of Python files, of this server, where its command does not lead to them.'),
    ),
    rules,
  }),
);

export const settingsSchema = z
  .partial(
    z.strictObject({
      $schema: z.string(),
      required: names.check(z.describe('Servers that must be registered.')),
      whitelist: list.check(
        z.describe('A whitelist for every server that has none of its own: a list, or FILE[#NAME].'),
      ),
      exclude: list.check(z.describe('Tools of any server that are left out on purpose: a list, or FILE[#NAME].')),
      servers: z.record(z.string(), server).check(z.describe('Settings for one server, by its name.')),
      rules,
      bell: z.boolean().check(z.describe('Ring the bell and set the title when a new error appears.')),
    }),
  )
  .check(z.meta({ title: 'mcptether settings' }));

export type Settings = z.infer<typeof settingsSchema>;
