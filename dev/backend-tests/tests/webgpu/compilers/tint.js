// Prints whatever Tint, Chrome's compiler, says about each file, warnings too. It needs no driver.
import { readFileSync } from "node:fs";
import { create } from "webgpu";

const gpu = create(["backend=null"]);
// Dawn lasts only as long as something refers to `gpu`.
Object.assign(globalThis, { gpu });
const device = await (await gpu.requestAdapter())?.requestDevice();
if (!device) throw new Error("Dawn has no null device");

for (const path of process.argv.slice(1)) {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code: readFileSync(path, "utf8") });
  for (const { lineNum, message } of (await module.getCompilationInfo()).messages) {
    console.log(`${path}:${lineNum}: ${message}`);
  }
  await device.popErrorScope();
}
console.log("done");
process.exit();
