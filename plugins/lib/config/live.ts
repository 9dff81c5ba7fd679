import { statSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import {
  getErrorMessage,
  findValidationError,
  formatValidationError,
  type ValidationError,
  type Claim,
  type ConfigRules,
  type ConfigSource,
  type Logger,
} from '../../../kernel/index.ts'
import { checkConfig } from './check.ts'
import { editConfig, editConfigList, isReadOnly } from './edit.ts'
import { createConfigError, isBlank, locateKey, parseConfig, readTextFile, type ConfigValues } from './file.ts'
import type { ListEdit } from './list-items.ts'

const getObjectAtPath = (values: ConfigValues, path: string[]): ConfigValues =>
  path.reduce((parent, segment) => (parent[segment] ?? {}) as ConfigValues, values)

const isAtOrBelow = (path: string[], parentPath: string[]): boolean =>
  parentPath.every((key, depth) => key === path[depth])

const POLL_INTERVAL_MS = 500

function getFileFingerprint(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false })
    return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`
  } catch (error) {
    return getErrorMessage(error)
  }
}

/** The config `file` as the kernel's `ConfigSource`. An invalid edit leaves the last valid values in effect. */
export function openConfig(file: string, { claims, schema, validators }: ConfigRules, log: Logger): ConfigSource {
  let onReload: (() => void) | undefined
  let values: ConfigValues | undefined
  /** Each `text` is prefixed with `file:line`. */
  let referenceErrors: ValidationError[] = []
  /** Keys with an unresolved reference at startup. Their plugins have failed, so a correction needs a restart. */
  let initiallyUnresolved: Claim[] = []
  let fingerprint = ''

  /** An editor may truncate or remove `file` during a save, which must not reset the config to its defaults. */
  function readCompleteText(): string {
    const text = readTextFile(file)
    const hadSettings = Object.keys(config.raw).length > 0
    if (hadSettings && isBlank(text))
      throw createConfigError(file, 'is empty or missing; write {} in it to use the defaults')
    return text
  }

  function readConfig(): void {
    fingerprint = getFileFingerprint(file)
    try {
      const text = readCompleteText()
      const rawValues = parseConfig(file, text)
      // Keep `raw` even if it is invalid: it identifies the environment variables that contain secrets.
      if (!values) config.raw = rawValues
      const checkResult = checkConfig(file, rawValues, schema, validators)
      const { error } = checkResult
      if (error) throw createConfigError(locateKey(file, text, error.path), formatValidationError(error, 'the file'))

      referenceErrors = checkResult.referenceErrors.map((error) => ({
        path: error.path,
        text: `${locateKey(file, text, error.path)}: ${error.text}`,
      }))
      config.raw = rawValues
      config.saved = structuredClone(checkResult.values)
      config.error = undefined
      if (values) retainRunningValues(values, checkResult.values)
      else initiallyUnresolved = claims.filter(config.getKeyError)
      values = checkResult.values
    } catch (error) {
      config.error = getErrorMessage(error)
      // Commands such as `status` must run with an invalid file, so fall back to the defaults.
      if (!values) {
        values = {}
        findValidationError(schema, values)
      }
    }
  }

  function reloadConfig(): void {
    readConfig()
    if (!onReload) return
    if (config.error) log.warn(`${config.error} (the last valid config remains in effect)`)
    else if (config.pendingRestart.length > 0) log.warn(`restart to apply: ${config.pendingRestart.join(', ')}`)
    onReload()
  }

  /** Copies into `next` the running value of each key that needs a restart or has a newly unresolved reference. */
  function retainRunningValues(running: ConfigValues, next: ConfigValues): void {
    config.pendingRestart = []
    for (const claim of claims) {
      const key = claim.path.at(-1)!
      const runningParent = getObjectAtPath(running, claim.path.slice(0, -1))
      const nextParent = getObjectAtPath(next, claim.path.slice(0, -1))
      if (isDeepStrictEqual(runningParent[key], nextParent[key])) continue
      const keyError = config.getKeyError(claim)
      if (keyError) config.error ??= keyError
      else if (claim.schema.restart || initiallyUnresolved.includes(claim))
        config.pendingRestart.push(claim.path.join('.'))
      else continue
      nextParent[key] = runningParent[key]
    }
  }

  const config = {
    file,
    schema,
    keys: claims.filter(({ isLoaded }) => isLoaded),
    saved: {},
    raw: {},
    get isReadOnly(): boolean {
      return isReadOnly(file)
    },
    error: undefined as string | undefined,
    pendingRestart: [] as string[],
    getValues: (path: string[]): ConfigValues => getObjectAtPath(values!, path),
    getReferenceError: (path: string[]): string | undefined =>
      referenceErrors.find((error) => isAtOrBelow(error.path, path))?.text,
    getKeyError: ({ path, isLoaded, schema: { independentEntries } }: Claim): string | undefined =>
      isLoaded && !independentEntries ? config.getReferenceError(path) : undefined,
    save(path: string[], value: unknown): void {
      readCompleteText()
      editConfig(file, schema, path, value, validators)
      reloadConfig()
    },
    editList(path: string[], edit: ListEdit): void {
      readCompleteText()
      editConfigList(file, schema, path, edit, validators)
      reloadConfig()
    },
    watch(listener: () => void): () => void {
      onReload = listener
      // fs.watch on the directory would fire at every database commit, and on the file it misses an atomic rename.
      // fs.watchFile misses an edit made before its first poll.
      const timer = setInterval(() => {
        if (getFileFingerprint(file) !== fingerprint) reloadConfig()
      }, POLL_INTERVAL_MS).unref()
      return () => clearInterval(timer)
    },
  }
  readConfig()
  return config
}
