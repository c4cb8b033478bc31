const KiB = 1024;
const MiB = 1024 * KiB;
const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** The limits that users can meet. docs/limits.md lists them; the sandbox's own are in sandbox/limits.ts. */
export const LIMITS = {
  callMs: 60 * SECOND,
  argumentBytes: MiB,
  argumentLevels: 64,
  mcpRequestBytes: 4 * MiB,

  urlBytes: 16 * KiB,
  headerBytes: 16 * KiB,
  requestBodyBytes: 256 * KiB,
  replyBytes: MiB,
  allRepliesBytes: 2 * MiB,
  errorMessageBytes: 2 * KiB,

  fileBytes: 50 * MiB,
  heldFileBytes: 50 * MiB,
  movedFileBytes: 100 * MiB,
  allHeldFileBytes: 800 * MiB,
  redirects: 5,

  tokenRequestMs: 30 * SECOND,
  browserSignInMs: 10 * MINUTE,
  caFileBytes: MiB,

  sourceBytes: 256 * KiB,
  schemaBytes: 64 * KiB,
  schemaLevels: 32,
  toolNameLength: 64,
  validationMs: 20 * SECOND,
  casesPerTool: 100,
  casesBytes: 4 * MiB,

  upstreamMessageBytes: 8 * MiB,
  upstreamStartMs: 60 * SECOND,
  upstreamTools: 2000,

  /** How long Approve and Resume ignore clicks after they appear. Longer than a double click and a reaction time. */
  armingDelayMs: 700,
  parkedMs: 15 * MINUTE,
  openCallsPerAgent: 256,
  waitingCallsPerAgent: 50,
  waitingProposalsPerAgent: 50,
  pausedHandlers: 32,
  pausedHandlersPerAgent: 16,
  retainedResultBytes: 32 * MiB,
  retainedResultsPerAgent: 10_000,
  windowStateBytes: 16 * MiB,
  windowStates: 32,
  loggedBodyBytes: 64 * KiB,
  sampledRejections: 20,
  rejectedArgumentBytes: 4 * KiB,
} as const;
