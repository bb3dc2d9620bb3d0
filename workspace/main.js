// The devices, and the page of the chosen one.

/** @type {Device | undefined} */
let current;
/** @type {Json[]} */
let knownDevices = [];

/** @param {string} selector @returns {string} */
function nameOf(selector) {
  if (selector === "local") return "This computer";
  return knownDevices.find(({ device }) => device === selector)?.name ?? selector;
}

function drawDevices() {
  redraw(byId("devices"), [knownDevices, current?.selector], () =>
    knownDevices.map(({ device, online }) => {
      const tab = button(nameOf(device), () => show(device), online === false ? "offline" : "");
      tab.title = device;
      tab.ariaCurrent = device === current?.selector ? "page" : null;
      return tab;
    }),
  );
}

/** @param {Json} info of device_info */
function deviceFacts(info) {
  return [
    fact("System", `${info.os} ${info.os_version}`),
    fact("Processor", String(info.cpu_architecture)),
    info.has_gpu && fact("GPU", String(info.gpu_vendor)),
    fact("Disk", `${bytes(info.disk_used_bytes)} of ${bytes(info.disk_total_bytes)}`),
    info.battery && fact("Battery", `${Math.round(info.battery.percent)} %`),
    fact("Agent", String(info.version)),
  ];
}

/** @param {string} selector */
function show(selector) {
  current?.leaving.abort();
  const device = (current = new Device(selector));
  const [name, facts] = [el("h1", "", nameOf(selector)), el("dl", "facts")];
  const [state, trouble, panels] = [el("span"), el("div"), el("div", "panels")];
  const title = el("div", "name", el("div", "row", name, state), el("small", "", selector));
  fill(state, pill("Connecting"));
  fill(byId("device"), el("div", "summary", title, facts), trouble, panels);
  drawDevices();
  /** @type {ReturnType<typeof robotsPanel> | undefined} */
  let robots;

  /** What the device allows decides the controls, so they wait for its first answer. */
  function begin() {
    const made = robotsPanel(device);
    const left = el("div", "column", appsPanel(device), metricsPanel(device), camerasPanel(device));
    fill(panels, made.section, left, logsPanel(device));
    const describe = async () => fill(facts, ...deviceFacts(await device.read("device_info")));
    repeat(device.signal, 15000, describe, () => fill(facts));
    return made;
  }

  const boot = button("Start it", () => call("simulator_start", { name: selector }), "primary");
  const stopped = el("div", "panel", empty("This virtual device is stopped", ""));

  function showStopped() {
    if (device.may("simulators:manage") && !boot.isConnected) stopped.firstChild?.appendChild(boot);
    fill(state, pill("Stopped"));
    if (!stopped.isConnected) fill(trouble, stopped);
  }

  async function survey() {
    const overview = await device.read("open_workspace");
    listedTools = new Set(overview.listed ?? listedTools);
    device.scopes = overview.scopes;
    if (overview.stopped) return showStopped();
    if (overview.problem) throw new Error(overview.problem);
    seenRobots.set(
      selector,
      overview.robots.map((/** @type {Json} */ robot) => robot.prefix),
    );
    (robots ??= begin()).show(overview.robots);
    fill(name, nameOf(selector));
    fill(state, pill("Connected", "good"));
    fill(trouble);
  }
  device.refreshers.push(
    repeat(device.signal, 1000, survey, (error) => {
      fill(state, pill("Unreachable", "bad"));
      fill(trouble, el("div", "panel", empty("The device does not answer", messageOf(error))));
    }),
  );
}

async function start() {
  const forever = new AbortController().signal;
  const asked = await transport.opened;
  /** @param {string} title @param {string} text */
  const explain = (title, text) =>
    current || fill(byId("device"), el("div", "panel", empty(title, text)));
  /** @param {string | undefined} selector */
  const choose = (selector) => current || !selector || show(selector);
  choose(asked);
  repeat(
    forever,
    5000,
    async () => {
      if (!current) choose((await poll("wendy_status", {}, forever)).device);
      knownDevices = (await poll("device_list", { max_bytes: 200000 }, forever)).devices;
      drawDevices();
      if (knownDevices.length) explain("Choose a device", "They are at the top of the page.");
      else explain("No devices", "This server's policy allows none yet.");
    },
    (error) => explain("Cannot reach reins", messageOf(error)),
  );
}

byId("stop").onclick = stopRobots;
addEventListener("keydown", ({ key, repeat: held }) => key === "Escape" && !held && stopRobots());
start();
