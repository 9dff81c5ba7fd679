// Finds the chats, with the project and the ChatGPT conversations of each.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { ImportRecord } from '../../../contracts/index.ts'
import { hashWorkspacePath, readBindings } from './bindings.ts'
import {
  toJsonObject,
  isJsonObject,
  listDirectory,
  toNonNegativeInteger,
  readJson,
  toNonBlankString,
  type JsonObject,
  type SkipReporter,
} from './files.ts'

export interface ChatLocation {
  /** The chat's directory, relative to Codexify's or prefixed with `memory.dir`. */
  name: string
  directory: string
  projectRoot?: string
  conversations: ImportRecord<'conversation'>[]
}

const DIGEST = /^[\da-f]{64}$/

const readJsonFiles = (directory: string, skip: SkipReporter): [key: string, content: JsonObject][] =>
  listDirectory(directory, 'files', skip)
    .filter((name) => name.endsWith('.json'))
    .map((name) => [name.slice(0, -'.json'.length), readJson(join(directory, name), isJsonObject, skip) ?? {}])

/** A task is named after its first conversation. Each handoff adds an alias and makes it the owner. */
function readConversations(root: string, skip: SkipReporter): (task: string) => ChatLocation['conversations'] {
  const aliasesByTask = new Map<unknown, string[]>()
  const ownersByTask = new Map<string, { owner: unknown; generation: number }>()
  for (const [, { aliases, tasks }] of readJsonFiles(join(root, 'conversation-continuations'), skip)) {
    for (const [alias, task] of Object.entries(toJsonObject(aliases))) aliasesByTask.getOrInsert(task, []).push(alias)
    for (const [task, state] of Object.entries(toJsonObject(tasks))) {
      const { owner } = toJsonObject(state)
      const generation = toNonNegativeInteger(toJsonObject(state).generation) ?? 0
      if (generation >= (ownersByTask.get(task)?.generation ?? 0)) ownersByTask.set(task, { owner, generation })
    }
  }
  return (task) => {
    const owner = toNonBlankString(ownersByTask.get(task)?.owner) ?? task
    const retiredIds = new Set([task, ...(aliasesByTask.get(task) ?? [])].filter((name) => name !== owner))
    return [...retiredIds, owner]
      .filter((name) => DIGEST.test(name))
      .map((name) => ({
        kind: 'conversation',
        id: `${name === owner ? 'owner' : 'retired'}:${name}`,
        name,
        isRetired: name !== owner,
      }))
  }
}

function getModifiedTime(directory: string): number {
  try {
    return statSync(join(directory, 'CHAT.md')).mtimeMs
  } catch {
    return 0
  }
}

interface StateDirectory {
  name: string
  path: string
  /** Undefined for `memory.dir` itself, which all workspaces share. */
  workspaceHash?: string
}

/** Lists the directories that may have `chats/`. Chats from before `memory.dir` was set stay under `projects/`. */
function listStateDirectories(root: string, memoryDirectory: string | undefined, skip: SkipReporter): StateDirectory[] {
  const listChildren = (parentName: string, parentPath: string): StateDirectory[] =>
    listDirectory(parentPath, 'directories', skip).map((child) => ({
      name: `${parentName}/${child}`,
      path: join(parentPath, child),
      workspaceHash: child.slice(-12),
    }))
  const directories = listChildren('projects', join(root, 'projects'))
  if (memoryDirectory === undefined) return directories
  if (!existsSync(memoryDirectory)) {
    skip(`memory.dir: ${memoryDirectory} does not exist, so its chats were not imported`)
    return directories
  }
  const path = realpathSync(memoryDirectory)
  const listedPaths = new Set(directories.map((directory) => realpathSync(directory.path)))
  const candidates = [{ name: 'memory.dir', path }, ...listChildren('memory.dir', path)]
  return [...directories, ...candidates.filter((directory) => !listedPaths.has(directory.path))]
}

export function findChats(
  root: string,
  { workDir, memoryDirectory }: { workDir?: string; memoryDirectory?: string },
  skip: SkipReporter,
): ChatLocation[] {
  const bindings = readBindings(root, skip)
  const bindingsByTask = Map.groupBy(bindings, ({ task }) => task)
  const projectRootsByHash = new Map<string, string>()
  for (const path of [workDir, ...bindings.map(({ projectRoot }) => projectRoot)]) {
    if (path) projectRootsByHash.set(hashWorkspacePath(path), path)
  }
  const getConversations = readConversations(root, skip)

  const chats = listStateDirectories(root, memoryDirectory, skip).flatMap(({ name, path, workspaceHash }) =>
    listDirectory(join(path, 'chats'), 'directories', skip).map((task) => {
      const directory = join(path, 'chats', task)
      const binding = bindingsByTask
        .get(task)
        ?.findLast(({ stateRoot }) => !workspaceHash || (stateRoot && hashWorkspacePath(stateRoot) === workspaceHash))
      // The conversation may have changed workspace, so with a corrupt binding the directory name does not identify the
      // project.
      const hasCorruptBinding = bindingsByTask.get(task)?.some(({ stateRoot }) => !stateRoot)
      const workspaceRoot = workspaceHash ? projectRootsByHash.get(workspaceHash) : workDir
      return {
        task,
        name: `${name}/chats/${task}`,
        directory,
        projectRoot: binding || hasCorruptBinding ? binding?.projectRoot : workspaceRoot,
        isBound: !!binding,
        modifiedAt: getModifiedTime(directory),
      }
    }),
  )
  // A conversation can have a chat in several workspaces. It stays with the one that it is bound to, else the latest.
  const rankedChats = chats.toSorted((a, b) => Number(a.isBound) - Number(b.isBound) || a.modifiedAt - b.modifiedAt)
  const currentChatByTask = new Map(rankedChats.map(({ task, name }) => [task, name]))
  return chats.map(({ task, name, directory, projectRoot }) => ({
    name,
    directory,
    projectRoot,
    conversations: currentChatByTask.get(task) === name ? getConversations(task) : [],
  }))
}
