// Figures and times in words. A figure that is not known is a dash, and never a zero.

const UNKNOWN = "–";
const known = (format) => (value) => (value === null || value === undefined ? UNKNOWN : format(value));
const numbers = (options) => new Intl.NumberFormat("en-US", options).format;

export const whole = known(numbers({ maximumFractionDigits: 0 }));
const tenths = numbers({ maximumFractionDigits: 1 });
const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });

/** At most five characters or so. */
export const short = known((value) => {
  if (value >= 10_000) return compact(value);
  if (value > 0 && value < 0.05) return "<0.1";
  return value < 100 ? tenths(value) : whole(value);
});

export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** In UTC, with the date unless that is today's. */
export const time = known((millis) => {
  const date = new Date(millis);
  if (Number.isNaN(date.getTime())) return millis > 0 ? "the end of time" : UNKNOWN;
  const [day, clock] = date.toISOString().slice(0, -5).split("T");
  return new Date().toISOString().startsWith(day) ? clock : `${day} ${clock}`;
});

/** The server's messages begin in lower case, as on a terminal. */
export const sentence = (text) => text.replace(/^[a-z](?![\w-]*[.:])/, (first) => first.toUpperCase());

/** A step's name without its group's. */
export const local = (name) => name.slice(name.indexOf(".") + 1);
