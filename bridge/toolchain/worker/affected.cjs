// This file finds the files of a project in which an edit can have made an error.
//
// Importers see a file through its surface. If that is the same as before, the edit concerns that file alone. If not,
// it concerns every file that imports it, however indirectly.

const { ts } = require("./compiler.cjs");
const { remembered } = require("./results.cjs");
const { declaresGlobals, surfaceOf, wordsIn } = require("./surface.cjs");

/** @import { Program, SourceFile, StringLiteralLike } from "typescript" */

/**
 * @typedef {object} Change What an edit changes for the files that it leaves alone.
 * @property {Set<string>} paths The files that look different to their importers, or that have come or gone.
 * @property {Set<string>} words The words on the lines in which their surfaces differ.
 * @property {Set<string>} lostNames Those of the words that are names, and that no new line has.
 */

/**
 * Compares the `edited` files of a project `after` an edit with what they were `before`.
 * @param {Program} before
 * @param {Program} after
 * @param {string[]} edited
 * @returns {Change}
 */
function compare(before, after, edited) {
  /** @type {Change} */
  const change = { paths: new Set(), words: new Set(), lostNames: new Set() };
  for (const path of edited) {
    const oldText = remembered(before, `surface of ${path}`, () => surfaceOf(before, path));
    const newText = remembered(after, `surface of ${path}`, () => surfaceOf(after, path));
    if (oldText === undefined || oldText !== newText) {
      change.paths.add(path);
      addDifferingWords(oldText ?? "", newText ?? "", change);
    }
  }

  // An import that is added or removed can bring a file with globals into the project, or take it out.
  for (const file of [...filesOnlyIn(before, after), ...filesOnlyIn(after, before)]) {
    if (declaresGlobals(file)) {
      change.paths.add(file.fileName);
    }
  }
  return change;
}

/**
 * @param {string} oldText
 * @param {string} newText
 * @param {Change} change
 */
function addDifferingWords(oldText, newText, change) {
  const oldLines = new Set(oldText.split("\n"));
  const newLines = new Set(newText.split("\n"));
  const oldWords = new Set([...oldLines].filter((line) => !newLines.has(line)).flatMap(wordsIn));
  const newWords = new Set([...newLines].filter((line) => !oldLines.has(line)).flatMap(wordsIn));
  for (const word of [...oldWords, ...newWords]) {
    change.words.add(word);
    if (!newWords.has(word) && isName(word)) {
      change.lostNames.add(word);
    }
  }
}

/**
 * Whether `word` is no keyword and no number.
 * @param {string} word
 * @returns {boolean}
 */
function isName(word) {
  const skipsTrivia = true;
  const scanner = ts.createScanner(ts.ScriptTarget.Latest, skipsTrivia, ts.LanguageVariant.Standard, word);
  return scanner.scan() === ts.SyntaxKind.Identifier;
}

/**
 * @param {Program} program
 * @param {Program} other
 * @returns {SourceFile[]}
 */
function filesOnlyIn(program, other) {
  return program.getSourceFiles().filter((file) => other.getSourceFile(file.fileName) === undefined);
}

/**
 * Returns the files of `after` that can depend on those at `paths`, nearest first.
 * @param {Program} before
 * @param {Program} after
 * @param {Iterable<string>} paths
 * @returns {SourceFile[]}
 */
function dependentsOf(before, after, paths) {
  const reached = new Set(paths);
  if (reached.size === 0) {
    return [];
  }
  // The importers of a deleted file are found only in the project as it was.
  const importers = importersIn([before, after]);

  // A loop over a set also visits what is added meanwhile.
  let reachesAll = false;
  for (const path of reached) {
    for (const importer of importers.get(path) ?? []) {
      reached.add(importer);
    }
    const versions = [before.getSourceFile(path), after.getSourceFile(path)];
    if (versions.some((file) => file !== undefined && declaresGlobals(file))) {
      reachesAll = true;
    }
  }
  if (reachesAll) {
    for (const file of after.getSourceFiles()) {
      reached.add(file.fileName);
    }
  }
  return [...reached].flatMap((path) => after.getSourceFile(path) ?? []);
}

/**
 * Returns, for each file's path, the paths of those that import it in any of `programs`.
 * @param {Program[]} programs
 * @returns {Map<string, Set<string>>}
 */
function importersIn(programs) {
  /** @type {Map<string, Set<string>>} */
  const importers = new Map();
  for (const program of programs) {
    const checker = program.getTypeChecker();
    for (const file of program.getSourceFiles()) {
      for (const specifier of specifiersIn(file)) {
        for (const declaration of checker.getSymbolAtLocation(specifier)?.declarations ?? []) {
          const imported = declaration.getSourceFile().fileName;
          importers.set(imported, (importers.get(imported) ?? new Set()).add(file.fileName));
        }
      }
    }
  }
  return importers;
}

/**
 * Whether `file` has an import for which the compiler knows no types.
 * @param {Program} program
 * @param {SourceFile} file
 * @returns {boolean}
 */
function hasUnresolvedImport(program, file) {
  const checker = program.getTypeChecker();
  return specifiersIn(file).some((specifier) => checker.getSymbolAtLocation(specifier) === undefined);
}

/**
 * Returns the strings in `file` that name a module, in any form of import. The compiler collects them as it loads.
 * @param {SourceFile} file
 * @returns {StringLiteralLike[]}
 */
function specifiersIn(file) {
  return /** @type {SourceFile & { imports: StringLiteralLike[] }} */ (file).imports;
}

module.exports = { compare, dependentsOf, hasUnresolvedImport };
