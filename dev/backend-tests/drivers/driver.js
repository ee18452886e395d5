// Answers calls on standard input; src/runner/process.rs describes the exchange.
"use strict";
const assert = require("node:assert");
const fs = require("node:fs");
const vm = require("node:vm");

const REFUSED = 0xffffffff;
const ES5 = `Array Boolean Date Error EvalError Function Infinity JSON Math NaN Number Object RangeError
  ReferenceError RegExp String SyntaxError TypeError URIError isFinite isNaN parseFloat parseInt
  undefined abs acos asin atan atan2 ceil cos exp floor log max min pow random round sin sqrt tan`;

// All formats are one script, in a context that has lost every later global and Math function.
const context = vm.createContext();
const globals = vm.runInContext("this", context);
for (const scope of [globals.Math, globals]) {
  for (const name of Object.getOwnPropertyNames(scope)) {
    if (!ES5.split(/\s+/).includes(name)) Reflect.deleteProperty(scope, name);
  }
}
const files = fs.readdirSync(".").filter((file) => file.endsWith(".js"));
vm.runInContext(files.map((file) => fs.readFileSync(file, "utf8")).join(""), context);

/** @param {number} size */
function receive(size) {
  const buffer = Buffer.alloc(size);
  for (let at = 0; at < size; ) at += fs.readSync(0, buffer, at, size - at, null) || process.exit();
  return buffer;
}

/** @type {(name: string, input: Buffer, index: number) => number} */
function call(name, input, index) {
  const convert = context[name];
  if (name.endsWith("_from_f32")) return convert(input.readDoubleLE(8 * index));
  const word = (/** @type {number} */ at) => input.readUInt32LE(4 * (convert.length * index + at));
  if (name.endsWith("_operation")) return convert(word(0), word(1), word(2));
  if (!name.endsWith("_read")) return convert(word(0));

  const words = input.subarray(16 * index);
  const [length, offset] = [words.readUInt32LE(8), words.readInt32LE(12)];
  try {
    return convert([...words.subarray(0, length)], offset);
  } catch (error) {
    assert.match(String(error), RegExp(`^RangeError: .* bit ${offset} of a ${length}-byte frame`));
    return REFUSED;
  }
}

for (;;) {
  let line = "";
  while (!line.endsWith("\n")) line += receive(1);
  const [name, ...fields] = line.split(" ");
  const [count, , , inputSize, outputSize] = fields.map(Number);
  const [input, output] = [receive(inputSize), receive(outputSize)];

  const results = new (name.endsWith("_to_f32") ? Float32Array : Uint32Array)(output.buffer);
  const start = process.hrtime.bigint();
  for (let index = 0; index < count; index++) {
    const result = call(name, input, index);
    results[index] = Number.isNaN(result) ? NaN : result;
    assert(Object.is(results[index], result), `${name} gave ${result}`);
  }
  const elapsed = BigUint64Array.of(process.hrtime.bigint() - start);
  fs.writeFileSync(1, Buffer.concat([output, Buffer.from(elapsed.buffer)]));
}
