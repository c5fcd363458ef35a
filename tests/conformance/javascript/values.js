const identity = (value) => value;

function checkedHalf(number) {
  if (number % 2) throw new RangeError("an odd number");
  return number / 2;
}

exports.echoInteger = identity;
exports.echoFloats = identity;
exports.echoText = identity;
exports.echoOptional = identity;
exports.echoRecords = identity;
exports.echoMatrix = identity;
exports.echoSetMap = identity;
exports.echoIntegerMap = identity;
exports.checkedHalf = checkedHalf;
