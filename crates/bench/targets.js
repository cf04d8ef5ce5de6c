// Holds a benchmark's figures to their targets.

/**
 * Prints the figure beside its target. A miss fails the process, once the rest has run.
 * @type {(what: string, figure: number, bound: "at least" | "at most" | "under", target: number) => void}
 */
export function check(what, figure, bound, target) {
  const holds = {
    "at least": figure >= target,
    "at most": figure <= target,
    under: figure < target,
  }[bound];
  console.log(`${what}: ${figure.toPrecision(5)}, ${bound} ${target}${holds ? "" : "  MISSED"}`);
  if (!holds) process.exitCode = 1;
}
