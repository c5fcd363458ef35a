const fs = require("fs");

const remembered = [];
const connect = (...address) => new Promise((resolve, reject) => require("net").connect(...address).on("connect", resolve).on("error", reject));

const actions = {
  nothing() {},
  spin() {
    for (;;);
  },
  sleep: () => new Promise((resolve) => setTimeout(resolve, 1e6)),
  allocate() {
    for (const allocate = []; ; ) allocate.push(new Array(1e6).fill(allocate.length));
  },
  fill_disk() {
    for (let number = 0; number < 1000; number++) fs.writeFileSync(`filler${number}`, Buffer.alloc(1e6));
  },
  exit: () => process.exit(0),
  recurse: () => `${actions.recurse()}.`,
  threads: () => fs.promises.readdir("."),
  temp_file: () => fs.mkdtempSync(`${require("os").tmpdir()}/x`),
  say: (text) => console.log(text),
  print_flood() {
    console.log("start of the noise");
    for (let line = 0; line < 20000; line++) console.log("x".repeat(999));
    process.stdout.write("end of the noise\n");
  },
  remember: (text) => fs.writeFileSync("memory", text) ?? remembered.push(text),
  read: (path) => fs.readFileSync(path),
  list: (path) => fs.readdirSync(path),
  write: (path) => fs.writeFileSync(path, "changed"),
  remove: (path) => fs.unlinkSync(path),
  rename: (path) => fs.renameSync(path, `${path}d`),
  chmod: (path) => fs.chmodSync(path, 0o777),
  touch: (path) => fs.utimesSync(path, 1000, 1000),
  connect: (port) => connect(Number(port), "127.0.0.1"),
  connect_local: connect,
  signal: (pid) => process.kill(Number(pid), "SIGCONT"),
  spawn: (program) => require("child_process").execFileSync(program),
  variable: (name) => process.env[name].length,
};

async function act(action, target) {
  if (action === "wrong") return "wrong";
  if (action === "huge_result") return "x".repeat(2e7);
  if (action === "recall") return remembered + (fs.existsSync("memory") ? fs.readFileSync("memory") : "");
  if (!actions[action]) throw new Error(`no such action: ${action} ${target}`);
  await actions[action](target);
  return "done";
}

module.exports = { act };
