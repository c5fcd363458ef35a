type Unused = { readonly [key: string]: number };
const same = (value) => value;

function checkedHalf(number: any) {
  if (number % 2) throw new RangeError("an odd number");
  return number / 2;
}

exports.integers = same;
exports.floats = same;
exports.texts = same;
exports.maybe = same;
exports.records = same;
exports.grid = same;
exports.counts = same;
exports.numbered = same;
exports.checkedHalf = checkedHalf;
