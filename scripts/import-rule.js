// The import rule of docs/architecture.md, as an oxlint plugin.
import { dirname, relative, resolve, sep } from 'node:path'
import { createPlumbingRule } from './plumbing-rule.js'

const repositoryRoot = resolve(import.meta.dirname, '..')
const KERNEL = 'kernel/index.ts'
const CONTRACTS = 'plugins/contracts/'
const LIB = 'plugins/lib/'
const UI_CORE = 'ui/core/'
const TEST_KIT = 'test/kit/'

const toRepositoryPath = (path) => relative(repositoryRoot, path).replaceAll(sep, '/')

/** Returns the path prefixes that `file` may import, or undefined if the rule does not apply to it. */
function getAllowedPrefixes(file) {
  const [topDirectory, secondSegment, thirdSegment, ...remainingSegments] = file.split('/')
  if (file === 'main.ts') return [KERNEL, CONTRACTS, LIB, 'plugins/index.ts', 'examples/demo/index.ts']
  if (file === 'plugins/index.ts') return [KERNEL, 'plugins/']
  if (file.startsWith(TEST_KIT)) return [KERNEL, CONTRACTS, LIB, 'plugins/index.ts', TEST_KIT]
  if (file.startsWith(CONTRACTS)) return [KERNEL, CONTRACTS]
  // Build configuration runs in Node and is not part of the app.
  if (file.endsWith('/vite.config.ts')) return [`${topDirectory}/`, 'scripts/']
  if (topDirectory === 'kernel') return ['kernel/']
  if (file.startsWith(UI_CORE)) return [UI_CORE, CONTRACTS, LIB]
  if (topDirectory === 'ui' && secondSegment === 'features' && remainingSegments.length > 0)
    return [UI_CORE, `ui/features/${thirdSegment}/`, CONTRACTS, LIB]
  if (topDirectory === 'ui' || topDirectory === 'companion') return [`${topDirectory}/`, CONTRACTS, LIB]
  const publicEntries = [KERNEL, CONTRACTS, LIB]
  if (topDirectory === 'examples')
    return thirdSegment === undefined ? publicEntries : [...publicEntries, `examples/${secondSegment}/`]
  if (topDirectory !== 'plugins') return undefined
  if (file.startsWith(LIB) || remainingSegments.length === 0) return publicEntries
  return [...publicEntries, `plugins/${secondSegment}/${thirdSegment}/`]
}

const imports = {
  create(context) {
    const allowedPrefixes = getAllowedPrefixes(toRepositoryPath(context.filename))
    function checkImport({ source }) {
      if (!allowedPrefixes || typeof source?.value !== 'string' || !source.value.startsWith('.')) return
      const target = toRepositoryPath(resolve(dirname(context.filename), source.value))
      if (allowedPrefixes.some((prefix) => target.startsWith(prefix))) return
      context.report({
        node: source,
        message: `${target} may not be imported here; allowed prefixes: ${allowedPrefixes.join(', ')}`,
      })
    }
    return {
      ImportDeclaration: checkImport,
      ImportExpression: checkImport,
      ExportAllDeclaration: checkImport,
      ExportNamedDeclaration: checkImport,
    }
  },
}

export default { meta: { name: 'backchannel' }, rules: { imports, plumbing: createPlumbingRule(toRepositoryPath) } }
