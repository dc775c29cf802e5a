import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test.each([[['check']], [['check', '--server', 'Gmail']], [['restart', 'Gmail']], [['drill', 'Gmail']]])(
  '%j with no such server says that claude.ai connectors are not read',
  async (args) => {
    const { stdout, stderr } = await scratch().mcptether(args);
    expect(`${stdout}${stderr}`.replace(/\s+/g, ' ')).toContain('Connectors from claude.ai');
  },
);
