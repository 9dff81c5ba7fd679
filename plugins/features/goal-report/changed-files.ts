// Finds the changes that could make a check pass without the goal being met.
import type { ChangedFile, GoalChanges } from '../../contracts/index.ts'

const MAX_LISTED_PATHS = 20

const TEST_PATTERNS = [
  /(^|\/)(tests?|specs?|e2e|testdata|fixtures|__(tests|mocks|snapshots)__)\//i,
  /(^|[/._-])(tests?|specs?)([._-][^/]*)?$/i,
  /[a-z\d](Tests?|Spec|IT)\.\w+$/,
  /\.(snap|feature)$/,
]

const CONFIG_PATTERNS = [
  /^(package\.json|deno\.jsonc?|[tj]sconfig.*\.json|turbo\.json|biome\.jsonc?|.+\.(config|conf|workspace|setup)\.([cm]?[jt]s|json))$/,
  /^\.([\w-]+rc(\..+)?|\w+ignore|flake8|rspec|(golangci|rubocop)\.ya?ml)$/,
  /^(pyproject\.toml|setup\.(cfg|py)|(pytest|tox|mypy)\.ini|(conftest|noxfile)\.py|ruff\.toml)$/,
  /^((GNU)?makefile|justfile|rakefile|gemfile|taskfile\.ya?ml|CMakeLists\.txt|meson\.build|.+\.mk)$/i,
  /^(Cargo\.toml|build\.(rs|sbt|zig)|go\.mod|pom\.xml|.+\.gradle(\.kts)?|.+\.csproj|composer\.json|phpunit\.xml.*|mix\.exs|Package\.swift)$/,
]

export const isTestFile = (path: string): boolean => TEST_PATTERNS.some((pattern) => pattern.test(path))

/** `path` is relative to the Git root and the words of `command` to the chat's directory, so they match by suffix. */
export function isCheckFile(path: string, command = ''): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1)
  if (CONFIG_PATTERNS.some((pattern) => pattern.test(name))) return true
  const quotedWords = command.matchAll(/"([^"]+)"|'([^']+)'/g).map((match) => match[1] ?? match[2]!)
  return [...command.split(/[\s;&|()<>="'`]+/), ...quotedWords]
    .map((word) => word.replace(/^(\.\.?\/)+/, ''))
    .some((word) => `/${path}`.endsWith(`/${word}`) || word.endsWith(`/${path}`))
}

export function summarizeChanges(files: ChangedFile[], checkCommand: string | undefined): GoalChanges {
  function samplePaths(isMatch: (path: string) => boolean): GoalChanges['testFiles'] {
    const matches = files.filter(({ path, oldPath }) => isMatch(path) || (!!oldPath && isMatch(oldPath)))
    return { count: matches.length, paths: matches.slice(0, MAX_LISTED_PATHS).map(({ path }) => path) }
  }
  return {
    fileCount: files.length,
    additions: files.reduce((sum, { additions }) => sum + additions, 0),
    deletions: files.reduce((sum, { deletions }) => sum + deletions, 0),
    testFiles: samplePaths(isTestFile),
    checkFiles: samplePaths((path) => isCheckFile(path, checkCommand)),
  }
}
