// What a group's steps say together.

import { plural } from "./format.js";
import { banner } from "./parts.js";

const BEST_FIRST = ["finished", "running", "paused", "stopped", "starting", "silent", "missing", "failed"];
const MOST_TROUBLES = 3;
const TROUBLES = {
  failed: ["has failed:"],
  silent: ["has stopped reporting.", "Its worker may be gone."],
  missing: ["is not on the cluster.", "Apply the group's file again."],
};

/** Each stream with its steps, the one that writes it first. */
export function streamsOf(steps) {
  const streams = new Map();
  for (const step of steps) {
    if (!streams.has(step.stream)) streams.set(step.stream, { name: step.stream, steps: [] });
    streams.get(step.stream).steps.push(step);
  }
  return [...streams.values()];
}

/** The worst. */
export const stateOf = (steps) => BEST_FIRST.findLast((state) => steps.some((step) => step.state === state));

/** That of the step which is furthest behind, if any has one. */
export function lagOf(steps) {
  const lags = steps.map((step) => step.lag).filter((lag) => lag !== null);
  return lags.length ? Math.max(...lags) : null;
}

export function troubles(steps) {
  const ailing = steps.filter((step) => TROUBLES[step.state]);
  const more = ailing.length - MOST_TROUBLES;
  return [
    ailing.slice(0, MOST_TROUBLES).map((step) => {
      const [what, advice] = TROUBLES[step.state];
      return banner("bad", `${step.name} ${what}`, step.cause ?? advice);
    }),
    more > 0 && banner("bad", `And ${plural(more, "more step")}.`, "Filter by state to find them."),
  ];
}
