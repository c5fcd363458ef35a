const numbers = require("fs").readFileSync(0, "utf8").split(/\s+/).filter(Boolean).map(Number);
if (numbers.length === 0) {
  console.log("no numbers");
  process.exitCode = 1;
} else {
  console.log(`count: ${numbers.length}`);
  console.log(`mean: ${numbers.reduce((sum, number) => sum + number) / numbers.length}`);
}
