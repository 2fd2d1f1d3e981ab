#!/usr/bin/env node
// Runs the native byline from this platform's package. Hooks never pass through here.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { dirname, join } = require("node:path");
const { isatty } = require("node:tty");
const { name, version, optionalDependencies } = require("./package.json");

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`byline: ${message}`);
  process.exit(1);
}

/** @returns {string} the path of the native byline */
function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const wanted = `${name}-${platform}`;
  if (!(wanted in optionalDependencies)) {
    const built = Object.keys(optionalDependencies).map((other) => other.slice(name.length + 1));
    fail(`there is no build for ${platform}, only for ${built.join(", ")}`);
  }
  try {
    const folder = dirname(require.resolve(`${wanted}/package.json`));
    return join(folder, "bin", process.platform === "win32" ? "byline.exe" : "byline");
  } catch {
    fail(
      `the package ${wanted}, which holds the programs for this system, is not installed.\n` +
        "npm leaves it out with --omit=optional, or with a lock file or node_modules from another system.\n" +
        `Install again with: npm install --include=optional ${name}@${version} (add --global if you did before)`,
    );
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${program}: ${error.message}`));

const onTerminal = [0, 1, 2].some(isatty);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // A terminal sends Ctrl-C to the child too, and a second one would end it before it has tidied up.
    if (signal !== "SIGINT" || !onTerminal) {
      child.kill(signal);
    }
  });
}
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
