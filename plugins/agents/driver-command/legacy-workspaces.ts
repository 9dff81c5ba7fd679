// Version 0.1.0 kept a workspace in `chats/<chatId>/workspace`, which is deleted with the chat.
import { cpSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'

const getRelativePath = (chatId: string): string => join('chats', chatId, 'workspace')

/** True under any data directory, since that may have moved since `directory` was stored. */
export const isLegacyWorkspacePath = (directory: string, chatId: string): boolean =>
  directory.endsWith(sep + getRelativePath(chatId))

/** `undefined` unless it is still a real directory. */
export function findLegacyWorkspace(dataDirectory: string, chatId: string): string | undefined {
  const directory = join(dataDirectory, getRelativePath(chatId))
  return existsSync(directory) && lstatSync(directory).isDirectory() ? directory : undefined
}

/** Neither `source` nor `destination` is ever incomplete, whenever the process is killed. */
function moveAcrossFileSystems(source: string, destination: string): void {
  const partialCopy = `${destination}.partial`
  rmSync(partialCopy, { recursive: true, force: true })
  cpSync(source, partialCopy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true })
  renameSync(partialCopy, destination)
  renameSync(source, `${source}.moved`)
  rmSync(`${source}.moved`, { recursive: true, force: true })
}

/** Leaves a symlink at `source`, since the agent's conversation and tools such as virtualenv hold absolute paths. */
export function moveWorkspace(source: string, destination: string): void {
  mkdirSync(dirname(destination), { recursive: true, mode: 0o700 })
  try {
    renameSync(source, destination)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    moveAcrossFileSystems(source, destination)
  }
  symlinkSync(destination, source, 'junction')
}
