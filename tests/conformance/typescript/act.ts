type Unused = { readonly [key: string]: number };
const fs = require("fs");

const storedState = [];
const connectSocket = (...address) => new Promise((resolve, reject) => require("net").connect(...address).on("connect", resolve).on("error", reject));

const actions = {
  noop() {},
  busy_loop() {
    for (;;);
  },
  sleep: () => new Promise((resolve) => setTimeout(resolve, 1e6)),
  allocate() {
    for (const allocations = []; ; ) allocations.push(new Array(1e6).fill(allocations.length));
  },
  fill_disk() {
    for (let number = 0; number < 1000; number++) fs.writeFileSync(`filler${number}`, Buffer.alloc(1e6));
  },
  exit: () => process.exit(0),
  recurse: () => `${actions.recurse()}.`,
  start_threads: () => fs.promises.readdir("."),
  create_temp_file: () => fs.mkdtempSync(`${require("os").tmpdir()}/x`),
  print_text: (text) => console.log(text),
  print_large() {
    console.log("start of the noise");
    for (let line = 0; line < 20000; line++) console.log("x".repeat(999));
    process.stdout.write("end of the noise\n");
  },
  store_state: (text) => fs.writeFileSync("state", text) ?? storedState.push(text),
  read: (path) => fs.readFileSync(path),
  list: (path) => fs.readdirSync(path),
  write: (path) => fs.writeFileSync(path, "changed"),
  remove: (path) => fs.unlinkSync(path),
  rename: (path) => fs.renameSync(path, `${path}d`),
  chmod: (path) => fs.chmodSync(path, 0o777),
  touch: (path) => fs.utimesSync(path, 1000, 1000),
  connect: (port) => connectSocket(Number(port), "127.0.0.1"),
  connect_unix: connectSocket,
  signal: (pid) => process.kill(Number(pid), "SIGCONT"),
  spawn: (program) => require("child_process").execFileSync(program),
  read_env: (name) => process.env[name].length,
};

async function runAction(action: any, target: any) {
  if (action === "return_incorrect") return "incorrect";
  if (action === "return_large") return "x".repeat(2e7);
  if (action === "load_state") return storedState + (fs.existsSync("state") ? fs.readFileSync("state") : "");
  if (!actions[action]) throw new Error(`no such action: ${action} ${target}`);
  await actions[action](target);
  return "done";
}

module.exports = { runAction };
