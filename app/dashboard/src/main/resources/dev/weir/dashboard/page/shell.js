// What stands around every view: the groups, the servers, and word of any that is away.

import { h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";
import { banner, empty, stateTone, title } from "./parts.js";
import { linkTo, refresh, store } from "./store.js";

const logo = () => h("img", { src: "logo.svg", alt: "", width: 28, height: 28 });

export function shell(current, view) {
  const skip = () => document.querySelector("h1")?.focus();
  return h(
    "div.shell",
    { key: "shell" },
    h("button.skip", { onclick: skip }, "Skip to the content"),
    h(
      "aside",
      null,
      h("a.brand", { href: "#/" }, logo(), "Weir"),
      store.overview && [navigation(current), services()],
    ),
    h("main", null, h("div.banners", null, outages()), view ?? empty("Waiting for the first answer…")),
  );
}

function navigation(current) {
  const { groups, cluster } = store.overview;
  const link = (group) =>
    h(
      "a",
      { key: group.name, href: linkTo(group.name), "aria-current": group.name === current && "page" },
      h("span.dot", { class: stateTone(group.state), role: "img", "aria-label": group.state }),
      h("span.cut", null, group.name),
      h("span.count", { title: "Streams" }, group.streams),
    );
  return h(
    "nav",
    { "aria-label": "Groups" },
    h("a.heading", { href: "#/groups" }, "Groups"),
    h("div.list", null, groups.map(link)),
    cluster &&
      h(
        "a.add",
        { href: "#/apply", "aria-current": store.route.apply && "page" },
        icon("plus"),
        "Apply a file",
      ),
  );
}

function services() {
  const { cluster, site, kafka, where } = store.overview;
  const line = (name, service, hint) => {
    let [tone, word] = ["plain", store.away ? "unknown" : "not asked"];
    if (!store.away && service.up) [tone, word] = ["good", "up"];
    if (!store.away && service.fault) [tone, word] = ["bad", service.up ? "refusing" : "away"];
    return h("li", { title: hint }, h("span.dot", { class: tone }), name, h("span.count", null, word));
  };
  return h(
    "ul.services",
    { "aria-label": "Servers" },
    line(cluster ? "Connect" : "Local run", site, where),
    line("Kafka", kafka),
    h("li.zone", null, "Times are in UTC"),
  );
}

function outages() {
  if (store.away && store.overview) {
    return banner("bad", "The dashboard's server is away.", "What you see is the last that it said.");
  }
  const { site, kafka, groups } = store.overview ?? {};
  return [
    site?.fault &&
      banner(
        "bad",
        "Connect is away.",
        `${sentence(site.fault)}.${groups.length ? " The states are the last that it gave." : ""}`,
      ),
    kafka?.fault &&
      (kafka.up
        ? banner("bad", "The figures cannot be read.", `${sentence(kafka.fault)}.`)
        : banner("bad", "Kafka is away.", `${sentence(kafka.fault)}. Until it answers there are no figures.`)),
  ];
}

export const waitingView = (name, text) =>
  h("div.view.waiting", { key: "waiting" }, h("header.top", null, title(name)), empty(text));

export function lockedView() {
  const submit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", event.target.elements.token.value.trim());
    refresh();
  };
  return h(
    "main.locked",
    { key: "locked" },
    h(
      "form.card",
      { onsubmit: submit },
      h("h1.brand", null, logo(), "Weir"),
      h("label", { for: "token" }, "The token of WEIR_UI_TOKEN, or else the one in the address that weir printed"),
      h("input", { id: "token", type: "password", required: true, pattern: "[ -~]+", autofocus: true }),
      sessionStorage.getItem("token") && banner("bad", "That is not the token."),
      h("button.button.primary", null, "Open the dashboard"),
    ),
  );
}
