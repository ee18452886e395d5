// Reads frames, one a line as `[1, 2, 3]`, and prints each reading in lux.
// usage: node receive.js light.js

var BITS = 9;

/**
 * A LoRaWAN payload formatter: paste it after the generated light.js.
 * @param {{bytes: number[]}} input
 * @returns {{data: {lux: number[]}}}
 */
function decodeUplink(input) {
    var lux = [];
    for (var bit = 0; bit + BITS <= input.bytes.length * 8; bit += BITS) {
        lux.push(light_to_f32(light_read(input.bytes, bit)));
    }
    return { data: { lux: lux } };
}

var fs = require("fs");
require("vm").runInThisContext(fs.readFileSync(process.argv[2], "utf8"));
fs.readFileSync(0, "utf8").trim().split("\n").forEach(function (line) {
    console.log(decodeUplink({ bytes: JSON.parse(line) }).data.lux.join("\n"));
});
