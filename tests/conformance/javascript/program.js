const fs = require("fs");

const [action, ...actionArguments] = process.argv.slice(2);
const printForever = () => process.stdout.write("x".repeat(99999), () => setImmediate(printForever));

if (require.main !== module) throw new Error("not run as a program");
else if (action === "echo") require("readline").createInterface({ input: process.stdin }).on("line", console.log);
else if (action === "arguments") console.log(actionArguments.join("\n"));
else if (action === "exit") process.exitCode = Number(actionArguments[0]);
else if (action === "read") fs.readFileSync(actionArguments[0]);
else if (action === "busy_loop") for (;;);
else if (action === "print_forever") printForever();
else if (action === "allocate") for (const allocations = []; ; ) allocations.push(new Array(1e6).fill(allocations.length));
else throw new Error("no such action");
