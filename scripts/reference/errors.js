// The error codes page. Causes and fixes come from the catalogue, and HTTP statuses from the source.
import { HTTP_STATUSES } from 'backchannel/contracts'
import ts from 'typescript'
import { ERROR_CATALOGUE } from './error-catalogue.js'
import { escapeProse, formatCode, formatPage, formatTable } from './markdown.js'

/** The HTTP and MCP layers return this for any exception that is not a `BackchannelError`. */
const INTERNAL_ERROR = { code: 'internal', status: 500 }

function collectNodes(node, predicate, matches = []) {
  if (predicate(node)) matches.push(node)
  ts.forEachChild(node, (child) => void collectNodes(child, predicate, matches))
  return matches
}

const isErrorConstruction = (node) => ts.isNewExpression(node) && node.expression.getText() === 'BackchannelError'

/**
 * Returns a map from each error code in the source to its HTTP statuses.
 * Throws for a `code` argument whose value cannot be determined, so that no code is omitted silently.
 */
export function findErrorCodes({ files, checker }) {
  const calls = files.flatMap((file) => collectNodes(file, ts.isCallExpression))

  /** Returns the possible values of `expression`. A parameter typed `string` is traced to its function's call sites. */
  function resolveStrings(expression) {
    const type = checker.getTypeAtLocation(expression)
    const variants = type.isUnion() ? type.types : [type]
    if (variants.every((variant) => variant.isStringLiteral())) return variants.map(({ value }) => value)
    // `error.code` forwards an error that was constructed elsewhere.
    if (expression.getText() === 'error.code') return []

    const declaration = checker.getSymbolAtLocation(expression)?.valueDeclaration
    if (declaration && ts.isParameter(declaration)) {
      const factory = declaration.parent
      const factoryName = ts.getNameOfDeclaration(factory)?.getText()
      const callSites = calls.filter(
        (call) =>
          call.expression.getText() === factoryName && checker.getResolvedSignature(call)?.declaration === factory,
      )
      const index = factory.parameters.indexOf(declaration)
      if (callSites.length > 0) return callSites.flatMap((call) => resolveStrings(call.arguments[index]))
    }
    const { fileName } = expression.getSourceFile()
    throw new Error(`${fileName}: cannot determine the value of \`${expression.getText()}\`; give it a literal type`)
  }

  const statusesByCode = new Map([[INTERNAL_ERROR.code, new Set([INTERNAL_ERROR.status])]])
  for (const construction of files.flatMap((file) => collectNodes(file, isErrorConstruction))) {
    const [kindArgument, codeArgument] = construction.arguments
    for (const code of resolveStrings(codeArgument)) {
      const statuses = statusesByCode.getOrInsert(code, new Set())
      for (const kind of resolveStrings(kindArgument)) statuses.add(HTTP_STATUSES[kind])
    }
  }
  return statusesByCode
}

export function renderErrorsPage(source) {
  const statusesByCode = findErrorCodes(source)
  const rows = [...statusesByCode.keys()]
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((code) => {
      const entry = ERROR_CATALOGUE[code]
      if (!entry) throw new Error(`Add the error code "${code}" to scripts/reference/error-catalogue.js`)
      const statuses = [...statusesByCode.get(code)].toSorted((a, b) => a - b)
      return [formatCode(code), statuses.join(', '), escapeProse(entry.cause), escapeProse(entry.fix)]
    })
  const introduction =
    'Branch on the code, never on the message, which has the details of one occurrence. An agent tool returns the same codes without a status, and a command prints only the message.'
  return formatPage('Error codes', introduction, formatTable(['Code', 'HTTP status', 'Cause', 'Fix'], rows))
}
