import { test } from 'vitest';
import { AGENTS } from './agents.js';
import { holdAgainst } from './table.js';

test.each(AGENTS.filter(({ client }) => client === 'claude-code'))('the verdicts hold for $title', holdAgainst);
