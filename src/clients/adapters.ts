import type { Adapter } from './adapter.js';
import { claudeCode } from './claude-code/adapter.js';

/** When several clients run one entry of one file, the earliest here gives the row its name. */
export const ADAPTERS: readonly Adapter[] = [claudeCode];
