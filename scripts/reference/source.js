import { join, relative } from 'node:path'
import ts from 'typescript'

/** Parses the service's TypeScript source under `root`. Returns the files, sorted by path, and a type checker. */
export function readSource(root) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile)
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, root)
  const serviceFileNames = fileNames.filter((name) => /^(kernel\/|plugins\/|main\.ts$)/.test(relative(root, name)))
  const program = ts.createProgram(serviceFileNames, options)
  const files = serviceFileNames.toSorted((a, b) => (a < b ? -1 : 1)).map((name) => program.getSourceFile(name))
  return { checker: program.getTypeChecker(), files }
}
