// This file picks, from the importers of the edited files, those whose code uses something that the edit has changed.
//
// In a library whose modules all import its index, every file imports every other, and yet few use any one declaration.
// A statement is *changed* if its visible text is new, or if a name there stands for something else or for a changed
// statement. A type can get into a file only through a name, so a file that names no changed statement is as it was.

const { ts } = require("./compiler.cjs");
const { Meanings } = require("./meanings.cjs");
const { contentsOf, specifiersIn } = require("./statements.cjs");
const { declaresGlobals, isGlobal } = require("./surface.cjs");

/** @import { Program, SourceFile } from "typescript" */
/** @import { Meaning } from "./meanings.cjs" */
/** @import { Statement } from "./statements.cjs" */

/**
 * @typedef {object} Effect What follows if some name has a changed meaning.
 * @property {SourceFile} file It has to be checked.
 * @property {() => Statement[]} statements Returns the statements that are then changed too.
 */

/**
 * Returns those of `importers` that the edit can break, or `undefined` if names do not show that, as with a global.
 * @param {Program} before
 * @param {Program} after
 * @param {string[]} edited
 * @param {SourceFile[]} importers All files of `after` that import an edited file whose surface has changed.
 * @returns {SourceFile[] | undefined}
 */
function usersAmong(before, after, edited, importers) {
  const search = new Search(before, after, edited, importers);
  for (const file of importers) {
    search.compare(file);
  }
  const changed = search.spread();
  const changesGlobal = [...changed].some(
    ({ file, node }) => declaresGlobals(file) && (!ts.isExternalModule(file) || isGlobal(node)),
  );
  // After `export as namespace Shop`, any file can use the module's exports without an import.
  const hasGlobalName = importers.some((file) => file.statements.some(ts.isNamespaceExportDeclaration));
  if (changesGlobal || hasGlobalName || search.old.isIncomplete || search.new.isIncomplete) {
    return undefined;
  }

  // To write a file's declarations, the compiler has to find a name for each type that it has inferred there.
  const options = after.getCompilerOptions();
  const mayLackNames = (options.declaration || options.composite) && edited.some((path) => search.hasLostExport(path));
  const hasExports = (/** @type {SourceFile} */ file) => search.new.homesOfExports(file).length > 0;
  // What a file adds to a module's declarations can clash with them without naming any.
  return importers.filter(
    (file) => search.users.has(file) || declaresGlobals(file) || (mayLackNames && hasExports(file)),
  );
}

class Search {
  /**
   * @param {Program} before
   * @param {Program} after
   * @param {string[]} edited
   * @param {SourceFile[]} importers
   */
  constructor(before, after, edited, importers) {
    this.before = before;
    this.after = after;
    this.edited = new Set(edited);
    const concerned = new Set([...edited, ...importers.map((file) => file.fileName)]);
    this.old = new Meanings(before, concerned, (statement) => this.idOf(statement));
    this.new = new Meanings(after, concerned, (statement) => this.idOf(statement));

    const oldStatements = statementsAt(before, edited);
    /** The keys that several edited statements have at one time. */
    this.sharedKeys = new Set([...repeatedKeys(oldStatements), ...repeatedKeys(statementsAt(after, edited))]);
    /** @type {Map<string, number>} */
    this.numbersOfKeys = new Map();
    this.oldStatements = new Map(oldStatements.map((statement) => [this.idOf(statement), statement]));

    /** @type {Map<Statement, Effect[]>} What follows if each statement is changed. */
    this.effects = new Map();
    /** @type {Effect[]} What is known to follow, and has yet to be spread. */
    this.pending = [];
    /** @type {Set<SourceFile>} */
    this.users = new Set();
  }

  /**
   * An edited statement is known by its key, so that it is the same one after it has moved to another file.
   * @param {Statement} statement
   * @returns {string}
   */
  idOf({ file, node, key }) {
    if (!this.edited.has(file.fileName)) {
      return `${file.fileName}:${node.pos}`;
    }
    const number = this.numbersOfKeys.get(key) ?? this.numbersOfKeys.size;
    this.numbersOfKeys.set(key, number);
    return this.sharedKeys.has(key) ? `${file.fileName}#${number}` : `#${number}`;
  }

  /**
   * Notes what has changed in `file`, and what depends on which statements.
   * @param {SourceFile} file
   */
  compare(file) {
    const contents = contentsOf(file);
    const oldFile = this.before.getSourceFile(file.fileName);
    const isEdited = this.edited.has(file.fileName);
    // Each effect has the file checked. They differ in which of its statements count as changed for other files.
    const wholeFile = { file, statements: () => contents.statements };
    const allCode = { file, statements: () => contents.statements.filter(({ node }) => !isGlobal(node)) };
    const onlyCheck = { file, statements: () => [] };

    const isNewInProject = !isEdited && oldFile !== file;
    const isEditedBeyondNames = isEdited && (contents.isOpaque || !hasSameLooseCode(oldFile, file));
    if (isNewInProject || isEditedBeyondNames) {
      this.pending.push(wholeFile);
      return;
    }

    for (const statement of contents.statements) {
      const old = isEdited ? this.oldStatements.get(this.idOf(statement)) : statement;
      this.compareStatement(statement, old, allCode);
    }
    // An edited file is checked in any case.
    if (isEdited) {
      return;
    }
    for (const link of contents.links) {
      this.depend(this.old.ofLink(link, undefined), this.new.ofLink(link, undefined), onlyCheck);
    }
    for (const specifier of specifiersIn(file)) {
      if (contents.isOpaque) {
        this.depend(this.old.ofLink(specifier, []), this.new.ofLink(specifier, []), wholeFile);
      }
      const [oldPath, newPath] = [this.old, this.new].map(
        ({ checker }) => checker.getSymbolAtLocation(specifier)?.declarations?.[0]?.getSourceFile().fileName,
      );
      if (oldPath !== newPath) {
        this.pending.push(wholeFile);
      }
    }
  }

  /**
   * @param {Statement} statement
   * @param {Statement | undefined} old The same statement before the edit, unless it is new.
   * @param {Effect} allCode The effect of a change to loose code in its file.
   */
  compareStatement(statement, old, allCode) {
    const { file, node } = statement;
    const isEdited = this.edited.has(file.fileName);
    const isLoose = statement.isLoose && !isGlobal(node);
    const ofVisible = isLoose ? allCode : { file, statements: () => [statement] };
    const ofHidden = isLoose ? allCode : { file, statements: () => (this.declaresUnion(statement) ? [statement] : []) };
    // Whether a function assigns to a variable decides whether others see it narrowed.
    const isMutable = ts.isVariableStatement(node) && (node.declarationList.flags & ts.NodeFlags.Const) === 0;
    if (old === undefined || (isEdited && isMutable)) {
      this.pending.push(ofVisible);
      return;
    }

    const hasSameText = !isEdited || old.node.getText(old.file) === node.getText(file);
    if (!hasSameText) {
      this.pending.push(ofHidden);
    }
    // With the same key, the visible uses are the same. With the same text, all are.
    const oldUses = old.uses.filter((use) => hasSameText || use.isVisible);
    const uses = statement.uses.filter((use) => hasSameText || use.isVisible);
    for (const [position, use] of uses.entries()) {
      const oldUse = oldUses[position];
      const oldMeaning = oldUse && this.old.ofUse(old, oldUse);
      this.depend(oldMeaning, this.new.ofUse(statement, use), use.isVisible ? ofVisible : ofHidden);
    }
  }

  /**
   * Whether `statement` declares a variable that its value narrows, as in `const size: number | string = 1`.
   * @param {Statement} statement
   * @returns {boolean}
   */
  declaresUnion({ node }) {
    const variables = ts.isVariableStatement(node) ? node.declarationList.declarations : [];
    const { checker } = this.new;
    return variables.some(
      (it) => it.type !== undefined && (!ts.isIdentifier(it.name) || checker.getTypeFromTypeNode(it.type).isUnion()),
    );
  }

  /**
   * Has `effect` follow if a name has changed its meaning, or stands for a statement that turns out to be changed.
   * @param {Meaning | undefined} oldMeaning
   * @param {Meaning} meaning
   * @param {Effect} effect
   */
  depend(oldMeaning, meaning, effect) {
    if (oldMeaning?.id !== meaning.id) {
      this.pending.push(effect);
      return;
    }
    for (const statement of meaning.statements) {
      const effects = this.effects.get(statement) ?? [];
      this.effects.set(statement, effects);
      if (effects[effects.length - 1] !== effect) {
        effects.push(effect);
      }
    }
  }

  /**
   * Fills `users`, and returns all changed statements.
   * @returns {Set<Statement>}
   */
  spread() {
    /** @type {Set<Statement>} */
    const changed = new Set();
    const effects = new Set(this.pending);
    // A loop over a set also visits what is added meanwhile.
    for (const effect of effects) {
      this.users.add(effect.file);
      for (const statement of effect.statements().filter((it) => !changed.has(it))) {
        changed.add(statement);
        this.effects.get(statement)?.forEach((next) => effects.add(next));
      }
    }
    return changed;
  }

  /**
   * @param {string} path
   * @returns {boolean}
   */
  hasLostExport(path) {
    const kept = new Set(this.new.homesOfExports(this.after.getSourceFile(path)));
    return this.old.homesOfExports(this.before.getSourceFile(path)).some((home) => !kept.has(home));
  }
}

/**
 * @param {Program} program
 * @param {string[]} paths
 * @returns {Statement[]}
 */
function statementsAt(program, paths) {
  const files = paths.flatMap((path) => program.getSourceFile(path) ?? []);
  return files.flatMap((file) => contentsOf(file).statements);
}

/**
 * @param {Statement[]} statements
 * @returns {string[]}
 */
function repeatedKeys(statements) {
  const keys = statements.map((statement) => statement.key).sort();
  return keys.filter((key, position) => key === keys[position + 1]);
}

/**
 * @param {SourceFile | undefined} oldFile
 * @param {SourceFile} file
 * @returns {boolean}
 */
function hasSameLooseCode(oldFile, file) {
  const [oldKeys, keys] = [oldFile, file].map((version) => {
    const statements = version === undefined ? [] : contentsOf(version).statements;
    return JSON.stringify(statements.filter((it) => it.isLoose).map((it) => it.key));
  });
  return oldKeys === keys;
}

module.exports = { usersAmong };
