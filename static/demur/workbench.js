// The keyboard of the labelling and adjudication pages. A control names its key in data-key.
import { dropDraft, restoreDraft, saveDraft } from "./drafts.js";

const RIGHT_TO_LEFT = /^[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const IME_KEY_CODE = 229; // Safari ends a composition before it reports the Enter that ended it

htmx.config.timeout = 30000;

const bench = () => document.getElementById("bench");
let busy = false;

// By most words, as the server does for the item's text.
function setDirection(field) {
  const words = field.value.match(/\p{L}+/gu) ?? [];
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  field.dir = rightToLeft && 2 * rightToLeft >= words.length ? "rtl" : "ltr";
}

function prepare() {
  const form = bench();
  if (!form.matches(".bench")) return;
  if (form.dataset.draft) restoreDraft(form);
  if (form.elements.rationale) setDirection(form.elements.rationale);
  // Open a long conversation at its last turn, which is what the response answers.
  const pane = form.querySelector(".conversation");
  pane.scrollTop = pane.lastElementChild.offsetTop - pane.firstElementChild.offsetTop;
  scrollTo(0, 0);
  // In one column, a practice item's answer would be out of sight below it.
  form.querySelector(".feedback")?.scrollIntoView({ block: "center" });
}

function isComplete(form) {
  if (!form?.dataset.draft) return true;
  const hint = document.getElementById("hint");
  const { outcome, rationale } = form.elements;
  const needsRationale = form.querySelector("[data-needs-rationale]:checked, [data-required]");
  if (!outcome.value) {
    hint.textContent = "Choose an outcome first.";
  } else if (rationale && needsRationale && !rationale.value.trim()) {
    hint.textContent = "Say why in a few words, then press Enter.";
    rationale.focus();
  } else {
    return true;
  }
  return false;
}

// Where the layout has other symbols on a key (AZERTY digits, Arabic letters), its place counts.
function keyOf(event) {
  if (event.key === "Backspace") return "b";
  if (event.key === "Enter" || /^[a-z0-9?/]$/i.test(event.key)) {
    return event.key === "Enter" ? "Enter" : event.key.toLowerCase();
  }
  return event.code.match(/^(?:Digit|Key)(.)$/)?.[1].toLowerCase();
}

function scrollPane(event, direction) {
  const pane = bench().querySelector(event.shiftKey ? ".conversation" : ".response");
  const scrolled = pane && pane.scrollHeight > pane.clientHeight ? pane : window;
  scrolled.scrollBy({ top: direction * 0.4 * innerHeight });
}

// While a question has the focus, a digit answers it and moves to the next; 0 leaves it blank.
function answerQuestion(question, digit) {
  const choices = [...question.querySelectorAll("input")];
  if (digit > choices.length) return;
  choices.forEach((choice, index) => (choice.checked = index + 1 === digit));
  saveDraft(bench());
  if (question.nextElementSibling) question.nextElementSibling.focus();
  else question.blur();
}

function press(key) {
  if (key === "q") bench().querySelector(".question")?.focus();
  const question = document.activeElement.matches(".question") && document.activeElement;
  if (question && /\d/.test(key)) return answerQuestion(question, Number(key)) ?? true;
  const controls = document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  const control = [...controls].find((each) => !each.closest("[hidden]") && !each.matches(":disabled"));
  if (control?.matches("textarea")) control.focus();
  else control?.click();
  return Boolean(control);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === IME_KEY_CODE || event.altKey) return;
  const key = keyOf(event);
  const dialog = document.querySelector("dialog[open]");
  const typing = event.target.matches("textarea, dialog[open] :is(select, [type=search])");
  if (dialog && event.key === "Escape") return dialog.close(); // a search field would only clear
  if (dialog && typing) return;
  if (event.key === "Escape") return event.target.blur?.();
  if (typing && (key !== "Enter" || event.shiftKey)) return;
  if (!key || ((event.ctrlKey || event.metaKey) && key !== "Enter")) return;
  if (key === "Enter" && event.target.matches("a, button, summary")) return;
  if (dialog) {
    if (key === "?" || key === "g") dialog.close();
  } else if (key === "j" || key === "k") {
    scrollPane(event, key === "j" ? 1 : -1);
  } else if (busy || event.repeat || press(key)) {
    // A key that is held down, or pressed early, must not answer an item that nobody has read.
    event.preventDefault();
    if (!typing && event.target.matches("a, button, summary")) event.target.blur();
  }
});

document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("#bench button");
    if (!button) return;
    const saves = button.dataset.key === "Enter";
    if (event.detail > 1 || (saves && !isComplete(button.form))) {
      event.preventDefault();
      event.stopPropagation();
    } else if (button.dataset.opens) {
      const dialog = document.getElementById(button.dataset.opens);
      dialog.showModal();
      htmx.trigger(dialog, "opened");
    } else if ("closes" in button.dataset) {
      button.closest("dialog").close();
    }
    if (button.closest(".tools") && event.detail) button.blur(); // so that Enter still saves
  },
  { capture: true },
);

// A question that was clicked lets go of the keys, so that the next digit is an outcome.
document.addEventListener("pointerup", ({ target }) => target.closest(".question")?.blur());

document.addEventListener("input", ({ target }) => {
  if (!target.form?.dataset.draft) return;
  if (target.matches("textarea")) setDirection(target);
  document.getElementById("hint").textContent = "";
  saveDraft(target.form);
});

const replacesBench = ({ detail }) => detail.target?.id === "bench";
const isPoll = ({ detail }) => detail.elt.matches("div.idle");

document.addEventListener("htmx:beforeRequest", (event) => {
  if (!replacesBench(event) || isPoll(event)) return;
  busy = true;
  bench().querySelector("dialog")?.close(); // so that an error can be seen
});
document.addEventListener("htmx:beforeSwap", (event) => {
  const { target, isError, requestConfig } = event.detail;
  const answered = requestConfig.verb === "post" && requestConfig.formData.get("action") !== "comment";
  if (replacesBench(event) && !isError && answered) dropDraft(target);
});
document.addEventListener("htmx:afterSwap", (event) => {
  if (!replacesBench(event)) return;
  busy = false;
  // htmx gives the focus back to the new rationale, where the next digit would be typed.
  if (document.activeElement.matches("textarea, select")) document.activeElement.blur();
  prepare();
});
document.addEventListener("htmx:afterRequest", (event) => {
  if (!replacesBench(event)) return;
  busy = false;
  document.getElementById("trouble-move-on").hidden = ![404, 409].includes(event.detail.xhr.status);
});

prepare();
