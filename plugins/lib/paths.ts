import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'

/** Whether `path` is `directory` or lies below it. It compares text, so resolve symlinks first. */
export function isPathInside(path: string, directory: string): boolean {
  const relativePath = relative(directory, path)
  return !isAbsolute(relativePath) && relativePath.split(sep)[0] !== '..'
}

export const resolveSymlinks = (path: string): string => (existsSync(path) ? realpathSync(path) : path)

export const isRealPathInside = (path: string, directory: string): boolean =>
  isPathInside(resolveSymlinks(path), resolveSymlinks(directory))

/** Formats `path` for display: relative inside `directory`, and absolute outside it. */
export function formatPath(path: string, directory: string): string {
  const absolutePath = resolve(directory, path)
  return isPathInside(absolutePath, directory) ? relative(directory, absolutePath) || '.' : absolutePath
}

/** Holds a chat's files: `CHAT.md`, `rollout.md` and released attachments. */
export function getChatDirectory(dataDirectory: string, chatId: string): string {
  return join(dataDirectory, 'chats', chatId)
}

/** Expands a leading `~` in `path` to the home directory, as a shell would. */
export const expandTilde = (path: string): string => path.replace(/^~(?=$|[/\\])/, homedir)

/** A relative path is resolved against `configFile`, so that the working directory cannot select the program. */
export const resolveProgramPath = (program: string, configFile: string): string =>
  basename(program) === program ? program : resolve(dirname(configFile), expandTilde(program))
