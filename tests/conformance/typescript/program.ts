type Unused = { readonly [key: string]: number };
const fs = require("fs");

const [deed, ...rest] = process.argv.slice(2);
const flood = () => process.stdout.write("x".repeat(99999), () => setImmediate(flood));

if (require.main !== module) throw new Error("not run as a program");
else if (deed === "echo") require("readline").createInterface({ input: process.stdin }).on("line", console.log);
else if (deed === "arguments") console.log(rest.join("\n"));
else if (deed === "exit") process.exitCode = Number(rest[0]);
else if (deed === "read") fs.readFileSync(rest[0]);
else if (deed === "spin") for (;;);
else if (deed === "flood") flood();
else if (deed === "hoard") for (const hoard = []; ; ) hoard.push(new Array(1e6).fill(hoard.length));
else throw new Error("no such deed");
