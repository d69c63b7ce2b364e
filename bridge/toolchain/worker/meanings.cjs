// This file says which statements the names in one program stand for. It follows imports, and never works out a type.

const { ts } = require("./compiler.cjs");
const { hashOf } = require("./programs.cjs");
const { contentsOf } = require("./statements.cjs");

/** @import { Node, Program, SourceFile, Symbol } from "typescript" */
/** @import { Statement, Use } from "./statements.cjs" */

/**
 * @typedef {object} Meaning
 * @property {string} id It is the same in two programs if the name stands for the same declarations in both.
 * @property {Statement[]} statements Those declarations, as far as they are in files that an edit can concern.
 */

/** @type {Meaning} */
const GLOBAL = { id: "global", statements: [] };

class Meanings {
  /**
   * @param {Program} program
   * @param {Set<string>} concerned The paths of the edited files, and of those that import them.
   * @param {(statement: Statement) => string} idOf Gives a statement an id that it keeps through the edit.
   */
  constructor(program, concerned, idOf) {
    this.checker = program.getTypeChecker();
    this.concerned = concerned;
    this.idOf = idOf;
    /** @type {Map<Symbol, Meaning>} */
    this.ofSymbols = new Map();
    /** Whether some name has a meaning that no statement stands for. The meanings then prove nothing. */
    this.isIncomplete = false;
  }

  /**
   * @param {Statement} statement
   * @param {Use} use
   * @returns {Meaning}
   */
  ofUse(statement, use) {
    const name = use.start.text;
    const contents = contentsOf(statement.file);
    const statements = contents.declared.get(name) ?? [];
    const meanings = statements.length === 0 ? [] : [{ id: statements.map(this.idOf).join(), statements }];

    const imported = contents.imported.get(name);
    if (imported !== undefined && !this.isLocal(use)) {
      meanings.push(this.ofLink(imported, use.members));
    }
    // The code in `declare module "cart" {}` sees the exports of that module.
    if (ts.isModuleDeclaration(statement.node) && ts.isStringLiteral(statement.node.name)) {
      const module = this.checker.getSymbolAtLocation(statement.node.name);
      const member = module && this.checker.tryGetMemberInModuleExports(name, module);
      meanings.push(this.ofSymbol(member, use.members));
    }
    return meanings.length === 0 ? GLOBAL : joined(meanings);
  }

  /**
   * Whether `use` is of a parameter or a local. That is asked only where it would otherwise stand for a whole module.
   * @param {Use} use
   * @returns {boolean}
   */
  isLocal(use) {
    const file = use.start.getSourceFile();
    const imported = contentsOf(file).imported.get(use.start.text);
    if (imported === undefined || !ts.isNamespaceImport(imported.parent)) {
      return false;
    }
    const symbol = this.checker.getSymbolAtLocation(use.start);
    const isVariable = symbol !== undefined && (symbol.flags & ts.SymbolFlags.Variable) !== 0;
    return isVariable && symbol.valueDeclaration?.getSourceFile() === file;
  }

  /**
   * @param {Node} link A name in an import or an export, or the string that names a module.
   * @param {string[] | undefined} members Those that follow a use of the name. Without a use, a module's exports do
   *   not count.
   * @returns {Meaning}
   */
  ofLink(link, members) {
    const parent = link.parent;
    const statement = ts.findAncestor(link, (it) => ts.isImportDeclaration(it) || ts.isExportDeclaration(it));
    const specifier = /** @type {{ moduleSpecifier?: Node } | undefined} */ (statement)?.moduleSpecifier;
    const module = specifier && this.checker.getSymbolAtLocation(specifier);
    const isListed = ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent);
    const isWhole = !ts.isIdentifier(link) || ts.isNamespaceImport(parent);
    const name = isListed ? (parent.propertyName ?? parent.name).text : "default";
    if (module !== undefined && this.concernedFileOf(module) === undefined) {
      const path = module.declarations?.[0]?.getSourceFile().fileName;
      return { id: `${isWhole ? "*" : name} of ${module.name} in ${path}`, statements: [] };
    }

    const symbol = this.checker.getSymbolAtLocation(link);
    const file = symbol && this.concernedFileOf(this.resolved(symbol));
    const onlyNamesModule = members === undefined && !isWhole && file !== undefined && !contentsOf(file).isOpaque;
    const meaning = onlyNamesModule ? { id: "module", statements: [] } : this.ofSymbol(symbol, members ?? []);
    if (module === undefined || isWhole) {
      return meaning;
    }
    return { ...meaning, id: `${this.isValue(module, name)} ${meaning.id}` };
  }

  /**
   * Whether code can use the export `name` as a value. It cannot if some module on its way passes it on as a type.
   * @param {Symbol} module
   * @param {string} name
   * @returns {boolean}
   */
  isValue(module, name) {
    return this.checker.getPropertyOfType(this.checker.getTypeOfSymbol(module), name) !== undefined;
  }

  /**
   * @param {Symbol | undefined} symbol
   * @param {string[]} members
   * @returns {Meaning}
   */
  ofSymbol(symbol, members) {
    const target = symbol && this.resolved(symbol);
    if (symbol === undefined || target === undefined || this.checker.isUnknownSymbol(target)) {
      return { id: "unknown", statements: [] };
    }
    this.isIncomplete ||= isMixed(symbol) || isMixed(target) || (target !== symbol && isMemberOfValue(target));
    const file = this.concernedFileOf(target);
    const [name, ...rest] = members;
    if (file !== undefined && name !== undefined && !contentsOf(file).isOpaque) {
      const member = this.checker.tryGetMemberInModuleExports(name, target);
      if (member !== undefined) {
        const meaning = this.ofSymbol(member, rest);
        return { ...meaning, id: `${this.isValue(target, name)} ${meaning.id}` };
      }
    }
    const meaning =
      this.ofSymbols.get(target) ?? (file === undefined ? this.ofDeclared(target) : this.ofModule(target));
    this.ofSymbols.set(target, meaning);
    return meaning;
  }

  /**
   * @param {Symbol} symbol
   * @returns {Meaning}
   */
  ofDeclared(symbol) {
    /** @type {Meaning[]} */
    const meanings = [];
    for (const declaration of symbol.declarations ?? []) {
      const file = declaration.getSourceFile();
      const isConcerned = this.concerned.has(file.fileName);
      const all = isConcerned ? contentsOf(file).statements : [];
      const statements = all.filter(({ node }) => node.pos <= declaration.pos && declaration.end <= node.end);
      // A comment in JavaScript can declare a type outside all statements.
      this.isIncomplete ||= isConcerned && statements.length === 0;
      const place = statements.length === 0 ? `${file.fileName}:${declaration.pos}` : statements.map(this.idOf).join();
      meanings.push({ id: `${symbol.name} in ${place}`, statements });
    }
    return joined(meanings);
  }

  /**
   * Returns the meaning of a module that is used as a whole, which is that of all its exports.
   * @param {Symbol} outermost
   * @returns {Meaning}
   */
  ofModule(outermost) {
    /** @type {Meaning[]} */
    const meanings = [];
    const modules = [outermost];
    // The loop also visits what is added meanwhile. Modules can export each other.
    for (const module of modules) {
      const file = this.concernedFileOf(module);
      if (file !== undefined && contentsOf(file).isOpaque) {
        meanings.push({ id: file.fileName, statements: contentsOf(file).statements });
      }
      for (const member of this.checker.getExportsOfModule(module)) {
        const target = this.resolved(member);
        const isModule = this.concernedFileOf(target) !== undefined;
        if (isModule && !modules.includes(target)) {
          modules.push(target);
        }
        const meaning = isModule
          ? { id: `module ${modules.indexOf(target)}`, statements: [] }
          : this.ofSymbol(member, []);
        const label = `${modules.indexOf(module)}.${member.name} ${this.isValue(module, member.name)}`;
        meanings.push({ ...meaning, id: `${label} ${meaning.id}` });
      }
    }
    meanings.sort((one, other) => (one.id < other.id ? -1 : 1));
    const whole = joined(meanings);
    return { id: hashOf(whole.id), statements: [...new Set(whole.statements)] };
  }

  /**
   * Returns, for each export of `file`, its name and the file that declares it.
   * @param {SourceFile | undefined} file
   * @returns {string[]}
   */
  homesOfExports(file) {
    const module = file && this.checker.getSymbolAtLocation(file);
    const members = module === undefined ? [] : this.checker.getExportsOfModule(module);
    return members.map((it) => `${it.name} ${this.resolved(it).declarations?.[0]?.getSourceFile().fileName}`);
  }

  /**
   * @param {Symbol} symbol
   * @returns {Symbol}
   */
  resolved(symbol) {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  /**
   * Returns the file of `symbol`, if that is a module which the edit can concern.
   * @param {Symbol} symbol
   * @returns {SourceFile | undefined}
   */
  concernedFileOf(symbol) {
    const file = symbol.declarations?.find(ts.isSourceFile);
    return file !== undefined && this.concerned.has(file.fileName) ? file : undefined;
  }
}

/**
 * Whether `symbol` is both a declaration and the name of something else, as an imported value beside a type of its
 * name is.
 * @param {Symbol} symbol
 * @returns {boolean}
 */
function isMixed(symbol) {
  const declaring = ts.SymbolFlags.Value | ts.SymbolFlags.Type | ts.SymbolFlags.Namespace;
  return (symbol.flags & ts.SymbolFlags.Alias) !== 0 && (symbol.flags & declaring) !== 0;
}

/**
 * Whether `symbol` is a member such as the `reducer` in `export default slice.reducer`, whose type depends on `slice`.
 * @param {Symbol} symbol
 * @returns {boolean}
 */
function isMemberOfValue(symbol) {
  // The compiler also makes properties of `export default 1` and of a JSON file.
  const isExport = symbol.declarations?.some((it) => ts.isExportAssignment(it) || ts.isSourceFile(it));
  return (symbol.flags & ts.SymbolFlags.ClassMember) !== 0 && !isExport;
}

/**
 * @param {Meaning[]} meanings
 * @returns {Meaning}
 */
function joined(meanings) {
  const [only] = meanings;
  if (only !== undefined && meanings.length === 1) {
    return only;
  }
  return { id: meanings.map((it) => it.id).join("\n"), statements: meanings.flatMap((it) => it.statements) };
}

module.exports = { Meanings };
