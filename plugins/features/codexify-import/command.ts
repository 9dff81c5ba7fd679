import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { SingleBar } from 'cli-progress'
import { BackchannelError, getErrorMessage, optional } from '../../../kernel/index.ts'
import { Attachments, Goals, Importer, Notifications, Rollout } from '../../contracts/index.ts'
import type { CommandContext, ImportRecord, OwnerConnection } from '../../contracts/index.ts'
import { formatReport, createReport, countRecord, type ImportReport } from './report.ts'
import { importSettings, readSettings } from './settings.ts'
import { getSourceKey, readChat, readTitle } from './source/chat.ts'
import { toJsonObject, resolveConfigPath, toNonBlankString, type SkipReporter } from './source/files.ts'
import { findChats, type ChatLocation } from './source/locations.ts'
import { isFatalError, ensureProject, transferChat } from './transfer.ts'
import type { SourcePaths } from './tunnel.ts'

const CONFIG_FILE = 'codexify.config.json'
/**
 * The services that are started in-process if the service is not running. CHAT.md and the search index are updated at
 * its next start.
 */
const IMPORT_SERVICES = [Importer, optional(Goals), optional(Rollout), optional(Attachments), optional(Notifications)]

function resolveSourcePaths({ args: [directory], options }: CommandContext): SourcePaths {
  const root = resolve(directory ?? join(homedir(), '.codexify'))
  const explicitConfigFile =
    toNonBlankString(options.fromConfig) ?? (directory ? undefined : toNonBlankString(process.env.CODEXIFY_CONFIG))
  const configFile = resolve(explicitConfigFile ?? join(root, CONFIG_FILE))
  if (explicitConfigFile && !existsSync(configFile))
    throw new BackchannelError('not_found', 'no_source', `${configFile}: no such file`)
  if (existsSync(join(root, 'projects')) || existsSync(configFile)) return { root, configFile }
  const message = `${root} is not a Codexify data directory: it has no projects/ and no ${CONFIG_FILE}. Pass the path of one that does.`
  throw new BackchannelError('not_found', 'no_source', message)
}

/** If `client` is undefined (a dry run), this only counts the records. */
async function importChat(
  client: OwnerConnection | undefined,
  location: ChatLocation,
  report: ImportReport,
  {
    skip,
    shouldRestore,
    onProgress,
  }: { skip: SkipReporter; shouldRestore: boolean; onProgress: (fraction: number) => void },
): Promise<void> {
  const status = await client?.act('import.getStatus', { key: getSourceKey(location.name) })
  if (status?.state === 'deleted' && !shouldRestore) {
    const title = readTitle(location.directory)
    const hint = 'To import it again, pass the name above to --restore.'
    return skip(`${title ? `"${title}"` : 'this chat'} was deleted here. ${hint}`, { isIntentional: true })
  }
  const chat = readChat(location, skip)
  const onAdded = (record: ImportRecord): void => countRecord(report, record)
  const reportEntry = { source: location.name, title: chat.header.title, pairedUrl: chat.pairedUrl }
  if (!client) {
    chat.records.forEach(onAdded)
    report.counts.chats++
    return void report.chats.push(reportEntry)
  }
  try {
    // An existing chat keeps its project. Adding that again would undo the owner's removal of it.
    if (location.projectRoot && status?.state !== 'imported')
      chat.header.project = await ensureProject(client, location.projectRoot)
  } catch (error) {
    if (isFatalError(error)) throw error
    const reason = existsSync(location.projectRoot!)
      ? getErrorMessage(error)
      : `${location.projectRoot} is not on this computer`
    skip(`its project: ${reason}`)
  }
  chat.header.restore = shouldRestore
  const { chatId, isNew } = await transferChat(client, chat, { skip, onAdded, onProgress })
  if (isNew) report.counts.chats++
  report.chats.push({ ...reportEntry, chatId })
}

export async function importCodexify(cli: CommandContext): Promise<void> {
  const { kernel, options } = cli
  if (kernel.config.error) throw new BackchannelError('invalid', 'invalid_config', `First fix ${kernel.config.error}`)
  const { root, configFile } = resolveSourcePaths(cli)
  const report = createReport(root, !!options.dryRun)
  const createSkipReporter =
    (source: string): SkipReporter =>
    (description, { isIntentional } = { isIntentional: false }) =>
      void report.skipped.push({ where: source, what: description, isIntentional })

  const settings = readSettings(configFile, createSkipReporter('settings'))
  const memoryPath = toNonBlankString(toJsonObject(settings.memory).dir)
  const memoryDirectory = memoryPath && resolveConfigPath(configFile, memoryPath)
  const locations = findChats(
    root,
    { workDir: toNonBlankString(settings.workDir), memoryDirectory },
    createSkipReporter(root),
  )
  const namesToRestore = new Set(cli.repeatedOptions.restore)
  const [unknownName] = namesToRestore.difference(new Set(locations.map(({ name }) => name)))
  if (unknownName !== undefined) {
    const message = `--restore ${unknownName}: no such chat in ${root}. Run the import without it to list the deleted chats.`
    throw new BackchannelError('not_found', 'no_source', message)
  }
  const client = report.isDryRun ? undefined : await cli.reachOrOpen(IMPORT_SERVICES)
  // The progress bar writes to stderr, and only if that is a terminal.
  const progressBar = new SingleBar({
    format: '{bar} {percentage}%  chat {number} of {total}',
    clearOnComplete: true,
    linewrap: true,
  })
  progressBar.start(locations.length, 0, { number: 1 })
  try {
    for (const [index, location] of locations.entries()) {
      const skip = createSkipReporter(location.name)
      progressBar.update(index, { number: index + 1 })
      const shouldRestore = namesToRestore.has(location.name)
      const onProgress = (fraction: number): void => progressBar.update(index + fraction)
      await importChat(client, location, report, { skip, shouldRestore, onProgress }).catch((error: unknown) => {
        if (!isFatalError(error)) return skip(`the whole chat: ${getErrorMessage(error)}`)
        const message = `${getErrorMessage(error)}\nThe import stopped at chat ${index + 1} of ${locations.length}. Run it again to resume.`
        throw new BackchannelError('unavailable', 'import_stopped', message)
      })
    }
  } finally {
    progressBar.stop()
  }

  report.settings = importSettings(
    kernel,
    settings,
    { root, configFile },
    report.isDryRun,
    createSkipReporter('settings'),
  )
  const titles = new Map((await client?.act('chat.list', {}))?.chats.map(({ id, title }) => [id, title]))
  for (const chat of report.chats) chat.title = titles.get(chat.chatId!) ?? chat.title
  cli.print(options.json ? JSON.stringify(report, null, 2) : formatReport(report))

  const failureCount = report.skipped.filter(({ isIntentional }) => !isIntentional).length
  if (failureCount > 0) {
    const items = failureCount === 1 ? '1 item' : `${failureCount} items`
    const message = report.isDryRun
      ? `The import would be incomplete: ${items} would be skipped.`
      : `The import is incomplete: ${items} skipped. Everything else was imported, and running it again duplicates nothing.`
    throw new BackchannelError('invalid', 'import_incomplete', message)
  }
}
