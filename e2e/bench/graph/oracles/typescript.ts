import { basename, join, relative } from 'node:path';
import { getLibFiles, ts } from '@ts-morph/common';

const isFunctionValue = ({ initializer }) =>
  initializer && (ts.isArrowFunction(initializer) || ts.isFunctionExpression(initializer));

/** Not a local, a parameter, or a key of a literal that holds data. */
function isSymbol(node) {
  if (ts.isVariableDeclaration(node))
    return (
      isFunctionValue(node) || ts.isSourceFile(node.parent.parent.parent) || ts.isModuleBlock(node.parent.parent.parent)
    );
  if (ts.isPropertyAssignment(node)) return isFunctionValue(node);
  if (ts.isParameter(node)) return ts.isParameterPropertyDeclaration(node, node.parent);
  return /^(Function|Class|Interface|TypeAlias|Enum|Method|Property)(Declaration|Signature)$|^EnumMember$|Accessor$/.test(
    ts.SyntaxKind[node.kind],
  );
}

/** Each use of a name that the compiler has resolved. Without the repo's packages installed, it has no answer for some. */
export function typescriptUses(folder, paths) {
  const options = {
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    module: ts.ModuleKind.ESNext,
    target: ts.ScriptTarget.ESNext,
    strict: true,
    types: [],
  };
  const host = ts.createCompilerHost(options, true);
  const libraries = new Map(getLibFiles().map(({ fileName, text }) => [basename(fileName), text]));
  const readSource = host.getSourceFile;
  host.getSourceFile = (path, version) =>
    libraries.has(basename(path))
      ? ts.createSourceFile(`/${basename(path)}`, libraries.get(basename(path)), version, true)
      : readSource(path, version);
  const program = ts.createProgram(
    paths.map((path) => join(folder, path)),
    options,
    host,
  );
  const checker = program.getTypeChecker();
  const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
  const pastAlias = (symbol) => (symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const declarationsOf = (symbol) =>
    (pastAlias(symbol)?.declarations ?? []).flatMap((one) =>
      ts.isShorthandPropertyAssignment(one)
        ? [one, ...declarationsOf(checker.getShorthandAssignmentValueSymbol(one))]
        : one,
    );
  const meaningsOf = (node) => {
    const { parent } = node;
    const membersOf = (type) =>
      (type?.isUnion() ? type.types : [type]).flatMap((one) =>
        declarationsOf(one && checker.getPropertyOfType(checker.getApparentType(one), node.text)),
      );
    if (parent.name === node && ts.isObjectLiteralExpression(parent.parent ?? node))
      return [
        ...membersOf(checker.getContextualType(parent.parent)),
        ...(ts.isShorthandPropertyAssignment(parent)
          ? declarationsOf(checker.getShorthandAssignmentValueSymbol(parent))
          : []),
      ];
    if (
      ts.isBindingElement(parent) &&
      ts.isObjectBindingPattern(parent.parent) &&
      (parent.propertyName ?? parent.name) === node
    )
      return membersOf(checker.getTypeAtLocation(parent.parent));
    if (ts.isImportSpecifier(parent) || ts.isExportSpecifier(parent))
      return (parent.propertyName ?? parent.name) === node
        ? declarationsOf(checker.getSymbolAtLocation(parent.name))
        : [];
    return declarationsOf(checker.getSymbolAtLocation(node)).some(({ name }) => name === node)
      ? []
      : declarationsOf(checker.getSymbolAtLocation(node));
  };
  const uses = [];
  for (const path of paths) {
    const visit = (node) => {
      const declarations = ts.isIdentifier(node) || ts.isPrivateIdentifier(node) ? meaningsOf(node) : [];
      const placeOf = (one) => `${relative(folder, one.getSourceFile().fileName)}:${lineOf(one.name ?? one)}`;
      const inRepo = declarations.filter((one) => !placeOf(one).startsWith('..'));
      if (declarations.length > 0)
        uses.push({
          path,
          line: lineOf(node),
          name: node.text,
          targets: inRepo.filter(isSymbol).map(placeOf),
          others: inRepo.map(placeOf),
        });
      ts.forEachChild(node, visit);
    };
    visit(program.getSourceFile(join(folder, path)));
  }
  return uses;
}
