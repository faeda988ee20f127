// Pause, resume and restart.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { banner } from "./parts.js";
import { ask, pathOf, redraw, refresh, store } from "./store.js";

const ORDERS = {
  pause: { label: "Pause", doing: "Pausing…", done: "paused", fits: (state) => state !== "paused" },
  resume: {
    label: "Resume",
    doing: "Resuming…",
    done: "resumed",
    fits: (state) => ["paused", "stopped", "failed"].includes(state),
  },
  restart: { label: "Restart", doing: "Restarting…", done: "restarted", fits: () => true },
};

/** The buttons for a group or for one of its streams. One that is of no use keeps the focus. */
export function orders(steps, group, stream) {
  const { takesOrders, site, cluster } = store.overview;
  const button = ([order, { label, doing, fits }]) => {
    const path = `${pathOf(group, stream)}/${order}`;
    const usable = !store.busy && site.up && steps.some((step) => step.state && fits(step.state));
    return h(
      "button.button",
      {
        id: order,
        "aria-disabled": String(!usable),
        onclick: () => usable && give(order, path, stream ?? group),
      },
      icon(order),
      store.busy === path ? doing : label,
    );
  };
  return h(
    "div.actions",
    null,
    takesOrders && Object.entries(ORDERS).map(button),
    cluster && !stream && h("a.button.primary", { href: "#/apply" }, "Change…"),
  );
}

export const notices = () => store.notice && banner(...store.notice);

async function give(order, path, name) {
  Object.assign(store, { busy: path, notice: null });
  redraw();
  const notice = await ask(path, {}).then(
    () => ["good", `The steps of ${name} are ${ORDERS[order].done}.`],
    (fault) => ["bad", `Could not ${order} ${name}:`, fault.message],
  );
  Object.assign(store, { busy: null, notice });
  refresh();
}
