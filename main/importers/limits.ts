const KiB = 1024;

export const IMPORT_LIMITS = {
  /** 100 MiB, of a source and of everything that it refers to. A literal, so that the window's copy is checked. */
  documentBytes: 104_857_600,
  referencedDocuments: 5000,
  operations: 50_000,
  /** Of one step on the import's thread, such as reading a source with its references. */
  stepTimeoutMs: 10 * 60_000,
  /** How long an import stays open while no page shows it. */
  idleTimeoutMs: 24 * 3_600_000,
  wordsPerCommand: 5000,
  /** Above this, descriptions are shortened to spare an agent's context. */
  comfortableSchemaBytes: 16 * KiB,
} as const;
