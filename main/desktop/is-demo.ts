/** The demo runs on a throwaway folder, and leaves nothing behind. */
export const isDemo = process.argv.includes("--demo");
