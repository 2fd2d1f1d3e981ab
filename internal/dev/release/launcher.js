#!/usr/bin/env node
// Runs the native byline from this platform's package. Hooks never pass through here.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { dirname, join } = require("node:path");
const { isatty } = require("node:tty");
const { name, version, optionalDependencies } = require("./package.json");

// npx keeps each package that it has run in a folder of its cache.
const npxFolder = __dirname.match(/^.*[\\/]_npx[\\/][^\\/]+/)?.[0];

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
  const folder = findPackage(wanted);
  if (!folder) {
    const remedy = npxFolder
      ? `Delete ${npxFolder}, and run: npx --include=optional ${name}@${version}`
      : `Install again with: npm install --include=optional ${name}@${version} (add --global if you did before)`;
    fail(
      `the package ${wanted}, which holds the programs for this system, is not installed at version ${version}.\n` +
        "npm leaves it out with --omit=optional, or with a lock file or node_modules from another system.\n" +
        remedy,
    );
  }
  return join(folder, "bin", process.platform === "win32" ? "byline.exe" : "byline");
}

/**
 * Node also looks in the folders above, where another project may have another version.
 * @param {string} wanted
 * @returns {string | undefined} the folder of that package, if it has the launcher's version
 */
function findPackage(wanted) {
  try {
    const manifest = require.resolve(`${wanted}/package.json`);
    return require(manifest).version === version ? dirname(manifest) : undefined;
  } catch {
    return undefined;
  }
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${program}: ${error.message}`));

const onTerminal = [0, 1, 2].some(isatty);
const fromKeys = ["SIGINT", "SIGQUIT"];
for (const signal of [...fromKeys, "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    // A terminal sends its keys' signals to the child too, and a second one would end it before it has tidied up.
    if (!onTerminal || !fromKeys.includes(signal)) {
      child.kill(signal);
    }
  });
}
child.on("exit", (code, signal) => {
  // These two are a newcomer's first commands, and both suggest others.
  if (npxFolder && code === 0 && ["import", "install"].includes(process.argv[2])) {
    console.error(`npx put no \`byline\` on your PATH. Type \`npx ${name}\` in its place, or run \`npm install --global ${name}\`.`);
  }
  process.exit(signal ? 128 + constants.signals[signal] : code);
});
