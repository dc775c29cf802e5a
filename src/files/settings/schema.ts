// Users keep these files: add fields as optional, and never rename or remove one.
import * as z from 'zod';
import { RULE_NAMES, SEVERITIES } from '../../model/rules.js';

const names = z.array(z.string());
const list = z.union([z.string(), names]);
const rules = z
  .partialRecord(z.enum(RULE_NAMES), z.enum([...SEVERITIES, 'off']))
  .describe('A severity for a rule, or "off" to silence it.');

const server = z
  .strictObject({
    required: z.boolean().describe('Raise not-registered when no client has this server.'),
    whitelist: list.describe('The tools that should reach the model: a list, or FILE[#NAME].'),
    exclude: list.describe('Tools left out of the whitelist on purpose: a list, or FILE[#NAME].'),
    registered: list.describe('Every tool of a server that applies its own whitelist: a list, or FILE[#NAME].'),
    filters: z.boolean().describe('Whether the server applies its whitelist itself. By default its source decides.'),
    auditEnv: z.record(z.string(), z.string()).describe("Variables that turn the server's own filter off for a probe."),
    probe: z.enum(['manual', 'never']).describe('Start a second copy only when asked, or never.'),
    source: names.describe(
      'Source files, or folders of Python files, of this server, where its command does not lead to them.',
    ),
    rules,
  })
  .partial();

export const settingsSchema = z
  .strictObject({
    $schema: z.string(),
    required: names.describe('Servers that must be registered.'),
    whitelist: list.describe('A whitelist for every server that has none of its own: a list, or FILE[#NAME].'),
    exclude: list.describe('Tools of any server that are left out on purpose: a list, or FILE[#NAME].'),
    servers: z.record(z.string(), server).describe('Settings for one server, by its name.'),
    rules,
    bell: z.boolean().describe('Ring the bell and set the title when a new error appears.'),
  })
  .partial()
  .meta({ title: 'mcptether settings' });

export type Settings = z.infer<typeof settingsSchema>;
