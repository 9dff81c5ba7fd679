import { createRequire } from 'node:module'
import { dirname } from 'node:path'

const require = createRequire(import.meta.url)
// Resolved by package name, because the relative path differs between the source and the bundle.
const manifest = require.resolve('backchannel/package.json')

export const packageRoot = dirname(manifest)
export const { version } = require(manifest) as { version: string }
