// This file writes down a file's surface, which is all that its importers can notice of it.
//
// Most of that is in its declarations, as a build would write them to a `.d.ts` file. But an importer that is compiled
// with the source notices more. A function that never returns ends a branch only if `never` is written and not
// inferred, `"a"` can widen to `string` where `"a" as const` cannot, and `cart["items"]` reads a private member. So the
// surface also has the form of the statements that those declarations come from.

const { ts } = require("./compiler.cjs");

/** @import { Node, Program, SourceFile, Statement, TypeChecker } from "typescript" */

const WORD = /[\p{ID_Continue}$]+/gu;
const DOC_COMMENT = /\/\*\*[^]*?\*\//g;
const JAVASCRIPT_NAME = /\.[cm]?jsx?$/;

/**
 * Returns the surface of the file at `path`, or `undefined` if it cannot be written down.
 * @param {Program} program
 * @param {string} path
 * @returns {string | undefined}
 */
function surfaceOf(program, path) {
  const file = program.getSourceFile(path);
  if (file === undefined) {
    return undefined;
  }
  if (file.isDeclarationFile || isJson(file)) {
    return file.text;
  }

  // Writing declarations can take as long as checking the file. A module without exports, such as a test, has none.
  const checker = program.getTypeChecker();
  if (!declaresGlobals(file) && checker.getSymbolAtLocation(file)?.exports?.size === 0) {
    return "";
  }
  // Declarations show an instance of such a class as a plain object, which would fit more types than the instance does.
  if (hasUnnameableClass(file)) {
    return undefined;
  }
  const declarations = declarationsOf(program, file);
  if (declarations === undefined) {
    return undefined;
  }

  // JavaScript has its types in comments.
  const comments = JAVASCRIPT_NAME.test(path) ? (file.text.match(DOC_COMMENT) ?? []) : [];
  return [declarations, ...comments, ...formsBehind(declarations, file, checker)].join("\n");
}

/**
 * @param {Program} program
 * @param {SourceFile} file
 * @returns {string | undefined}
 */
function declarationsOf(program, file) {
  /** @type {string | undefined} */
  let written;
  /** @type {(path: string, text: string) => void} */
  const write = (_, text) => {
    written = text;
  };
  // The last parameter is not in the published types. It is how `tsc --incremental` asks, whatever the options are.
  const onlyDeclarations = true;
  const isForced = true;
  const emit = /** @type {(...all: unknown[]) => import("typescript").EmitResult} */ (program.emit);
  const result = emit(file, write, undefined, onlyDeclarations, undefined, isForced);
  return result.diagnostics.length === 0 ? written : undefined;
}

/**
 * Whether there is a class in `node` that is an expression, or is declared inside a function.
 * @param {Node} node
 * @returns {boolean}
 */
function hasUnnameableClass(node) {
  if (ts.isClassExpression(node) || (ts.isClassDeclaration(node) && ts.isBlock(node.parent))) {
    return true;
  }
  return ts.forEachChild(node, hasUnnameableClass) ?? false;
}

/**
 * Returns the forms of the statements of `file` that its `declarations` name, and of those that these name in turn.
 * @param {string} declarations
 * @param {SourceFile} file
 * @param {TypeChecker} checker
 * @returns {string[]}
 */
function formsBehind(declarations, file, checker) {
  /** @type {Map<string, Statement[]>} */
  const statementsByName = new Map();
  for (const statement of file.statements) {
    for (const name of namesDeclaredBy(statement)) {
      statementsByName.set(name, [...(statementsByName.get(name) ?? []), statement]);
    }
  }

  /** @type {string[]} */
  const forms = [];
  // A loop over a set also visits what is added meanwhile.
  const names = new Set(["default", ...wordsIn(declarations)]);
  for (const name of names) {
    for (const statement of statementsByName.get(name) ?? []) {
      /** @type {string[]} */
      const parts = [];
      addForm(statement, checker, parts);
      const form = parts.join(" ");
      forms.push(form);
      for (const word of wordsIn(form)) {
        names.add(word);
      }
    }
  }
  return forms;
}

/**
 * @param {Statement} statement
 * @returns {string[]}
 */
function namesDeclaredBy(statement) {
  if (ts.isVariableStatement(statement)) {
    return statement.declarationList.declarations.flatMap((variable) => wordsIn(variable.name.getText()));
  }
  if (ts.isExportAssignment(statement) || ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement)) {
    return [statement.name?.text ?? "default"];
  }
  const isType = ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
  if (isType || ts.isEnumDeclaration(statement) || ts.isModuleDeclaration(statement)) {
    return [statement.name.text];
  }
  return [];
}

/**
 * Adds the names in `node` and the kinds of its other parts to `parts`, but for the code that no importer can notice.
 * The values of literals are left out, since the declarations have those that matter.
 * @param {Node} node
 * @param {TypeChecker} checker
 * @param {string[]} parts
 */
function addForm(node, checker, parts) {
  parts.push(ts.isIdentifier(node) ? node.text : `<${node.kind}>`);

  // Declarations leave out the type of a private member.
  const isMember = ts.isClassElement(node) || ts.isParameter(node);
  if (isMember && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) {
    const type = checker.getTypeAtLocation(node);
    parts.push(checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation));
  }

  /** @type {Node | undefined} */
  let unnoticed;
  if (ts.isFunctionLike(node) && "body" in node) {
    unnoticed = node.body;
  } else if ((ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && node.type !== undefined) {
    unnoticed = node.initializer;
  }
  ts.forEachChild(node, (child) => {
    if (child !== unnoticed) {
      addForm(child, checker, parts);
    }
  });
}

/**
 * @param {string} text
 * @returns {string[]}
 */
function wordsIn(text) {
  return text.match(WORD) ?? [];
}

/**
 * Whether `file` can matter to files that do not import it.
 * @param {SourceFile} file
 * @returns {boolean}
 */
function declaresGlobals(file) {
  if (!ts.isExternalModule(file)) {
    return !isJson(file);
  }
  return file.statements.some(isGlobal);
}

/**
 * Whether `statement` is `declare module "cart" {}`, `declare global {}` or `export as namespace Cart`.
 * @param {Statement} statement
 * @returns {boolean}
 */
function isGlobal(statement) {
  const extendsModule = ts.isModuleDeclaration(statement) && ts.isStringLiteral(statement.name);
  const extendsGlobals = (statement.flags & ts.NodeFlags.GlobalAugmentation) !== 0;
  return extendsModule || extendsGlobals || ts.isNamespaceExportDeclaration(statement);
}

/**
 * @param {SourceFile} file
 * @returns {boolean}
 */
function isJson(file) {
  return file.fileName.endsWith(".json");
}

module.exports = { declaresGlobals, isGlobal, namesDeclaredBy, surfaceOf, wordsIn };
