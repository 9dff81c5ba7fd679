// Git's paths are bytes, and need not be UTF-8. A raw path holds one byte in each character.
import { sep } from 'node:path'

export const splitRecords = (output: Buffer): string[] => output.toString('latin1').split('\0').slice(0, -1)

export const joinRecords = (records: string[]): Buffer =>
  Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1')

export const decodePath = (rawPath: string): string => Buffer.from(rawPath, 'latin1').toString()

export const resolveRawPath = (root: string, rawPath: string): Buffer =>
  Buffer.concat([Buffer.from(root + sep), Buffer.from(rawPath, 'latin1')])

/** Quotes `path` in the C style of `fast-import` and of the list of alternates. */
export const quotePath = (path: string): string => `"${path.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
