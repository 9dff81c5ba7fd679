// conversation-projects/: the workspace to which Codexify bound each conversation.
import { hash } from 'node:crypto'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { isJsonObject, listDirectory, readJson, toNonBlankString, type SkipReporter } from './files.ts'

export interface Binding {
  task: string
  /** Undefined for a scratch chat, which has no project, and if the file is corrupt. */
  projectRoot?: string
  /** The workspace whose state directory holds the chat. It stays the same when the conversation changes workspace. */
  stateRoot?: string
}

const BINDING_FILE = /^(?<task>[^.]+)\.(?:json|(?<scratch>(?:json\.)?no-project))$/

/** The suffix of the name of the state directory for `workspacePath`. */
export const hashWorkspacePath = (workspacePath: string): string => hash('sha256', workspacePath).slice(0, 12)

/** Returns the bindings of every access root, oldest first. */
export function readBindings(root: string, skip: SkipReporter): Binding[] {
  const bindings: (Binding & { modifiedAt: number })[] = []
  for (const accessRootHash of listDirectory(join(root, 'conversation-projects'), 'directories', skip)) {
    const directory = join(root, 'conversation-projects', accessRootHash)
    for (const fileName of listDirectory(directory, 'files', skip)) {
      const { task, scratch } = BINDING_FILE.exec(fileName)?.groups ?? {}
      if (!task) continue
      const fields = readJson(join(directory, fileName), isJsonObject, skip) ?? {}
      const projectRoot = scratch ? undefined : toNonBlankString(fields.projectRoot)
      const stateRoot = toNonBlankString(fields.stateRoot) ?? projectRoot ?? toNonBlankString(fields.scratchRoot)
      const modifiedAt = statSync(join(directory, fileName)).mtimeMs
      bindings.push({ task, projectRoot, stateRoot, modifiedAt })
    }
  }
  return bindings.sort((a, b) => a.modifiedAt - b.modifiedAt)
}
