// This file finds the files of a project in which an edit can have made an error.
//
// Importers see a file through its surface. If that is the same as before, the edit concerns that file alone. If not,
// it concerns the files that import it, however indirectly, and among those the ones that use what has changed.

const { ts } = require("./compiler.cjs");
const { remembered } = require("./results.cjs");
const { specifiersIn } = require("./statements.cjs");
const { declaresGlobals, surfaceOf, wordsIn } = require("./surface.cjs");
const { usersAmong } = require("./users.cjs");

/** @import { Program, SourceFile } from "typescript" */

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
 * Returns the files of `after` that can notice the change to those at `paths`, nearest first.
 * @param {Program} before
 * @param {Program} after
 * @param {string[]} paths
 * @param {string[]} edited The files whose old text is in `before`.
 * @returns {SourceFile[]}
 */
function dependentsOf(before, after, paths, edited) {
  if (paths.length === 0) {
    return [];
  }
  // The importers of a deleted file are found only in the project as it was.
  const importersByPath = importersIn([before, after]);
  const reached = new Set(paths);
  // A loop over a set also visits what is added meanwhile.
  for (const path of reached) {
    for (const importer of importersByPath.get(path) ?? []) {
      reached.add(importer);
    }
  }
  const importers = [...reached].flatMap((path) => after.getSourceFile(path) ?? []);

  /** @param {string} path */
  const hasGlobals = (path) => [before, after].some((program) => {
    const file = program.getSourceFile(path);
    return file !== undefined && declaresGlobals(file);
  });
  const canBeCompared = paths.every((path) => edited.includes(path) && !hasGlobals(path));
  const users = canBeCompared ? usersAmong(before, after, edited, importers) : undefined;
  if (users !== undefined) {
    return users;
  }
  return [...reached].some(hasGlobals) ? [...new Set([...importers, ...after.getSourceFiles()])] : importers;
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
      // `declare module "./cart" {}` depends on that module too.
      const extended = file.statements.filter(ts.isModuleDeclaration).map((it) => it.name).filter(ts.isStringLiteral);
      for (const specifier of [...specifiersIn(file), ...extended]) {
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

module.exports = { compare, dependentsOf, hasUnresolvedImport };
