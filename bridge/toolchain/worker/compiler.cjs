// This file loads the project's own TypeScript, whose folder is the worker's only argument.

/** @type {typeof import("typescript")} */
const ts = require(String(process.argv[2]));

module.exports = { ts };
