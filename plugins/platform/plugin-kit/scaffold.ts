import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { quote } from 'shlex'
import { BackchannelError, type Kernel } from '../../../kernel/index.ts'
import { packageRoot } from '../../lib/package.ts'
import type { CommandContext } from '../../contracts/index.ts'

/** A working plugin named `my-plugin`, with its entry file in both JavaScript and TypeScript. */
const TEMPLATE_DIRECTORY = join(packageRoot, 'examples', 'my-plugin')

const TYPESCRIPT_DEPENDENCIES = { '@types/node': '^26.0.0', typescript: '^7.0.0' }

/** Accepts only TypeScript that Node can run without a build, and checks `ui.js` through its JSDoc types. */
const TSCONFIG = {
  compilerOptions: {
    strict: true,
    noEmit: true,
    outDir: 'dist',
    target: 'esnext',
    module: 'nodenext',
    types: ['node'],
    checkJs: true,
    erasableSyntaxOnly: true,
    verbatimModuleSyntax: true,
    rewriteRelativeImportExtensions: true,
    skipLibCheck: true,
  },
}

const formatJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`

function assertNameAvailable(kernel: Kernel, name: string, directory: string): void {
  if (!/^[a-z][a-z\d]*(-[a-z\d]+)*$/.test(name) || name.length > 40) {
    const message = "A plugin's name is up to 40 lower-case letters, digits and hyphens, such as my-plugin."
    throw new BackchannelError('invalid', 'invalid_input', message)
  }
  if (existsSync(directory) || kernel.status().some((plugin) => plugin.name === name)) {
    const conflict = existsSync(directory) ? `${directory} exists` : `There is already a plugin "${name}"`
    throw new BackchannelError('conflict', 'name_taken', `${conflict}. Choose another name.`)
  }
}

/** Returns the content of each file of a new plugin, by file name. */
function renderFiles(name: string, isTypeScript: boolean): Record<string, string> {
  const renderTemplate = (fileName: string): string =>
    readFileSync(join(TEMPLATE_DIRECTORY, fileName), 'utf8').replaceAll(/my[-_]plugin/g, (placeholder) =>
      placeholder === 'my-plugin' ? name : name.replaceAll('-', '_'),
    )
  const extension = isTypeScript ? 'ts' : 'js'
  const entryFile = `index.${extension}`
  const manifest = {
    name: `backchannel-${name}`,
    version: '0.1.0',
    type: 'module',
    main: entryFile,
    scripts: { test: 'node --test', ...(isTypeScript && { check: 'tsc' }) },
    devDependencies: { backchannel: `file:${packageRoot}`, ...(isTypeScript && TYPESCRIPT_DEPENDENCIES) },
  }
  return {
    [entryFile]: renderTemplate(entryFile),
    [`index.test.${extension}`]: renderTemplate('index.test.js').replace('./index.js', `./${entryFile}`),
    'ui.js': renderTemplate('ui.js'),
    'package.json': formatJson(manifest),
    '.gitignore': 'node_modules\n',
    ...(isTypeScript && { 'tsconfig.json': formatJson(TSCONFIG) }),
  }
}

export function scaffoldPlugin({ kernel, args: [name = ''], options, print }: CommandContext): void {
  const directory = resolve(name)
  const isTypeScript = Boolean(options.typescript)
  assertNameAvailable(kernel, name, directory)

  mkdirSync(join(directory, 'node_modules'), { recursive: true })
  for (const [fileName, content] of Object.entries(renderFiles(name, isTypeScript))) {
    writeFileSync(join(directory, fileName), content)
  }
  // The symlink that `npm install` would create, so that the test runs without an install.
  symlinkSync(packageRoot, join(directory, 'node_modules', 'backchannel'), 'junction')

  const typeCheckHint = isTypeScript ? 'Check its types:\n\n  npm install && npm run check\n\n' : ''
  print(`\
Created ${directory}. Test it:

  cd ${name} && npm test

${typeCheckHint}Add it, then restart Backchannel:

  backchannel config set plugins.${name} ${quote(directory)}

The guide is ${join(packageRoot, 'docs', 'plugins.md')}.`)
}
