import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

function listProcesses() {
  return execFileSync("ps", ["-axww", "-o", "pid=,ppid=,stat=,command="], { encoding: "utf8" })
    .split("\n")
    .map((line) => /^\s*(\d+)\s+(\d+)\s+([^Z]\S*)\s+(.*)$/.exec(line))
    .filter(Boolean)
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

/** The living processes below `pid`, at any depth. */
export function descendantsOf(pid, all = listProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export function sandboxesOf(pid) {
  return descendantsOf(pid).filter(({ command }) => command.includes("--permission"));
}

export function survivorsAmong(processes) {
  return listProcesses().filter(({ pid }) => processes.some((known) => known.pid === pid));
}

export function isRunning(pid) {
  return survivorsAmong([{ pid }]).length > 0;
}

/** Memory and open handles of a process with all below it. Pages that they share count once. Linux only. */
export function footprintOf(pid) {
  const footprint = { megabytes: 0, handles: 0 };
  for (const each of [pid, ...descendantsOf(pid).map((child) => child.pid)]) {
    try {
      footprint.megabytes +=
        Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${each}/smaps_rollup`, "utf8"))[1]) / 1024;
      footprint.handles += readdirSync(`/proc/${each}/fd`).length;
    } catch {
      // It has ended since it was listed.
    }
  }
  return footprint;
}
