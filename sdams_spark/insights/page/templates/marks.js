// A reader's marks on quotes, which are downloaded as a coded file for `--coded`.

/** For each review, whether each theme that was marked is right. */
const marked = new Map();
let hasUnsavedMarks = false;

function markButtons(domain, { id, text }, theme) {
  const key = JSON.stringify([domain.name, id, text]), current = () => marked.get(key)?.get(theme.name);
  const buttons = [true, false].map(isRight => button(isRight ? "Right" : "Wrong", () => {
    const own = marked.get(key) ?? new Map();
    if (current() === isRight) own.delete(theme.name);
    else own.set(theme.name, isRight);
    if (own.size) marked.set(key, own);
    else marked.delete(key);
    hasUnsavedMarks = marked.size > 0;
    showPressed();
    offerMarks();
  }));
  const showPressed = () => buttons.forEach((each, at) => { each.ariaPressed = current() === !at; });
  showPressed();
  return html("span", { class: "actions marking", role: "group", "aria-label": `Is this about ${quoted(theme.name)}?` }, buttons);
}

function offerMarks() {
  const count = sum([...marked.values()].map(each => each.size));
  document.querySelector("#marks").replaceChildren(...(count ? [button(`Download ${counted(count, "mark")}`, downloadMarks)] : []));
}

function downloadMarks() {
  const names = (own, isRight) => [...own.keys()].filter(name => own.get(name) === isRight).join("; ");
  const rows = [...marked].map(([key, own]) => [...JSON.parse(key), names(own, true), names(own, false), "mark"]);
  downloadCsv(["marks"], [["domain", "id", "text", "themes", "not_themes", "drawn"], ...rows]);
  hasUnsavedMarks = false;
  announce("Give this file to --coded, and the next page will follow it.");
}

addEventListener("beforeunload", event => hasUnsavedMarks && event.preventDefault());
