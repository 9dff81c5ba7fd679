import { appendFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { stripTypeScriptTypes } from 'node:module'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'

const openPage = useBrowser()

async function scaffoldPlugin(...flags) {
  const cwd = createTempDirectory()
  const args = [join(packageRoot, 'dist/service/main.js'), 'plugin', 'new', 'word-meter', ...flags]
  await execa('node', args, { cwd, env: { BACKCHANNEL_HOME: createTempDirectory() } })
  return join(cwd, 'word-meter')
}

it.each([
  ['JavaScript', []],
  ['TypeScript', ['--typescript']],
])('scaffolds a %s plugin whose test passes, and whose action and event work in the app', async (_, flags) => {
  const directory = await scaffoldPlugin(...flags)
  expect((await execa('npm', ['test'], { cwd: directory })).stdout).toMatch(/pass 1/)

  const chat = await (await startBuiltService({ plugins: { 'word-meter': directory } })).openChat('Two words.')
  const { page, expectVisibleText } = await openPage(chat.url())
  await expectVisibleText('Words: 2')
  await page.getByTitle('Reset the word count').click()
  await expectVisibleText('Word count reset from 2.')
  await expectVisibleText('Words: 0')
})

it('scaffolds a TypeScript plugin that passes tsc, which also checks ui.js', async () => {
  const directory = await scaffoldPlugin('--typescript')
  mkdirSync(join(directory, 'node_modules/@types'))
  symlinkSync(join(packageRoot, 'node_modules/@types/node'), join(directory, 'node_modules/@types/node'))
  const tscPath = join(packageRoot, 'node_modules/@typescript/native/bin/tsc')
  const runTsc = () => execa('node', [tscPath], { cwd: directory, reject: false })
  expect(await runTsc()).toMatchObject({ stdout: '', exitCode: 0 })

  appendFileSync(join(directory, 'ui.js'), 'mount(document.body, {})\n')
  expect((await runTsc()).stdout).toMatch(/^ui\.js.*UiHost/)
})

it('keeps the JavaScript template equal to the TypeScript one without its types', () => {
  const readTemplate = (fileName) => readFileSync(join(packageRoot, 'examples/my-plugin', fileName), 'utf8')
  const removeWhitespace = (source) => source.replaceAll(/\s/g, '')
  const strippedSource = stripTypeScriptTypes(readTemplate('index.ts'))
  expect(removeWhitespace(readTemplate('index.js'))).toBe(removeWhitespace(strippedSource))
})
