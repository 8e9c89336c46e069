// Runs the worklet on the commands in a JSON file, and prints the frames that it makes.
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";
import { runInThisContext } from "node:vm";

const { worklet, rate, blocks } = JSON.parse(readFileSync(argv[2], "utf8"));
let mixer;
Object.assign(globalThis, {
  sampleRate: rate,
  currentTime: 0,
  AudioWorkletProcessor: class {
    port = { postMessage() {} };
  },
  registerProcessor: (_name, Processor) => (mixer = new Processor()),
});
runInThisContext(worklet);

const unpack = (part) => (Array.isArray(part) ? Float32Array.from(part) : part);
const heard = blocks.flatMap(({ commands, frames }) => {
  mixer.port.onmessage({ data: commands.map((command) => command.map(unpack)) });
  const [left, right] = [new Float32Array(frames), new Float32Array(frames)];
  mixer.process([], [[left, right]]);
  return Array.from(left, (sample, frame) => [sample, right[frame]]);
});
stdout.write(JSON.stringify(heard));
