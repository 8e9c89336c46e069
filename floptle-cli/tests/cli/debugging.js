// Debugs the game of debugging.rs, and prints what it printed.
/* global process */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";

import { DebugClient } from "@vscode/debugadapter-testsupport";

const [program, way, folder] = process.argv.slice(2);
const options = way === "streams" ? ["--debug"] : ["--debug-port", "0", "--digest"];
const game = spawn(program, ["run", folder, "--headless", "--ticks", "201", ...options]);
process.on("exit", () => game.kill());
const client = new DebugClient("", "", "floptle");
client.defaultTimeout = 60_000;

let printed = "";
const logged = [];
client.on("output", ({ body }) => body.category === "console" && logged.push(body.output));
if (way === "streams") {
  client.on("output", ({ body }) => body.category === "stdout" && (printed += body.output));
  client.connect(game.stdout, game.stdin);
} else {
  game.stdout.on("data", (text) => (printed += text));
  let greeting = "";
  while (!greeting.includes("\n")) greeting += await once(game.stderr, "data");
  const port = Number(greeting.trim().split(":").at(-1));
  // What a web page could send is turned away, and the adapter goes on waiting.
  const stray = connect(port, "127.0.0.1").on("error", () => {});
  await new Promise((resolve) => stray.end("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}").resume().on("close", resolve));
  await client.start(port);
}

const threadId = 1;
const setBreakpoints = async (file, breakpoints) => (await client.setBreakpointsRequest({ source: { path: join(folder, file) }, breakpoints })).body.breakpoints;
const value = async (expression, frameId = 1) => (await client.evaluateRequest({ expression, frameId })).body.result;
const variables = async (variablesReference) => (await client.variablesRequest({ variablesReference })).body.variables;

async function go(command, reason, ...calls) {
  const [stop] = await Promise.all([client.waitForEvent("stopped"), client.send(command, { threadId })]);
  const { stackFrames } = (await client.stackTraceRequest({ threadId })).body;
  assert.deepEqual([stop.body.reason, ...stackFrames.map(({ name, source, line }) => `${name} ${source.name}:${line}`)], [reason, ...calls]);
}

assert((await client.initializeRequest()).body.supportsStepBack);
await client.launchRequest({});
await setBreakpoints("main.luau", [{ line: 7, condition: "count == 3 or count == 150" }, { line: 9, condition: "count == 2", logMessage: "twice is {twice}" }]);
await go("configurationDone", "breakpoint", "update main.luau:7");
assert.deepEqual([await value("count"), await value("box.pos.x"), logged], ["3", "4", ["twice is 4\n"]]);
await assert.rejects(value("missing.field"), /nil/);
assert.deepEqual((await setBreakpoints("lib.luau", [{ line: 99 }])).map((it) => it.verified), [false]);

await go("stepIn", "step", "double lib.luau:3", "update main.luau:7");
assert.deepEqual([await value("n + 1"), await value("count", 2)], ["4", "3"]);
await go("stepOut", "step", "update main.luau:8");
await go("next", "step", "update main.luau:9");
const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
assert.deepEqual((await variables(scopes[0].variablesReference)).map((it) => it.name), ["node", "dt", "twice"]);
const box = (await variables(scopes[1].variablesReference)).find((it) => it.name === "box");
assert.equal((await variables(box.variablesReference)).find((it) => it.name === "name").value, '"box"');

assert.equal(await value("box.pos.x"), "6");
await go("stepBack", "step", "update main.luau:8");
assert.equal(await value("box.pos.x"), "4");

await go("continue", "breakpoint", "update main.luau:7");
assert.equal(await value("count"), "150");
await go("reverseContinue", "breakpoint", "update main.luau:7");
assert.deepEqual([await value("count"), await value("box.pos.x")], ["3", "4"]);
await setBreakpoints("main.luau", []);

await go("continue", "exception", "double lib.luau:3", "update main.luau:11");
assert.match((await client.exceptionInfoRequest({ threadId })).body.description, /arithmetic/);
assert.equal(await value("n[1]"), '"no number"');
const [exited] = await Promise.all([client.waitForEvent("exited"), client.continueRequest({ threadId })]);
assert.equal(exited.body.exitCode, 1);
await Promise.all([once(game, "close"), client.disconnectRequest()]);
process.stdout.write(printed, () => process.exit());
