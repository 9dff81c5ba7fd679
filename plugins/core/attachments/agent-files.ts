import { constants } from 'node:fs'
import { open, realpath, stat } from 'node:fs/promises'
import { basename, resolve } from 'node:path'
import { BackchannelError, type Kernel } from '../../../kernel/index.ts'
import type { AgentFile, Upload } from '../../contracts/index.ts'
import { expandTilde, isPathInside } from '../../lib/paths.ts'

type FileContent = Omit<Upload, 'chatId'>

const createForbiddenError = (message: string): BackchannelError =>
  new BackchannelError('forbidden', 'file_not_allowed', message)
const createInvalidInputError = (message: string): BackchannelError =>
  new BackchannelError('invalid', 'invalid_input', `files: ${message}`)
const resolveRealPath = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined)

/** Whether `realPath` is inside one of `parentPaths`, after their symlinks are resolved. */
async function isInsideAny(realPath: string, parentPaths: string[]): Promise<boolean> {
  const realParentPaths = await Promise.all(parentPaths.map(resolveRealPath))
  return realParentPaths.some((parentPath) => parentPath !== undefined && isPathInside(realPath, parentPath))
}

async function* readChunks(realPath: string): AsyncGenerator<Buffer> {
  const file = await open(realPath, constants.O_RDONLY | constants.O_NOFOLLOW)
  yield* file.createReadStream()
}

/** An agent may have no file access of its own, so `requestedPath` is confined to `projectDirectory`. */
async function resolveProjectFile(
  requestedPath: string,
  projectDirectory: string | undefined,
  { home, config }: Kernel,
): Promise<FileContent> {
  if (!projectDirectory) {
    throw createForbiddenError('This chat has no project, so it takes no paths. Give the content as text or base64.')
  }
  const path = await resolveRealPath(resolve(projectDirectory, expandTilde(requestedPath)))
  // Missing, private and external paths share one error, so that it does not reveal which files exist.
  if (!path || (await isInsideAny(path, [home, config.file])) || !(await isInsideAny(path, [projectDirectory]))) {
    throw createForbiddenError(
      `"${requestedPath}" is not a file of the project in ${projectDirectory}. Copy it there, or give its content.`,
    )
  }
  const stats = await stat(path)
  if (!stats.isFile()) throw createForbiddenError(`"${requestedPath}" is not a regular file.`)
  return { name: basename(requestedPath), size: stats.size, bytes: readChunks(path) }
}

/** Validates one item of an agent's `files` argument. A file given by `path` is not read until `bytes` is iterated. */
export async function resolveAgentFile(
  { path, name, text, base64 }: AgentFile,
  projectDirectory: string | undefined,
  kernel: Kernel,
): Promise<FileContent> {
  if ([path, text, base64].filter(Boolean).length > 1) {
    throw createInvalidInputError('give each only one of path, text and base64')
  }
  if (path) {
    const content = await resolveProjectFile(path, projectDirectory, kernel)
    return { ...content, name: name || content.name }
  }
  const base64Data = base64?.replaceAll(/^data:[^,]*,|[\r\n]/g, '') ?? ''
  if (/[^\w+/-]/.test(base64Data.replace(/==?$/, ''))) throw createInvalidInputError('base64 is not valid')
  return { name: name ?? '', bytes: [text ? Buffer.from(text) : Buffer.from(base64Data, 'base64')] }
}
