// Set-up for the `macos` project: this process, and every Node process in a scratch home, plays macOS.
import { createRequire } from 'node:module';
import { BOOTED_AT, PRELOAD } from './stand-ins.js';

process.env.STAND_IN_BOOTED_AT = BOOTED_AT;
process.env.PLAYS_MACOS = '1';
createRequire(import.meta.url)(PRELOAD);
