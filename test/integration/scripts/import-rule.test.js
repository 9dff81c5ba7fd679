import { cpSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { packageRoot } from '../../../plugins/lib/package.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'

async function listFlaggedFiles(rule, sources) {
  const root = createTempDirectory({ 'package.json': { type: 'module' } })
  for (const file of ['.oxlintrc.json', 'scripts/import-rule.js', 'scripts/plumbing-rule.js'])
    cpSync(join(packageRoot, file), join(root, file))
  for (const [file, source] of Object.entries(sources)) {
    mkdirSync(join(root, dirname(file)), { recursive: true })
    writeTestFile(root, file, source)
  }
  const { stdout } = await execa('oxlint', ['--format', 'json'], {
    cwd: root,
    preferLocal: true,
    localDir: packageRoot,
    reject: false,
  })
  const violations = JSON.parse(stdout).diagnostics.filter(({ code }) => code === `backchannel(${rule})`)
  return new Set(violations.map(({ filename }) => filename))
}

it('reports each import that crosses a boundary, and no other', async () => {
  const invalidSources = {
    'plugins/core/a/other-plugin.ts': "import '../b/index.ts'",
    'plugins/core/a/kernel-inside.ts': "export * from '../../../kernel/order.ts'",
    'plugins/core/a/default-set.ts': "await import('../../index.ts')",
    'plugins/core/a/other-group.ts': "import '../../features/a/index.ts'",
    'kernel/contracts.ts': "import '../plugins/contracts/index.ts'",
    'kernel/lib.ts': "import '../plugins/lib/lines.ts'",
    'plugins/lib/plugin.ts': "import '../core/a/index.ts'",
    'plugins/contracts/lib.ts': "import '../lib/lines.ts'",
    'ui/Kernel.svelte': "<script>import '../kernel/index.ts'</script>",
    'ui/core/chat/feature.ts': "import '../../features/a/dialogs.ts'",
    'ui/core/Lazy.svelte': "<script>import('../features/a/Screen.svelte')</script>",
    'ui/core/feature-list.ts': "import type { features } from '../features/index.ts'",
    'ui/core/widget.ts': "import '../widget/transport.svelte.ts'",
    'ui/features/a/other-feature.ts': "import '../ab/labels.ts'",
    'ui/features/a/feature-list.ts': "import '../index.ts'",
  }
  const validSources = {
    'plugins/core/a/deep/valid.ts':
      "import '../own.ts'\nimport '../../../contracts/index.ts'\nimport '../../../../kernel/index.ts'",
    'plugins/core/a/lib.ts': "import '../../lib/lines.ts'",
    'ui/lib.ts': "import '../plugins/lib/lines.ts'",
    'companion/lib.ts': "import '../plugins/lib/lines.ts'",
    'test/kit/lib.ts': "import '../../plugins/lib/lines.ts'",
    'examples/demo/lib.ts': "import '../../plugins/lib/lines.ts'",
    'ui/vite.config.ts': "import '../scripts/steps.js'",
    'ui/main.ts': "import './core/slots.ts'\nimport './features/index.ts'",
    'ui/widget/main.ts': "import '../core/slots.ts'\nimport '../features/a/Bar.svelte'",
    'ui/core/chat/valid.ts': "import '../slots.ts'\nimport '../../../plugins/lib/lines.ts'",
    'ui/features/a/valid.ts':
      "import './labels.ts'\nimport '../../core/slots.ts'\nimport '../../../plugins/contracts/index.ts'",
    'ui/valid.ts': "import '../plugins/contracts/index.ts'",
  }
  expect(await listFlaggedFiles('imports', { ...invalidSources, ...validSources })).toEqual(
    new Set(Object.keys(invalidSources)),
  )
})

it('reports readline, and a child environment that lib did not build', async () => {
  const builderImport = "import { buildChildEnvironment } from '../lib/child-environment.ts'\n"
  const invalidSources = {
    'plugins/core/a/readline.ts': "import 'node:readline'",
    'companion/readline.ts': "await import('readline/promises')",
    'plugins/core/a/spread.ts': 'start({ env: { ...process.env } })',
    'plugins/core/a/rest.ts': 'const { KEY, ...env } = process.env',
    'plugins/core/a/inherits.ts': `${builderImport}spawn('a', [], { cwd })`,
    'plugins/core/a/promisified.ts': "promisify(execFile)('a', [])",
    'plugins/core/a/extends.ts': "const { execa } = await import('execa')\nexeca('a', { env: { KEY } })",
  }
  const validSources = {
    'plugins/core/a/built.ts': `${builderImport}import { execa } from 'execa'\nexeca('a', { env: buildChildEnvironment(kernel) })`,
    'plugins/core/a/single.ts': 'const { DISPLAY } = process.env\nuse(process.env.PATH, process.env[name])',
    'plugins/lib/builder.ts': 'export const env = { ...process.env }',
  }
  expect(await listFlaggedFiles('plumbing', { ...invalidSources, ...validSources })).toEqual(
    new Set(Object.keys(invalidSources)),
  )
})

it('reports a text decoder outside plugins/lib/text.ts', async () => {
  const invalidSources = {
    'plugins/core/a/decoder.ts': 'new TextDecoder().decode(bytes)',
    'ui/core/library.ts': "import '@exodus/bytes/encoding-lite.js'",
    'companion/stream.ts': "stream.setEncoding('utf8')",
  }
  const sources = { ...invalidSources, 'plugins/lib/text.ts': 'new TextDecoder().decode(bytes)' }
  expect(await listFlaggedFiles('plumbing', sources)).toEqual(new Set(Object.keys(invalidSources)))
})
