// Keeps line reading, text decoding and the environments of child processes in plugins/lib, as an oxlint rule.

const READLINE_MODULE = /^(node:)?readline(\/promises)?$/
const DECODER_MODULE = /^((node:)?string_decoder|@exodus\/bytes\/encoding.*)$/
const SPAWN_FUNCTION = /^(execa\w*|fork|(spawn|execFile)(Sync)?)$/
const BUILDER_HINT = 'pass `env: buildChildEnvironment(kernel)` from plugins/lib/child-environment.ts'

/** The companion's own environment is already filtered, so its children may inherit it. */
const isEnvironmentChecked = (file) => /^(kernel|plugins|examples)\//.test(file) && !file.startsWith('plugins/lib/')
const isReadlineChecked = (file) => !/^(test|scripts)\//.test(file)
const isDecodingChecked = (file) => /^(kernel|plugins|companion|ui)\//.test(file) && file !== 'plugins/lib/text.ts'

/** An object literal as `env` does not count, since execa merges it over `process.env`. */
const isBuiltEnvironment = ({ key, value }) => key?.name === 'env' && value.type !== 'ObjectExpression'

/** Options that are not a literal cannot be inspected, so they are recognized by their conventional name. */
const mayHoldEnvironment = (argument) => argument.name === 'options' || argument.properties?.some(isBuiltEnvironment)

/** The name of the called function, also in `promisify(execFile)(…)`. */
const getCalleeName = ({ callee }) => callee.name ?? callee.arguments?.[0]?.name ?? ''

/** `process.env.NAME` and `const { NAME } = process.env` read single variables. */
const readsSingleVariables = ({ parent }) =>
  parent.type === 'MemberExpression' ||
  (parent.id?.type === 'ObjectPattern' && parent.id.properties.every(({ type }) => type === 'Property'))

/** `getRelativePath` maps a file name to its path from the repository root. */
export const createPlumbingRule = (getRelativePath) => ({
  create(context) {
    const file = getRelativePath(context.filename)

    function reportDecoder(node) {
      if (isDecodingChecked(file)) context.report({ node, message: 'decode bytes with plugins/lib/text.ts' })
    }

    function checkImport({ source }) {
      if (DECODER_MODULE.test(source.value)) reportDecoder(source)
      if (!READLINE_MODULE.test(source.value) || !isReadlineChecked(file)) return
      context.report({ node: source, message: 'readline ends a line at U+2028; use plugins/lib/lines.ts' })
    }

    const commonVisitors = {
      ImportDeclaration: checkImport,
      ImportExpression: checkImport,
      'NewExpression[callee.name="TextDecoder"], CallExpression[callee.property.name="setEncoding"]': reportDecoder,
    }
    if (!isEnvironmentChecked(file)) return commonVisitors
    return {
      ...commonVisitors,
      MemberExpression(node) {
        if (node.object.name !== 'process' || node.property.name !== 'env' || readsSingleVariables(node)) return
        context.report({ node, message: `process.env holds the config's secrets; ${BUILDER_HINT}` })
      },
      CallExpression(node) {
        if (!SPAWN_FUNCTION.test(getCalleeName(node)) || node.arguments.some(mayHoldEnvironment)) return
        context.report({ node, message: `this child inherits the config's secrets; ${BUILDER_HINT}` })
      },
    }
  },
})
