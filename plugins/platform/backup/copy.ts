import { mkdir, readlink, rename, stat, symlink, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { isPathInside } from '../../lib/paths.ts'
import { copyDatabase } from './database.ts'
import { copyFile, OMISSIONS_FILE, syncDirectory, ignoreNotFound, walkDataDirectory } from './files.ts'
import { listExternalOmissions, type Omission } from './omissions.ts'

export const DATABASE_FILE_NAME = 'backchannel.db'

export interface BackupReport {
  fileCount: number
  totalBytes: number
  /** The symlinks whose targets are not included, relative to the data directory. */
  omittedSymlinks: string[]
  omissions: Omission[]
  /** The source of the backup's config.json. */
  configFile: string
  hasUnfinishedDeletion: boolean
}

function countFile(report: BackupReport, byteCount: number | undefined): void {
  if (byteCount === undefined) return
  report.fileCount++
  report.totalBytes += byteCount
}

/** Recreates the symlink without following it. Returns a description of what is then missing, if anything. */
async function copySymlink(sourcePath: string, destinationPath: string, home: string): Promise<string | undefined> {
  const target = await readlink(sourcePath).catch(ignoreNotFound)
  if (target === undefined) return undefined
  try {
    await symlink(target, destinationPath)
  } catch (error) {
    return `${sourcePath} is a symlink to ${target}, and could not be created in the backup (${getErrorMessage(error)})`
  }
  if (isPathInside(resolve(dirname(sourcePath), target), home)) return undefined
  return `${sourcePath} is a symlink to ${target}. The symlink is kept; copy its target yourself`
}

async function copyEntries(home: string, outputDirectory: string, report: BackupReport): Promise<void> {
  for await (const { name, entry } of walkDataDirectory(home)) {
    const sourcePath = join(home, name)
    const destinationPath = join(outputDirectory, name)
    if (entry.isDirectory()) await mkdir(destinationPath, { recursive: true, mode: 0o700 })
    else if (entry.isFile()) countFile(report, await copyFile(sourcePath, destinationPath))
    else if (entry.isSymbolicLink()) {
      const description = await copySymlink(sourcePath, destinationPath, home)
      if (!description) continue
      report.omittedSymlinks.push(name)
      report.omissions.push({ path: sourcePath, description })
    } else
      report.omissions.push({ path: sourcePath, description: `${sourcePath}, which is a socket, a FIFO or a device` })
  }
}

async function copyConfig(home: string, outputDirectory: string, report: BackupReport): Promise<void> {
  const { configFile, omissions } = report
  const defaultFile = join(home, 'config.json')
  const byteCount = await copyFile(configFile, join(outputDirectory, 'config.json'))
  countFile(report, byteCount)
  if (configFile === defaultFile) return
  if (byteCount === undefined)
    omissions.push({
      path: configFile,
      description: `${configFile}, the service's config file, which no longer exists`,
    })
  if (await stat(defaultFile).catch(ignoreNotFound))
    omissions.push({ path: defaultFile, description: `${defaultFile}, which --config overrides` })
}

/** `outputDirectory` must exist and be empty. */
export async function copyDataDirectory({ home, config }: Kernel, outputDirectory: string): Promise<BackupReport> {
  // Copy the database first, so that every file that it references already exists. Rename it last, to mark completion.
  const temporaryFile = join(outputDirectory, `${DATABASE_FILE_NAME}.unfinished`)
  const database = await copyDatabase(join(home, DATABASE_FILE_NAME), temporaryFile)
  const hasConfigOption = config.file !== join(home, 'config.json')
  const configFile = hasConfigOption ? config.file : (database.configFile ?? config.file)
  const report: BackupReport = {
    fileCount: 0,
    totalBytes: 0,
    omittedSymlinks: [],
    omissions: [],
    configFile,
    hasUnfinishedDeletion: database.hasUnfinishedDeletion,
  }
  countFile(report, (await stat(temporaryFile)).size)

  await copyConfig(home, outputDirectory, report)
  await copyEntries(home, outputDirectory, report)
  report.omissions.push(...listExternalOmissions(home, configFile))
  if (report.omissions.length > 0) {
    const text = report.omissions.map(({ description }) => `${description}.\n`).join('')
    await writeFile(join(outputDirectory, OMISSIONS_FILE), text, { mode: 0o600, flush: true })
  }
  await rename(temporaryFile, join(outputDirectory, DATABASE_FILE_NAME))
  await syncDirectory(outputDirectory)
  return report
}
