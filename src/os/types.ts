import type { ServiceManager } from '../model/host.js';
import type { ProcessRow } from '../model/process.js';
import type { Supervisor } from '../model/snapshot.js';

/** Everything that differs between platforms. `osOf` picks the implementation for a host. */
export type OperatingSystem = ProcessControl & {
  /** Makes the reader behind one `ProcessTable`. */
  createProcessReader(): ProcessReader;
  /** By pid. A process that has ended, or whose folder cannot be read, is left out. */
  workingFolders(pids: readonly number[]): Promise<Map<number, string>>;
  /** Those of the processes that listen on the TCP port, or on any port if none is given. */
  listeners(pids: readonly number[], port?: number): Promise<number[]>;
  /** The TCP addresses, such as `127.0.0.1:8000`, at which these processes can be reached over loopback. */
  loopbackListeners(pids: readonly number[]): Promise<string[]>;
  /**
   * Those of the processes whose stdin is a pipe or a socket, as an agent gives its server. A person gives it a
   * terminal, and a service /dev/null.
   */
  pipeReaders(pids: readonly number[]): Promise<number[]>;
  readonly serviceManager: ServiceManager | undefined;
  /** The lookup may go by one listing of the services, so make a new one at each poll. */
  createServiceLookup(): ServiceLookup;

  readonly folders: PlatformFolders;
};

/** The part with which we run and end processes. It is all that `wrap` loads, through `processControlOf`. */
export type ProcessControl = {
  /** Synchronous, so that a signal can follow it at once. Undefined if the processes could not be read. */
  viewProcesses(): ProcessView | undefined;
  /** The same, without blocking. */
  viewProcessesInBackground(): Promise<ProcessView | undefined>;
  /** A process's parent, and the first word of its command line. It may block for a short run of `ps`. */
  lookUp(pid: number): { readonly parentPid: number; readonly program: string } | undefined;
  /** Empty once it has ended. It may block for a short run of `ps`, which splits a word that has spaces. */
  argvOf(pid: number): readonly string[];
  /** Like `workingFolders`, for a caller that cannot wait. It may block for a run of `lsof`. */
  workingFoldersSync(pids: readonly number[]): Map<number, string>;
  /** Absent where each question about a process costs a run of `ps` or `lsof`. */
  readonly fastLookups?: FastLookups;

  /** Whether a process can open /dev/stdin, /dev/stdout or /dev/stderr when that stream is a socket. */
  readonly canReopenSockets: boolean;
  /** Opens the file by which a `Watchdog` recognises a server, where it can see other processes' open files. */
  openMarkerFile(): number | undefined;
  /** Calls back once nothing reads the pipe that is our stdout. It never does where only a write can tell. */
  watchStdoutPipe(onClosed: () => void, signal: AbortSignal): void;
};

export type ProcessReader = {
  /**
   * Lists this user's live processes; the list is empty if they could not be read. Given `watched`, a reader may return
   * a row from `previous` for any other pid, instead of reading it again.
   */
  list(previous: ReadonlyMap<number, ProcessRow>, watched?: ReadonlySet<number>): Promise<ProcessRow[]>;
  /** Now, or as of the last list. Undefined for a process that has ended. */
  usageOf(pid: number): ProcessUsage | undefined;
};

/** The system service or container that a process belongs to. Its ancestors come the nearest first. */
export type ServiceLookup = (row: ProcessRow, ancestors: readonly ProcessRow[]) => Promise<SupervisorInfo | undefined>;

/** A process's identity and its place among the others. */
export type ProcessNode = Pick<ProcessRow, 'pid' | 'parentPid' | 'startKey'> & { readonly group: number };

/** The live processes at one moment. Zombies are left out. */
export type ProcessView = {
  get(pid: number): ProcessNode | undefined;
  all(): readonly ProcessNode[];
  childrenOf(pid: number): number[];
  /** Resident bytes. */
  memoryOf(pid: number): number;
};

export type ProcessUsage = {
  /** CPU time since the process started. */
  readonly cpuMs: number;
  /** Resident bytes. */
  readonly memory: number;
};

/** Questions about one process that are cheap enough to ask many times a second. */
export type FastLookups = {
  /** True for a zombie too. */
  exists(pid: number): boolean;
  /** As in `ProcessRow`. Undefined once the process has ended. */
  startKey(pid: number): string | undefined;
  /** It still has its stdin, but no descriptor that could be the stdout that came with it. */
  hasClosedStdout(pid: number): boolean;
  /** By a signal, and not by a debugger. */
  isStopped(pid: number): boolean;
  /** The same text for two processes that write to the same file or pipe. */
  stdoutOf(pid: number): string | undefined;
  /** Equal for processes that have the same pipe, socket or file as stdin. */
  stdinOf(pid: number): string | undefined;
  /** The first word of its command line. */
  programOf(pid: number): string | undefined;
  /**
   * Its exact command line, if it runs in its parent's process group and folder. Undefined for a line of one word, which
   * may be a title that the program has given itself.
   */
  commandBesideParent(pid: number): readonly string[] | undefined;
};

/** What restarts a long-running server, such as a local HTTP one. */
export type SupervisorInfo = {
  readonly supervisor: Supervisor;
  readonly unit?: string;
  /** The command with which the user can restart it. We only ever show it. */
  readonly restart?: readonly string[];
};

/** Where other programs keep their files. */
export type PlatformFolders = {
  /** Desktop apps' settings. */
  appData(): string;
  /** The user's caches. */
  cache(): string;
  /** The logs of an Electron app. */
  appLogs(app: string): string;
  /** A program's machine-wide settings. Programs name that folder differently on each platform. */
  systemConfig(names: { readonly linux: string; readonly macos: string }): string;
};
