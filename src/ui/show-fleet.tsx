import { FleetApp, type FleetAppProps } from './fleet-app.js';
import { showApp, type TerminalOptions } from './show.js';

export function showFleet({ stdin, stdout, signal, ...props }: FleetAppProps & TerminalOptions): Promise<void> {
  return showApp(<FleetApp {...props} />, { stdin, stdout, signal });
}
