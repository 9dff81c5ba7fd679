// A Rolldown and Vite plugin that writes the licence texts of a bundle's libraries beside the bundle.
// Vite's own `build.license` covers neither the service's bundle nor code that a library has vendored.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { findPackageJSON } from 'node:module'
import { dirname, join } from 'node:path'

const FILE_NAME = 'THIRD-PARTY-NOTICES.txt'
const SEPARATOR = `\n\n${'-'.repeat(80)}\n\n`
const PACKAGE_DIRECTORY = /^[^\0]*\/node_modules\/(@[^/]+\/)?[^/]+/
/** The comment with which Rolldown and esbuild mark each module that a library's own build has inlined. */
const VENDORED_MODULE = /^\/\/(?:#region)? \S*node_modules\/((?:@[^/\s]+\/)?[^./\s][^/\s]*)\//gm
const NOTICE_FILE = /^(licen[cs]e|copying|notice|third.?party)/i

/** The package directory of the module `id`, then those of the packages that are inlined in its `code`. */
function listPackageDirectories(id, code) {
  const directory = PACKAGE_DIRECTORY.exec(id.replaceAll('\\', '/'))?.[0]
  if (!directory) return []
  const vendoredNames = new Set(Array.from(code.matchAll(VENDORED_MODULE), ([, name]) => name))
  return [directory, ...[...vendoredNames].map((name) => findVendoredPackage(name, directory))]
}

function findVendoredPackage(name, parentDirectory) {
  try {
    return dirname(findPackageJSON(name, join(parentDirectory, 'package.json')))
  } catch (cause) {
    throw new Error(`${parentDirectory} contains ${name}. Add ${name} to devDependencies for its licence.`, { cause })
  }
}

/** For a package that ships no licence file, the text comes from scripts/licenses. */
function readLicenseTexts(directory, name) {
  const entries = readdirSync(directory, { withFileTypes: true })
  const paths = entries
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => join(directory, entry.name))
  const localCopy = join(import.meta.dirname, 'licenses', `${name.replace('/', '+')}.txt`)
  if (paths.length === 0 && !existsSync(localCopy)) {
    throw new Error(`${directory} has no licence file. Save its notice as ${localCopy}.`)
  }
  return (paths.length > 0 ? paths : [localCopy]).map((path) => readFileSync(path, 'utf8').trim())
}

function formatNotice(directory) {
  const { name, version, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
  const heading = typeof license === 'string' ? `${name} ${version} (${license})` : `${name} ${version}`
  return [heading, ...readLicenseTexts(directory, name)].join('\n\n')
}

/** Fails the build if a bundled library has no licence text. */
export function createNoticesPlugin() {
  let directories
  return {
    name: 'third-party-notices',
    buildEnd() {
      const ids = [...this.getModuleIds()]
      directories = new Set(ids.flatMap((id) => listPackageDirectories(id, this.getModuleInfo(id)?.code ?? '')))
    },
    writeBundle({ dir }) {
      const notices = [...new Set([...directories].map(formatNotice))].toSorted((a, b) => a.localeCompare(b, 'en'))
      const introduction = 'The files in this directory contain code from the following libraries.'
      writeFileSync(join(dir, FILE_NAME), `${[introduction, ...notices].join(SEPARATOR)}\n`)
    },
  }
}
