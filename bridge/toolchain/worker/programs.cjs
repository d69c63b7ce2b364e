// This file loads a project as `tsc` would, and keeps the parsed files from one load to the next.

const { createHash } = require("node:crypto");

const { ts } = require("./compiler.cjs");

/** @import { CompilerHost, CompilerOptions, Diagnostic, Program, SourceFile } from "typescript" */

/**
 * Texts that stand in for the files on disk, by path. `null` stands for a file that is not to exist.
 * @typedef {Map<string, string | null>} Overlay
 */

/** An edited file is needed as it is after the edit and as it was before. */
const VERSIONS_KEPT = 2;
const SCRIPT_NAME = /\.[cm]?[jt]sx?$/;

/**
 * The latest versions of each file. A file is parsed differently under some options, so those are part of the key.
 * @type {Map<string, SourceFile[]>}
 */
const parsedFiles = new Map();
const registry = ts.createDocumentRegistry();
/** @type {WeakMap<SourceFile, string>} */
const hashesOfFiles = new WeakMap();
/** @type {WeakMap<Program, string>} */
const states = new WeakMap();

/**
 * Loads the project file at `config`. Imports are resolved afresh each time, since files and packages come and go.
 * @param {string} config
 * @param {Overlay} overlay
 * @param {string[]} moreRoots Files to treat as if the project listed them.
 * @returns {Program}
 */
function loadProgram(config, overlay, moreRoots = []) {
  /** @type {CompilerOptions} */
  const overrides = { noEmit: true };
  if (ts.version.startsWith("6.")) {
    overrides.ignoreDeprecations = "6.0";
  }
  /** @param {Diagnostic} error */
  const fail = (error) => {
    throw new Error(ts.flattenDiagnosticMessageText(error.messageText, " "));
  };
  const configHost = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: fail };
  const parsed = ts.getParsedCommandLineOfConfigFile(config, overrides, configHost);
  if (parsed === undefined) {
    throw new Error(`${config} cannot be read`);
  }

  // Declarations are only compared, so they must hold all that importers can see and nothing else. A comment counts
  // only if it can take a declaration out of a build, as `@internal` does.
  const options = parsed.options;
  options.removeComments = !options.stripInternal;
  options.stripInternal = false;
  options.declarationMap = false;
  options.traceResolution = false;

  // The project's patterns were matched against the disk. A script that is gone from there may have matched them.
  const rootNames = [...parsed.fileNames, ...moreRoots].filter((path) => overlay.get(path) !== null);
  for (const [path, text] of overlay) {
    if (text !== null && SCRIPT_NAME.test(path) && !ts.sys.fileExists(path)) {
      rootNames.push(path);
    }
  }

  const inputs = [config, JSON.stringify([options, rootNames, parsed.projectReferences])];
  const program = ts.createProgram({
    rootNames,
    options,
    projectReferences: parsed.projectReferences,
    configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(parsed),
    host: createHost(options, overlay, inputs),
  });
  states.set(program, hashOf(inputs.join("\0")));
  return program;
}

/**
 * Returns a hash of all that `program` was made from. Two programs with the same hash have the same errors.
 * @param {Program} program
 * @returns {string | undefined}
 */
function stateOf(program) {
  return states.get(program);
}

/**
 * @param {string} text
 * @returns {string}
 */
function hashOf(text) {
  return createHash("sha256").update(text).digest("base64");
}

/**
 * @param {CompilerOptions} options
 * @param {Overlay} overlay
 * @param {string[]} inputs Gets each answer that the compiler is given about the disk.
 * @returns {CompilerHost}
 */
function createHost(options, overlay, inputs) {
  const host = ts.createCompilerHost(options);
  const optionsKey = registry.getKeyForCompilationSettings(options);

  /** @type {<T>(path: string, answer: T) => T} */
  const noted = (path, answer) => {
    inputs.push(path, String(answer));
    return answer;
  };
  /** @param {string} path */
  const read = (path) => (overlay.has(path) ? (overlay.get(path) ?? undefined) : ts.sys.readFile(path));

  host.fileExists = (path) => noted(path, overlay.has(path) ? overlay.get(path) !== null : ts.sys.fileExists(path));
  host.realpath = (path) => noted(path, ts.sys.realpath?.(path) ?? path);
  host.readFile = (path) => noted(path, read(path));
  host.getSourceFile = (path, how) => {
    const text = read(path);
    if (text === undefined) {
      return undefined;
    }
    const moduleFormat = typeof how === "object" ? how.impliedNodeFormat : undefined;
    const key = `${path} ${moduleFormat} ${optionsKey}`;
    const versions = parsedFiles.get(key) ?? [];
    const file = versions.find((version) => version.text === text) ?? ts.createSourceFile(path, text, how);
    const others = versions.filter((version) => version !== file);
    parsedFiles.set(key, [file, ...others].slice(0, VERSIONS_KEPT));

    const hash = hashesOfFiles.get(file) ?? hashOf(text);
    hashesOfFiles.set(file, hash);
    noted(path, hash);
    return file;
  };
  return host;
}

module.exports = { hashOf, loadProgram, stateOf };
