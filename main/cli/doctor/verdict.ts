export interface Verdict {
  state: "ok" | "note" | "FAIL";
  text: string;
}

export const REINSTALL = "Install Toolbooth again.";

export const passed = (text: string): Verdict => ({ state: "ok", text });

/** Worth knowing, but Toolbooth works. */
export const noted = (text: string): Verdict => ({ state: "note", text });

export const failed = (fault: string, remedy: string): Verdict => ({ state: "FAIL", text: `${fault} ${remedy}` });
