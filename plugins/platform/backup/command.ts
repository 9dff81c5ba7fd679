// Runs in the CLI process, so it never blocks the service.
import { existsSync } from 'node:fs'
import { chmod, mkdir, readdir, realpath, rm } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { CommandContext } from '../../contracts/index.ts'
import { copyDataDirectory, DATABASE_FILE_NAME } from './copy.ts'

const UNFINISHED_DELETION_NOTE =
  'It contains part of a chat whose deletion was interrupted. Start Backchannel to finish that, then back up again.'

const createBackupError = (message: string): BackchannelError =>
  new BackchannelError('invalid', 'backup_failed', message)

const isWriteError = (error: unknown): boolean =>
  /^(ENOSPC|EDQUOT|EFBIG|EROFS|EACCES|EPERM|SQLITE_FULL)$/.test((error as NodeJS.ErrnoException).code ?? '')

/** Creates and validates `outputDirectory`. Returns a function that removes everything that the backup created. */
async function prepareOutputDirectory(outputDirectory: string, home: string): Promise<() => Promise<unknown>> {
  const createdDirectory = await mkdir(outputDirectory, { recursive: true, mode: 0o700 })
  if ((await readdir(outputDirectory)).length > 0) throw new Error('it is not empty; specify a new directory')
  const rollBack = async (): Promise<unknown> => {
    const paths = createdDirectory
      ? [createdDirectory]
      : (await readdir(outputDirectory)).map((name) => join(outputDirectory, name))
    return Promise.all(paths.map((path) => rm(path, { recursive: true })))
  }
  const relativePath = relative(await realpath(home), await realpath(outputDirectory))
  if (!/^(\.\.|backups)($|[/\\])|^\w:/.test(relativePath)) {
    await rollBack()
    throw new Error('it is inside the data directory, where backups are allowed only under backups/')
  }
  // FAT and NTFS volumes do not support POSIX modes.
  await chmod(outputDirectory, 0o700).catch(() => {})
  return rollBack
}

export async function runBackup({ kernel, args: [directoryArgument], options, print }: CommandContext): Promise<void> {
  const { home } = kernel
  if (!existsSync(join(home, DATABASE_FILE_NAME)))
    throw createBackupError(`There is nothing to back up: ${home} has no ${DATABASE_FILE_NAME}.`)
  if (directoryArgument === '')
    throw createBackupError('The directory argument is empty. Specify a path, or omit the argument.')
  const outputDirectory = resolve(
    directoryArgument ?? join(home, 'backups', new Date().toISOString().replaceAll(':', '')),
  )
  let rollBack: (() => Promise<unknown>) | undefined
  try {
    rollBack = await prepareOutputDirectory(outputDirectory, home)
    const { fileCount, totalBytes, omittedSymlinks, omissions, configFile, hasUnfinishedDeletion } =
      await copyDataDirectory(kernel, outputDirectory)
    const summary = `Backed up ${fileCount} files (${(totalBytes / 2 ** 20).toFixed(1)} MiB) to ${outputDirectory}. It contains your tokens, so keep it private.`
    const restoreHint = `To restore it: stop Backchannel, ${directoryArgument ? '' : 'move the backup out of the data directory, '}rename ${home}, and copy the backup to that path.`
    const notes = omissions.map(({ description }) => `Not included: ${description}.`)
    if (configFile !== join(home, 'config.json')) notes.unshift(`Its config.json is a copy of ${configFile}.`)
    if (hasUnfinishedDeletion) notes.push(UNFINISHED_DELETION_NOTE)
    const missingPaths = omissions.map(({ path }) => path)
    print(
      options.json
        ? JSON.stringify(
            {
              folder: outputDirectory,
              files: fileCount,
              bytes: totalBytes,
              links: omittedSymlinks,
              configFile,
              missing: missingPaths,
              hasUnfinishedDeletion,
            },
            null,
            2,
          )
        : [summary, ...notes, restoreHint].join('\n'),
    )
  } catch (error) {
    await rollBack?.()
    const hint =
      directoryArgument === undefined && isWriteError(error)
        ? ' Specify a directory on another disk: `backchannel backup DIRECTORY`.'
        : ''
    throw createBackupError(`No backup was made in ${outputDirectory}: ${getErrorMessage(error)}.${hint}`)
  }
}
