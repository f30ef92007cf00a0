// What is pasted stays in the page, and goes to the kernel as a message. None of it is put into the model.

const LIMIT = 2 ** 20;
const FORM = `
  <label class="kl-wide">Paste a configuration file, or a client's start-up log
    <textarea rows="9" spellcheck="false" autocomplete="off" wrap="off" placeholder="acks=1&#10;key.serializer=…"></textarea>
  </label>
  <div class="kl-row">
    <label>Or choose files <input type="file" multiple></label>
    <button data-action="clear">Clear</button>
  </div>
  <details>
    <summary>Settle what the files leave open</summary>
    <div class="kl-row">
      <label>--client
        <select name="client"><option value="">from the files</option><option>java</option><option>librdkafka</option></select>
      </label>
      <label>--profile <input name="profile" size="8" autocomplete="off"></label>
      <label>--pick <input name="pick" size="12" autocomplete="off"></label>
      <label>--set <input name="settings" size="28" autocomplete="off" placeholder="topic.min.insync.replicas=2"></label>
    </div>
  </details>
  <div class="kl-row">
    <button data-action="check" class="kl-main">Try it on the cluster</button>
    <button data-action="read">Only read it</button>
    <button data-action="stop">Stop</button>
    <progress></progress> <span role="status"></span>
  </div>
  <div role="alert"></div>
  <div class="kl-result"></div>`;

function render({ model, el }) {
  el.classList.add("kl-paste");
  el.dataset.lmSuppressShortcuts = "true";
  el.innerHTML = FORM;
  const one = (selector) => el.querySelector(selector);

  async function send(action) {
    const pasted = one("textarea").value;
    const files = [...(pasted.trim() ? [new File([pasted], "")] : []), ...one("[type=file]").files];
    const fields = Object.fromEntries([...el.querySelectorAll("[name]")].map((field) => [field.name, field.value]));
    try {
      // One byte past the limit is enough for the kernel to refuse a file.
      const buffers = await Promise.all(files.map((file) => file.slice(0, LIMIT + 1).arrayBuffer()));
      model.send({ action, names: files.map((file) => file.name), ...fields }, undefined, buffers);
    } catch {
      one("[role=alert]").textContent = "A file has changed since you chose it. Choose it again.";
    }
  }

  function showState() {
    const busy = model.get("busy");
    for (const button of el.querySelectorAll("[data-action=check], [data-action=read]")) button.disabled = busy;
    for (const node of el.querySelectorAll("[data-action=stop], progress, [role=status]")) node.hidden = !busy;
    one("progress").value = model.get("fraction");
    one("[role=status]").textContent = model.get("status");
    one("[role=alert]").textContent = model.get("problem");
    if (/--(client|profile|pick)/.test(model.get("problem"))) one("details").open = true;
  }

  function showResult() {
    one(".kl-result").innerHTML = model.get("html");
  }

  el.addEventListener("click", ({ target }) => {
    const action = target.dataset.action;
    if (action === "clear") one("textarea").value = one("[type=file]").value = "";
    else if (action === "stop") model.send({ action });
    else if (action) send(action);
  });
  for (const name of ["busy", "status", "fraction", "problem"]) model.on(`change:${name}`, showState);
  model.on("change:html", showResult);
  showState();
  showResult();
}
