// Creates or changes a group. A file is checked as it is typed, and applied only after its plan.

import { h } from "./dom.js";
import { editor, goTo } from "./editor.js";
import { sentence } from "./format.js";
import { banner, card, empty, title } from "./parts.js";
import { ask, linkTo, redraw, refresh } from "./store.js";

const CHECK_DELAY_MILLIS = 400;
const LARGEST_FILE = 1_000_000;
const CHANGES = { "+": ["good", "create"], "~": ["warn", "change"], "-": ["bad", "remove"] };

/** The outcome is always that of the text as it stands, or else null. */
const draft = { text: "", outcome: null, busy: null, replanned: false };
let timer;

export function applyView() {
  const { text, outcome } = draft;
  const marks = [
    ...(outcome?.problems ?? []).map((problem) => ({ ...problem, tone: "bad" })),
    ...(outcome?.warnings ?? []).map((warning) => ({ ...warning, tone: "warn" })),
  ];
  return h(
    "div.view",
    { key: "apply" },
    h(
      "header.top",
      null,
      h(
        "div",
        null,
        title("Apply a file"),
        h("p.subtitle", null, "It creates the group that it names, or changes it. You see the plan first."),
      ),
    ),
    h(
      "div.columns.apply",
      null,
      card(
        "Pipeline file",
        h("label.button", null, "Open a file…", h("input.unseen", { type: "file", onchange: open })),
        editor(text, marks, edit),
        h(
          "footer",
          null,
          "References such as ",
          h("code", null, "${env:NAME}"),
          " are left for the workers to fill in.",
        ),
      ),
      card(
        "Plan",
        outcome?.name,
        h("div.plan", { "aria-live": "polite" }, marks.map(mistake), plan()),
        buttons(),
      ),
    ),
  );
}

const mistake = (mark) =>
  mark.line
    ? h(
        "button.mistake",
        { class: mark.tone, onclick: () => goTo(mark) },
        h("b", null, `Line ${mark.line}`),
        mark.message,
      )
    : h("p.mistake", { class: mark.tone }, mark.message);

function plan() {
  const { text, outcome, replanned } = draft;
  if (!outcome) return empty(text.trim() ? "Checking…" : "There is no file yet.");
  if (outcome.problems.length) return null;
  const { name, lines, seal, applied, notes } = outcome;
  const step = (line) => h("li", { class: CHANGES[line[0]][0] }, h("b", null, line[0]), line.slice(2));
  const totals = Object.entries(CHANGES)
    .map(([sign, [, verb]]) => [lines.filter((line) => line[0] === sign).length, verb])
    .filter(([count]) => count)
    .map(([count, verb]) => `${count} to ${verb}`);
  let status = banner("plain", `${totals.join(", ")}.`, "Nothing has been changed yet.");
  if (!seal) status = banner("good", "The file is valid.");
  else if (applied) status = banner("good", "Applied.", h("a", { href: linkTo(name) }, `Open ${name}`));
  else if (!lines.length) status = banner("good", "No changes.", `The cluster has ${name} as the file says.`);
  return [
    replanned && banner("warn", "Nothing was applied.", "The cluster has changed, and this is the plan now."),
    status,
    lines.length > 0 && h("ul.changes", { tabindex: 0, "aria-label": "Changes" }, lines.map(step)),
    notes.map((note) => h("p.note", null, sentence(note))),
  ];
}

function buttons() {
  const { text, outcome, busy } = draft;
  const planned = Boolean(outcome?.seal && outcome.lines.length && !outcome.applied);
  const button = (step, label, doing, usable, primary) =>
    h(
      "button.button",
      {
        id: step,
        class: primary && "primary",
        "aria-disabled": String(!usable || Boolean(busy)),
        onclick: () => usable && !busy && submit(step),
      },
      busy === step ? doing : label,
    );
  return h(
    "footer.actions",
    null,
    button("plan", "Show the plan", "Asking the workers…", Boolean(text.trim()), !planned),
    button("apply", "Apply it", "Applying…", planned, planned),
  );
}

function edit(text) {
  Object.assign(draft, { text, outcome: null, replanned: false });
  clearTimeout(timer);
  if (text.trim()) timer = setTimeout(check, CHECK_DELAY_MILLIS);
  redraw();
}

async function open({ target }) {
  const [file] = target.files;
  if (file?.size > LARGEST_FILE) {
    draft.outcome = failure("The page takes a file of up to 1 MB; use weir apply for this one.");
    redraw();
  } else if (file) {
    edit((await file.text()).replace(/\r\n?/g, "\n"));
  }
  target.value = "";
}

const failure = (message) => ({ problems: [{ line: 0, message }], warnings: [] });
const send = (step, body) => ask(step, body).catch((fault) => failure(sentence(fault.message)));

async function check() {
  const { text } = draft;
  const outcome = await send("check", { text });
  if (draft.text === text) draft.outcome ??= outcome;
  redraw();
}

async function submit(step) {
  const { text } = draft;
  draft.busy = step;
  redraw();
  const outcome = await send(step, { text, seal: draft.outcome?.seal });
  draft.busy = null;
  if (draft.text === text) {
    Object.assign(draft, {
      outcome,
      replanned: step === "apply" && Boolean(outcome.seal) && !outcome.applied,
    });
  }
  refresh();
}
