// This file reads the top-level statements of a file: what each declares, and which names it uses.
//
// Part of a statement is *hidden*: the body of a function whose result type is written, and the value of a variable or
// property whose type is written. Other statements cannot notice that part. The rest is *visible*.

const { ts } = require("./compiler.cjs");
const { namesDeclaredBy } = require("./surface.cjs");

/** @import { Identifier, Node, SourceFile, Statement as Syntax, StringLiteralLike } from "typescript" */

/**
 * @typedef {object} Use A name with the members that follow it, such as `shop.cart.total`.
 * @property {Identifier} start
 * @property {string[]} members
 * @property {boolean} isVisible
 */

/**
 * @typedef {object} Statement A top-level statement that is no import and no list of exports.
 * @property {SourceFile} file
 * @property {Syntax} node
 * @property {string} key Its visible text. Two statements with one key, whose names mean the same, declare the same.
 * @property {Use[]} uses
 * @property {boolean} isLoose Whether it is code that can narrow other statements' variables, or give their functions
 * properties, as any that declares nothing can.
 */

/**
 * @typedef {object} Contents
 * @property {Statement[]} statements
 * @property {Map<string, Statement[]>} declared The statements that declare each name.
 * @property {Map<string, Identifier>} imported The name in the import that gives the file each name.
 * @property {Node[]} links The names in its imports and exports, and the module of each `export *`.
 * @property {boolean} isOpaque Whether it can use another module without writing a name that it has imported, as JSX,
 * `import("./cart")` and the types in JavaScript's comments do.
 */

const PLAIN_TYPESCRIPT_NAME = /\.[cm]?ts$/;

/** @type {WeakMap<SourceFile, Contents>} */
const known = new WeakMap();

/**
 * `file` must be part of a program whose checker has been made, which gives its nodes their parents.
 * @param {SourceFile} file
 * @returns {Contents}
 */
function contentsOf(file) {
  const contents = known.get(file) ?? read(file);
  known.set(file, contents);
  return contents;
}

/**
 * @param {SourceFile} file
 * @returns {Contents}
 */
function read(file) {
  /** @type {Contents} */
  const contents = { statements: [], declared: new Map(), imported: new Map(), links: [], isOpaque: isOpaque(file) };
  let looseCount = 0;
  for (const node of file.statements) {
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) {
      addLinks(node, contents);
      continue;
    }
    const names = namesDeclaredBy(node);
    const statement = readStatement(file, node, names.length === 0);
    // It matters which loose statements have run before it, and whether it is only declared.
    statement.key += ` after ${looseCount} ${file.isDeclarationFile}`;
    looseCount += Number(statement.isLoose);
    contents.statements.push(statement);
    for (const name of names) {
      contents.declared.set(name, [...(contents.declared.get(name) ?? []), statement]);
    }
  }
  return contents;
}

/**
 * @param {SourceFile} file
 * @returns {boolean}
 */
function isOpaque(file) {
  if (!PLAIN_TYPESCRIPT_NAME.test(file.fileName)) {
    return true;
  }
  for (const specifier of specifiersIn(file)) {
    // An import that the compiler adds, such as that of its helpers, has no place in the text.
    const isWritten = specifier.pos >= 0;
    if (!isWritten || !isTopLevelLink(specifier.parent)) {
      return true;
    }
  }
  const isCommonJs = (/** @type {Node} */ node) =>
    ts.isImportEqualsDeclaration(node) || (ts.isExportAssignment(node) && node.isExportEquals === true);
  return file.statements.some(isCommonJs);
}

/**
 * @param {Node} node
 * @returns {boolean}
 */
function isTopLevelLink(node) {
  return (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) && ts.isSourceFile(node.parent);
}

/**
 * @param {import("typescript").ImportDeclaration | import("typescript").ExportDeclaration} node
 * @param {Contents} contents
 */
function addLinks(node, contents) {
  if (ts.isExportDeclaration(node)) {
    if (node.exportClause !== undefined && ts.isNamedExports(node.exportClause)) {
      contents.links.push(...node.exportClause.elements.map((element) => element.name));
    } else if (node.moduleSpecifier !== undefined) {
      contents.links.push(node.moduleSpecifier);
    }
    return;
  }

  const bindings = node.importClause?.namedBindings;
  const names = node.importClause?.name === undefined ? [] : [node.importClause.name];
  if (bindings !== undefined && ts.isNamespaceImport(bindings)) {
    // It is no link, since it cannot break while its module is there.
    contents.imported.set(bindings.name.text, bindings.name);
  } else if (bindings !== undefined) {
    names.push(...bindings.elements.map((element) => element.name));
  }
  for (const name of names) {
    contents.imported.set(name.text, name);
    contents.links.push(name);
  }
}

/**
 * @param {SourceFile} file
 * @param {Syntax} node
 * @param {boolean} isLoose
 * @returns {Statement}
 */
function readStatement(file, node, isLoose) {
  /** @type {Use[]} */
  const uses = [];
  let key = "";
  let keyEnd = node.getStart(file);

  // A chain of operators or calls can be too deep for recursion.
  const pending = [{ part: /** @type {Node} */ (node), isInVisible: true }];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const { part, isInVisible } = next;
    const beginsHiding = isInVisible && isHidden(part);
    // `const first = (size = 1)` narrows `size` for the statements below.
    isLoose ||= isAssignment(part) && ts.findAncestor(part, ts.isFunctionLike) === undefined;
    if (beginsHiding) {
      key += `${file.text.slice(keyEnd, part.pos)}{}`;
      keyEnd = part.end;
    }

    const isVisible = isInVisible && !beginsHiding;
    const use = useAt(part, isVisible);
    if (use !== undefined) {
      uses.push(use);
      continue;
    }
    /** @type {Node[]} */
    const children = [];
    ts.forEachChild(part, (child) => void children.push(child));
    for (const child of children.reverse()) {
      pending.push({ part: child, isInVisible: isVisible });
    }
  }

  key += file.text.slice(keyEnd, node.end);
  // Whether it is exported shows in what the names of other files mean.
  return { file, node, key: key.replace(/^export\s+/, ""), uses, isLoose };
}

/**
 * Returns the use that all of `node` is, if it is one. A local that has the name of a top-level declaration counts too.
 * @param {Node} node
 * @param {boolean} isVisible
 * @returns {Use | undefined}
 */
function useAt(node, isVisible) {
  /** @type {string[]} */
  const members = [];
  let start = node;
  while (ts.isPropertyAccessExpression(start) || ts.isQualifiedName(start)) {
    members.push(ts.isQualifiedName(start) ? start.right.text : start.name.text);
    start = ts.isQualifiedName(start) ? start.left : start.expression;
  }
  if (!ts.isIdentifier(start)) {
    return undefined;
  }
  const parent = /** @type {Node & { name?: Node, propertyName?: Node }} */ (start.parent);
  const isLabel = parent.name === start || parent.propertyName === start;
  // `{ total }` and a namespace's `export { total }` use their name too.
  if (isLabel && !ts.isShorthandPropertyAssignment(parent) && !ts.isExportSpecifier(parent)) {
    return undefined;
  }
  return { start, members: members.reverse(), isVisible };
}

/**
 * @param {Node} node
 * @returns {boolean}
 */
function isAssignment(node) {
  const kind = ts.isBinaryExpression(node) ? node.operatorToken.kind : ts.SyntaxKind.Unknown;
  return ts.SyntaxKind.FirstAssignment <= kind && kind <= ts.SyntaxKind.LastAssignment;
}

/**
 * @param {Node} node
 * @returns {boolean}
 */
function isHidden(node) {
  const parent = node.parent;
  if (ts.isConstructorDeclaration(parent)) {
    // A property without a type and a value gets its type from the constructor.
    const isInferred = (/** @type {Node} */ member) =>
      ts.isPropertyDeclaration(member) && member.type === undefined && member.initializer === undefined;
    return parent.body === node && !parent.parent.members.some(isInferred);
  }
  if (ts.isFunctionLike(parent) && "body" in parent) {
    return parent.body === node && (parent.type !== undefined || ts.isSetAccessor(parent));
  }
  // Further in, the value of a variable can narrow its type for code that is visible.
  const isTopLevelVariable = ts.isVariableDeclaration(parent) && ts.isSourceFile(parent.parent.parent.parent);
  if (isTopLevelVariable || ts.isPropertyDeclaration(parent)) {
    return parent.initializer === node && parent.type !== undefined;
  }
  return false;
}

/**
 * Returns the strings in `file` that name a module, in any form of import. The compiler collects them as it loads.
 * @param {SourceFile} file
 * @returns {StringLiteralLike[]}
 */
function specifiersIn(file) {
  return /** @type {SourceFile & { imports: StringLiteralLike[] }} */ (file).imports;
}

module.exports = { contentsOf, specifiersIn };
