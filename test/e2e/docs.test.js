import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { ERROR_CATALOGUE } from '../../scripts/reference/error-catalogue.js'
import { findErrorCodes } from '../../scripts/reference/errors.js'
import { renderReferencePages } from '../../scripts/reference/pages.js'
import { readSource } from '../../scripts/reference/source.js'

const readProjectFile = (path) => readFileSync(join(packageRoot, path), 'utf8')
const pages = [
  'README.md',
  'examples/README.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true }).map((name) => join('docs', name)),
].filter((path) => path.endsWith('.md'))

it('has a reference that matches the schemas and the source', async () => {
  for (const [name, text] of Object.entries(await renderReferencePages())) {
    expect(readProjectFile(`docs/reference/${name}`), 'Run `npm run reference`').toBe(text)
  }
})

it('has a cause and a fix in the error catalogue for exactly the codes in the source', () => {
  const codes = [...findErrorCodes(readSource(packageRoot)).keys()]
  const expectedEntry = { cause: expect.stringMatching(/\S/), fix: expect.stringMatching(/\S/) }
  expect(ERROR_CATALOGUE).toEqual(Object.fromEntries(codes.map((code) => [code, expectedEntry])))
})

it('links only to files and headings that exist', () => {
  const listAnchors = (path) =>
    [...readProjectFile(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const brokenLinks = []
  for (const page of pages) {
    for (const [link, file, anchor] of readProjectFile(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page
      const isValid = existsSync(join(packageRoot, target)) && (!anchor || listAnchors(target).includes(anchor))
      if (!isValid) brokenLinks.push(`${page}: ${link}`)
    }
  }
  expect(brokenLinks).toEqual([])
})

it('quotes its examples verbatim', () => {
  const quotes = pages.flatMap((page) => [...readProjectFile(page).matchAll(/^```[jt]s (\S+)\n([^]*?)^```/gm)])
  expect(quotes.length).toBeGreaterThan(0)
  for (const [, file, text] of quotes) expect(readProjectFile(file), file).toContain(text)
})
