#!/usr/bin/env node
// Runs the binary from the package that npm installed for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const platformPackage = `mcplumb-${process.platform}-${process.arch}`;
const file = process.platform === "win32" ? "mcplumb.exe" : "mcplumb";

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`error: ${message}`);
  process.exit(2);
};

function findBinary() {
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/${file}`);
  } catch {
    fail(
      `the package ${platformPackage} is not installed; reinstall mcplumb with its optional ` +
        "dependencies, or build it with cargo if there is no binary for this platform",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

// mcplumb stops the servers that it started, so it must see the signals that end this process.
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) {
  process.on(signal, () => child.kill(signal));
}

child.on("error", (error) => fail(`cannot run mcplumb: ${error.message}`));
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
