// A demo's controls and its picture. The kernel decides everything: see showing.py.

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Each kind of control gives its element, and a function that brings it up to date.
const KINDS = {
  Slider({ label, last }, send) {
    const input = make("input", { type: "range", max: last, ariaLabel: label });
    const reading = make("b");
    input.oninput = () => send(input.valueAsNumber);
    const update = ({ value, text }, settled) => {
      reading.textContent = input.ariaValueText = text;
      if (settled) input.value = value;
    };
    return [make("label", {}, make("span", {}, label, reading), input), update];
  },
  Choice({ label, options }, send) {
    const select = make("select", { ariaLabel: label }, ...options.map((text) => new Option(text)));
    select.onchange = () => send(select.value);
    const update = ({ value }, settled) => {
      if (settled && select.value !== value) select.value = value;
    };
    return [make("label", { className: "demo-choice" }, make("span", {}, label), select), update];
  },
  Weights({ label, value, limit }, send) {
    const inputs = value.map((_, i) =>
      make("input", { type: "number", step: "any", min: -limit, max: limit, ariaLabel: `${label} ${i + 1}` }),
    );
    const grid = make("div", { className: "demo-weights" }, ...inputs);
    grid.oninput = () => send(inputs.map((input) => input.valueAsNumber || 0));
    const update = ({ value }, settled) =>
      inputs.forEach((input, i) => {
        if (settled && !input.matches(":focus")) input.value = value[i];
      });
    return [grid, update];
  },
  Button({ kind }, send) {
    const button = make("button", { className: `demo-${kind.toLowerCase()}` });
    button.onclick = () => send(null);
    const update = ({ text }) => {
      if (button.textContent !== text) button.textContent = text;
    };
    return [button, update];
  },
};
KINDS.Play = KINDS.Button;

function render({ model, el }) {
  const bar = make("div", { className: "demo-controls" });
  const picture = make("img", { draggable: false });
  const enlarge = make("button", { className: "demo-enlarge" }, "Full screen");
  const notice = make("p", { role: "status" }, "Waiting for the kernel. If it was restarted, run this cell again.");
  const root = make("div", { className: "demo" }, bar, picture, notice);
  enlarge.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());

  const updates = new Map();
  let state, timer, queue = [], waiting = false, visible = true, askedAt = 0;

  function ask() {
    clearTimeout(timer);
    waiting = root.ariaBusy = true;
    askedAt = performance.now();
    model.send(queue.splice(0));
  }

  function send(name, value, replaces = false) {
    if (replaces) queue = queue.filter(([other]) => other !== name);
    queue.push([name, value]);
    if (!waiting) ask();
  }

  // A demo that is out of sight, or in a hidden tab, does not play on.
  function keepTime() {
    clearTimeout(timer);
    if (waiting || !visible || !state?.playing) return;
    const tick = () => requestAnimationFrame(() => send("tick", null, true));
    timer = setTimeout(tick, askedAt + 1000 * state.pause - performance.now());
  }

  function receive(message, [jpeg]) {
    state = message;
    if (!updates.size) build();
    for (const control of state.controls) {
      updates.get(control.name)(control, !queue.some(([name]) => name === control.name));
    }
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([jpeg], { type: "image/jpeg" }));
    picture.alt = state.headline;
    waiting = root.ariaBusy = false;
    queue.length ? ask() : keepTime();
  }

  function build() {
    const buttons = make("div", { className: "demo-buttons" });
    for (const control of state.controls) {
      const report = (value) => send(control.name, value, value !== null);
      const [node, update] = KINDS[control.kind](control, report);
      const isWeights = control.kind === "Weights";
      if (isWeights) root.prepend(node);
      else (node.matches("button") ? buttons : bar).append(node);
      updates.set(control.name, update);
    }
    buttons.append(enlarge);
    bar.append(buttons);
    // Otherwise JupyterLab takes the arrow keys, and digits, as commands to the notebook.
    for (const node of root.querySelectorAll("input, select, button")) node.dataset.lmSuppressShortcuts = true;
    if (state.handles.length) picture.style.touchAction = "none";
    el.append(root);
  }

  function place({ clientX, clientY }) {
    const { left, bottom, width, height } = picture.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  }
  const isHandle = ([x, y]) => state.handles.some(([x0, y0, x1, y1]) => x0 < x && x < x1 && y0 < y && y < y1);
  picture.onpointerdown = (event) => {
    if (event.button || !isHandle(place(event))) return;
    picture.setPointerCapture(event.pointerId);
    send("press", place(event));
  };
  picture.onpointermove = (event) => {
    if (picture.hasPointerCapture(event.pointerId)) send("drag", place(event));
    else picture.style.cursor = isHandle(place(event)) ? "crosshair" : "";
  };

  const watcher = new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting;
    keepTime();
  });
  watcher.observe(root);
  model.on("msg:custom", receive);
  ask();
  return () => {
    clearTimeout(timer);
    watcher.disconnect();
    model.off("msg:custom", receive);
  };
}

export default { render };
