// `${env:NAME}` and `${file:path}` keep secrets out of the config file.
import { existsSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { expandTilde } from '../paths.ts'

export const REFERENCE_PATTERN = /\$\{(env|file):([^}]+)\}/g

export const hasReference = (value: unknown): boolean => (JSON.stringify(value) ?? '').search(REFERENCE_PATTERN) >= 0

function listStrings(value: unknown, key = ''): { key: string; text: string }[] {
  if (typeof value === 'string') return [{ key, text: value }]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([childKey, child]) => listStrings(child, childKey))
}

function listReferenceNames(raw: unknown, expectedKind: 'env' | 'file'): string[] {
  const references = listStrings(raw).flatMap(({ text }) => [...text.matchAll(REFERENCE_PATTERN)])
  return references.filter(([, kind]) => kind === expectedKind).map(([, , name]) => name!)
}

/** The names that a plugin resolves itself, from a key such as `"apiKeyRef": "env:NAME"`. */
function listRefKeyNames(raw: unknown, kind: 'env' | 'file'): string[] {
  return listStrings(raw)
    .filter(({ key, text }) => key.endsWith('Ref') && text.startsWith(`${kind}:`))
    .map(({ text }) => text.slice(`${kind}:`.length).trim())
}

/** The names in every `${env:NAME}` in `raw`, which is the unresolved config or a subtree of it. */
export const listReferencedVariables = (raw: unknown): string[] => listReferenceNames(raw, 'env')

/** The referenced variables, and those in keys such as `"apiKeyRef": "env:NAME"`. */
export function listConsumedVariables(raw: unknown): string[] {
  return [...listReferencedVariables(raw), ...listRefKeyNames(raw, 'env')]
}

const resolveFilePath = (name: string, configFile: string): string => resolve(dirname(configFile), expandTilde(name))

/** The absolute paths in every `${file:path}` in `raw`, and in keys such as `"apiKeyRef": "file:path"`. */
export function listReferencedFiles(raw: unknown, configFile: string): string[] {
  const names = [...listReferenceNames(raw, 'file'), ...listRefKeyNames(raw, 'file')]
  return names.map((name) => resolveFilePath(name, configFile))
}

/** Replaces each reference in `text` with its value. Throws if the variable is unset or the file is missing. */
export function expandReferences(text: string, configFile: string, readText: (file: string) => string): string {
  return text.replaceAll(REFERENCE_PATTERN, (_, kind: string, name: string) => {
    if (kind === 'env') {
      if (process.env[name] === undefined) throw new Error(`the environment variable ${name} is not set`)
      return process.env[name]
    }
    const file = resolveFilePath(name, configFile)
    if (!existsSync(file)) throw new Error(`the file ${file} does not exist`)
    return readText(file).trim()
  })
}
