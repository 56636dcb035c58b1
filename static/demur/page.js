// What every page does: report failed requests, and work its small controls.
import { csrfToken } from "./csrf.js";

const trouble = document.getElementById("trouble");

function causeOf(request) {
  if (!request.status) return "The server cannot be reached.";
  const isJson = request.getResponseHeader("Content-Type")?.includes("json");
  return isJson ? JSON.parse(request.responseText).detail : `The server answered with error ${request.status}.`;
}

function showTrouble({ detail }) {
  const { status } = detail.xhr;
  const mayRetry = detail.requestConfig.verb === "post" && (!status || status === 401 || status >= 500);
  const advice = mayRetry ? " What you entered is still here: try again." : "";
  document.getElementById("trouble-text").textContent = causeOf(detail.xhr) + advice;
  document.getElementById("trouble-sign-in").hidden = status !== 401;
  trouble.hidden = false;
  // A poll that is chained to the last answer would otherwise end here.
  if (detail.elt.matches("[hx-trigger^=load]")) {
    setTimeout(() => htmx.ajax("GET", detail.elt.getAttribute("hx-get"), { source: detail.elt }), 3000);
  }
}

for (const name of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, showTrouble);
}
document.addEventListener("htmx:afterSwap", () => (trouble.hidden = true));
document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress[data-upload]");
  if (bar && detail.total) bar.value = detail.loaded / detail.total;
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-rechecks]")) htmx.trigger(target.form, "recheck");
  if (target.matches("[data-ticks-all]")) {
    for (const box of target.form.querySelectorAll("[name=uid]")) box.checked = target.checked;
  }
});

// A form that is answered with a file leaves the page as it was.
document.addEventListener("submit", ({ target }) => {
  if (target.dataset.outdates) htmx.trigger(`#${target.dataset.outdates}`, "stale");
});

document.addEventListener("keydown", (event) => {
  if (event.key !== " " || !document.body.matches(".blurring")) return;
  if (event.target.matches("input:not([type=radio]), textarea, select, button, summary")) return;
  const blurred = event.target.closest(".response") ?? document.querySelector(".response:not(.revealed)");
  if (!blurred || blurred.matches(".revealed")) return;
  blurred.classList.add("revealed");
  event.preventDefault();
});

document.addEventListener("click", async (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.contains(event.target)) menu.open = false;

  event.target.closest(".response")?.classList.add("revealed");

  const button = event.target.closest("button");
  if (!button) return;
  const { confirm: question, copy, toggleRaw } = button.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (toggleRaw !== undefined) document.body.classList.toggle("showing-raw");
  if (copy) {
    const field = document.getElementById(copy);
    field.select();
    // Browsers offer the clipboard only on https and loopback.
    await navigator.clipboard?.writeText(field.value);
    button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl-C";
  }
});
