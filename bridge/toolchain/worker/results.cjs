// This file keeps what has been worked out about a file, for as long as its whole project is in the same state.
//
// One edit's result is the state before the next, and a change that is previewed is checked again when it is written.
// Only texts are kept. The programs that they come from would take hundreds of megabytes each.

const { stateOf } = require("./programs.cjs");

/** @import { Program } from "typescript" */

const MAX_RESULTS = 20_000;

/**
 * The results, with the least recently used first.
 * @type {Map<string, unknown>}
 */
const results = new Map();

/**
 * Returns the result of `compute`, which must depend only on `program` and on `subject`.
 * @template T
 * @param {Program} program
 * @param {string} subject
 * @param {() => T} compute
 * @returns {T}
 */
function remembered(program, subject, compute) {
  const key = `${stateOf(program)} ${subject}`;
  const result = results.has(key) ? /** @type {T} */ (results.get(key)) : compute();
  results.delete(key);
  results.set(key, result);
  if (results.size > MAX_RESULTS) {
    const [oldest] = results.keys();
    results.delete(oldest);
  }
  return result;
}

module.exports = { remembered };
