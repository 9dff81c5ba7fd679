// Runs before anything is installed, so it imports nothing from node_modules at load.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'

export const findProgram = (name) =>
  process.env.PATH.split(delimiter)
    .map((directory) => join(directory, name))
    .find(existsSync)

export function findChromium() {
  const findManagedChromium = () =>
    [createRequire(import.meta.url)('playwright-core').chromium.executablePath()].find(existsSync)
  return process.env.CHROMIUM_PATH ?? findProgram('chromium') ?? findManagedChromium()
}

/** Chromium's headless shell, which opens a page in under half the time. */
export const findHeadlessChromium = () =>
  process.env.CHROMIUM_PATH ?? findProgram('chromium-headless-shell') ?? findChromium()
