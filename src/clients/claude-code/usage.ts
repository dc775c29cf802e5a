import type { ClientUsage } from '../tool-usage.js';

const OFF = /^(?:false|0|no|off)$/i;

/** Tool search is on unless `ENABLE_TOOL_SEARCH` is off. With `auto`, it starts once the definitions are large. */
export const usage: ClientUsage = {
  loading({ raw }, { ENABLE_TOOL_SEARCH: search = '' }, tool) {
    if (raw.alwaysLoad === true || tool?.alwaysLoad || OFF.test(search)) return 'always';
    return search.startsWith('auto') && search !== 'auto:0' ? 'varies' : 'on-demand';
  },
  openCallLog: async (host) => (await import('./call-log.js')).openCallLog(host),
};
