// This file tells whether an edit changes nothing but prose in comments, which can make no error under any options.

const { ts } = require("./compiler.cjs");

/** @import { SourceFile } from "typescript" */

/**
 * Matches a line that is blank, is a `//` comment, or is inside a doc comment. It leaves out what the compiler may read:
 * a tag such as `@ts-ignore`, a `///` directive, and the end of a `{@link}`. A tag that concerns the next line passes
 * over these lines too.
 */
const PROSE_LINE = /^\s*(\/\/(?!\/)[^@{}]*|\*[^@{}/]*)?$/;
/** JavaScript has its types in comments, so it does not count. */
const TYPESCRIPT_NAME = /\.[cm]?tsx?$/;

const printer = ts.createPrinter({ removeComments: true });

/**
 * Whether `file` differs from its `oldText` only by lines of prose.
 * @param {SourceFile | undefined} file
 * @param {string | null} oldText
 * @returns {boolean}
 */
function differsOnlyInProse(file, oldText) {
  if (file === undefined || oldText === null || file.isDeclarationFile || !TYPESCRIPT_NAME.test(file.fileName)) {
    return false;
  }
  if (withoutProse(file.text) !== withoutProse(oldText)) {
    return false;
  }
  // A line that looks like a comment can be inside a string, or can go on with a multiplication.
  return printedCode(file, file.text) === printedCode(file, oldText);
}

/**
 * @param {string} text
 * @returns {string}
 */
function withoutProse(text) {
  const lines = text.split("\n");
  return lines.filter((line) => !PROSE_LINE.test(line)).join("\n");
}

/**
 * Parses `text` as a version of `file`, and prints it without its comments.
 * @param {SourceFile} file
 * @param {string} text
 * @returns {string}
 */
function printedCode(file, text) {
  const setsParents = true;
  return printer.printFile(ts.createSourceFile(file.fileName, text, file.languageVersion, setsParents));
}

module.exports = { differsOnlyInProse };
