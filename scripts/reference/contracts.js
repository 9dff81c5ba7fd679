// The contracts page, generated from the TypeScript source.
import { basename } from 'node:path'
import ts from 'typescript'
import { escapeProse, formatCode, formatPage, formatTable } from './markdown.js'

const TOKEN_FACTORIES = ['service', 'hook', 'event', 'query', 'collection']

const getDocComment = (node) => ts.getTextOfJSDocComment(node.jsDoc?.at(-1)?.comment) ?? ''

/** Returns a type or schema in full, a function without its body, and `undefined` for any other statement. */
function formatDeclaration(node) {
  const text = node.getText().replace(/^export /, '')
  const value = node.declarationList?.declarations[0].initializer
  const body = (value ?? node).body
  if (body) return text.slice(0, body.getStart() - node.getEnd()).replace(/\s*(=>\s*)?$/, '')
  const isType = ts.isInterfaceDeclaration(node) || (ts.isTypeAliasDeclaration(node) && !text.includes('Static<typeof'))
  return isType || value?.getText().startsWith('Type.') ? text : undefined
}

function isTokenDeclaration(statement) {
  if (!ts.isVariableStatement(statement)) return false
  const [{ initializer }] = statement.declarationList.declarations
  return ts.isCallExpression(initializer) && TOKEN_FACTORIES.includes(initializer.expression.getText())
}

function formatTokenRow(statement) {
  const [{ name, initializer }] = statement.declarationList.declarations
  return [
    formatCode(name.text),
    initializer.expression.getText(),
    formatCode(initializer.arguments[0].text),
    initializer.typeArguments.map((type) => formatCode(type.getText())).join(' → '),
    escapeProse(getDocComment(statement)),
  ]
}

function renderSection(file) {
  const rows = file.statements.filter(isTokenDeclaration).map(formatTokenRow)
  const exportedStatements = file.statements.filter((node) => node.modifiers)
  const declarations = exportedStatements.map(formatDeclaration).filter(Boolean)
  if (declarations.length + rows.length === 0) return undefined
  const actionMatches = [...file.getText().matchAll(/^ {2}'(\w+\.\w+)': (?:action|allowWidget)\(/gm)]
  const actionNames = actionMatches.map(([, name]) => formatCode(name))
  const title = file.fileName.includes('contracts/') ? basename(file.fileName, '.ts') : 'kernel'
  return [
    `## ${title}`,
    rows.length > 0 && formatTable(['Token', 'Kind', 'Id', 'Type', 'Description'], rows),
    actionNames.length > 0 && `Its provider serves the [actions](actions.md) ${actionNames.join(', ')}.`,
    declarations.length > 0 && `\`\`\`ts\n${declarations.join('\n\n')}\n\`\`\``,
  ]
}

export function renderContractsPage({ files }) {
  const sections = files.filter(({ fileName }) => /contracts\/|kernel\/plugin.ts/.test(fileName)).map(renderSection)
  const introduction =
    'Import these from `backchannel/contracts`, and those of the kernel from `backchannel`. [Writing a plugin](../plugins.md) explains how to use them.'
  return formatPage('Services, hooks and collections', introduction, sections)
}
