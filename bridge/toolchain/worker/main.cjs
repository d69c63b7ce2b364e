// This program checks part of a TypeScript project, with the project's own version of the compiler.
//
// `tsc` can only check all of a project, and parses it again each time. This program stays, and checks only the files
// that an edit can break. It reads one request as a line of JSON, and answers with one. `worker.rs` is the other side.

const readline = require("node:readline");

const { compare, dependentsOf, hasUnresolvedImport } = require("./affected.cjs");
const { differsOnlyInProse } = require("./comments.cjs");
const { ts } = require("./compiler.cjs");
const { loadProgram } = require("./programs.cjs");
const { remembered } = require("./results.cjs");

/** @import { Diagnostic, Program, SourceFile } from "typescript" */
/** @import { Change } from "./affected.cjs" */

/**
 * @typedef {object} Request All paths are absolute, and have forward slashes.
 * @property {string} config The project file.
 * @property {string[]} files The files to check in any case.
 * @property {[string, string | null][]} before Each edited file, with the text that it had. The disk has the new one.
 * @property {string[]} rebuilt The files that a build of another project has written since the edit.
 * @property {number} millisAfterError For how long to go on once the edit is known to have made an error.
 * @property {boolean} isBroken Whether that is known already, from another project.
 */

/**
 * @typedef {object} Reply
 * @property {string} printed The errors, as `tsc` prints them.
 * @property {string} printedBefore The errors that the edited files, and those with errors, had before the edit.
 * @property {string[]} loaded Every file of the project, libraries included.
 * @property {string[]} checked The files whose errors are in `printed`.
 * @property {boolean} hasStoppedEarly Whether errors in the syntax or the options have kept it from checking types.
 * @property {string[]} skipped The files that the edit can break, and that were left because of other errors.
 * @property {string[]} withUnresolvedImports Those files outside installed packages that have such an import.
 * @property {boolean} keepsDeclarations Whether the edit changes nothing that importers can see.
 * @property {boolean} keepsCode Whether the edit changes only comments, so that no other project can notice it.
 * @property {boolean} hasNewErrors Whether some file has more errors than it had.
 */

/** The parsed files take much memory, so the program ends if it is not needed. */
const IDLE_MILLIS = 10 * 60 * 1000;
/** After this long without a request, the check of an edit is taken to be over. */
const REST_MILLIS = 3000;
/** Searching every file for more words than these would take longer than a good order saves. */
const MAX_WORDS = 100;
/**
 * These errors say that a listed file is missing, or that an output would land in the wrong place. `tsc` stops at them,
 * but they leave the types as they are. A project file that is meant for a bundler often has one.
 */
const ABOUT_FILE_LAYOUT = [5055, 6053, 6059];

/**
 * @param {Request} request
 * @returns {Reply}
 */
function answer(request) {
  const started = Date.now();
  const after = loadProgram(request.config, new Map());
  const earlyErrors = errorsBeforeTypes(after);
  /** @type {Reply} */
  const reply = {
    printed: earlyErrors.map(print).join(""),
    printedBefore: "",
    loaded: after.getSourceFiles().map((file) => file.fileName),
    checked: [],
    hasStoppedEarly: earlyErrors.some((error) => !ABOUT_FILE_LAYOUT.includes(error.code)),
    skipped: [],
    withUnresolvedImports: [],
    keepsDeclarations: false,
    keepsCode: false,
    hasNewErrors: false,
  };
  if (reply.hasStoppedEarly) {
    return reply;
  }

  reply.keepsCode =
    request.before.length > 0 &&
    request.before.every(([path, oldText]) => differsOnlyInProse(after.getSourceFile(path), oldText));
  const { before, change, edited } = compareWithBefore(request, after, reply.keepsCode);
  reply.keepsDeclarations = change.paths.size === 0;
  const rebuilt = request.rebuilt.filter((path) => after.getSourceFile(path) !== undefined);
  const dependents = dependentsOf(before, after, [...change.paths, ...rebuilt], edited);
  const named = [...edited, ...request.files].flatMap((path) => after.getSourceFile(path) ?? []);

  /** @type {Map<string, string[]>} */
  const compared = new Map();
  let deadline = request.isBroken ? started + request.millisAfterError : Infinity;
  for (const file of new Set([...named, ...likeliestFirst(dependents, change)])) {
    if (Date.now() > deadline) {
      reply.skipped.push(file.fileName);
      continue;
    }
    const errors = errorsAt(after, file.fileName);
    reply.printed += errors.join("");
    reply.checked.push(file.fileName);
    if (errors.length > 0) {
      const errorsBefore = errorsAt(before, file.fileName);
      compared.set(file.fileName, errorsBefore);
      if (deadline === Infinity && errors.length > errorsBefore.length) {
        reply.hasNewErrors = true;
        deadline = Date.now() + request.millisAfterError;
      }
    }
  }

  if (reply.printed !== "") {
    // An error can have moved from one edited file to another.
    for (const path of edited.filter((path) => !compared.has(path))) {
      compared.set(path, errorsAt(before, path));
    }
    reply.printedBefore = [...errorsBeforeTypes(before).map(print), ...[...compared.values()].flat()].join("");
  }

  for (const file of after.getSourceFiles()) {
    if (!file.fileName.includes("/node_modules/") && hasUnresolvedImport(after, file)) {
      reply.withUnresolvedImports.push(file.fileName);
    }
  }
  return reply;
}

/**
 * Loads the project as it was before the edit, if that can differ from `after`, and compares the two.
 * @param {Request} request
 * @param {Program} after
 * @param {boolean} keepsCode
 * @returns {{ before: Program, change: Change, edited: string[] }} `edited` has the edited files that are in either.
 */
function compareWithBefore(request, after, keepsCode) {
  const paths = request.before.map(([path]) => path);
  // Only loading the project as it was shows whether a deleted file was part of it.
  if (!paths.some((path) => after.getSourceFile(path) !== undefined || !ts.sys.fileExists(path))) {
    return { before: after, change: compare(after, after, []), edited: [] };
  }

  if (keepsCode) {
    // Its errors may still be needed, since they were on other lines.
    const before = loadProgram(request.config, new Map(request.before));
    return { before, change: compare(after, after, []), edited: paths };
  }

  // The compiler writes no declarations for a file that it has reached through `node_modules`, as it does a package of
  // the same workspace. It does once the project lists the file.
  const linked = paths.filter((path) => {
    const file = after.getSourceFile(path);
    return file !== undefined && after.isSourceFileFromExternalLibrary(file);
  });
  const listingAfter = linked.length === 0 ? after : loadProgram(request.config, new Map(), linked);
  const before = loadProgram(request.config, new Map(request.before), linked);
  const edited = paths.filter((path) => (after.getSourceFile(path) ?? before.getSourceFile(path)) !== undefined);
  return { before, change: compare(before, listingAfter, edited), edited };
}

/**
 * Returns the errors at which `tsc` stops without checking any types.
 * @param {Program} program
 * @returns {readonly Diagnostic[]}
 */
function errorsBeforeTypes(program) {
  const inSyntax = [...program.getConfigFileParsingDiagnostics(), ...program.getSyntacticDiagnostics()];
  if (inSyntax.length > 0) {
    return inSyntax;
  }
  return [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()];
}

/**
 * @param {Program} program
 * @param {SourceFile} file
 * @returns {Diagnostic[]}
 */
function errorsIn(program, file) {
  const found = [...program.getSemanticDiagnostics(file)];
  const options = program.getCompilerOptions();
  // A build that writes declarations fails on an exported type that cannot be written down.
  if (found.length === 0 && (options.declaration || options.composite)) {
    found.push(...program.getDeclarationDiagnostics(file));
  }
  return found.filter((diagnostic) => diagnostic.category === ts.DiagnosticCategory.Error);
}

/**
 * Returns the errors of the file at `path`, each as `tsc` prints it.
 * @param {Program} program
 * @param {string} path
 * @returns {string[]}
 */
function errorsAt(program, path) {
  const file = program.getSourceFile(path);
  return file === undefined ? [] : remembered(program, `errors of ${path}`, () => errorsIn(program, file).map(print));
}

/**
 * Orders `files` so that errors are found early. Those that hold a name which `change` has taken away come first, and
 * then those that hold another of its words.
 * @param {SourceFile[]} files
 * @param {Change} change
 * @returns {SourceFile[]}
 */
function likeliestFirst(files, change) {
  return [...new Set([...holdersOf(change.lostNames, files), ...holdersOf(change.words, files), ...files])];
}

/**
 * Returns those `files` that hold any of `words`, beginning with the holders of the rarest.
 * @param {Set<string>} words
 * @param {SourceFile[]} files
 * @returns {SourceFile[]}
 */
function holdersOf(words, files) {
  const holdersOfEach = [...words].slice(0, MAX_WORDS).map((word) => files.filter((file) => file.text.includes(word)));
  holdersOfEach.sort((some, others) => some.length - others.length);
  return holdersOfEach.flat();
}

/**
 * @param {Diagnostic} error
 * @returns {string}
 */
function print(error) {
  return ts.formatDiagnostic(error, {
    getCurrentDirectory: () => process.cwd(),
    getCanonicalFileName: (path) => path,
    getNewLine: () => "\n",
  });
}

// Node would otherwise keep the gigabytes that the checks have used for as long as it is not short of memory.
const restTimer = setTimeout(() => globalThis.gc?.(), REST_MILLIS).unref();
const idleTimer = setTimeout(() => process.exit(), IDLE_MILLIS).unref();
// An exception ends the program, and `tsc` itself then does the check.
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(`${JSON.stringify(answer(JSON.parse(line)))}\n`);
  restTimer.refresh();
  idleTimer.refresh();
});
