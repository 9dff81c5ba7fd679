import { accessSync, constants, existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'

function isWritable(directory: string): boolean {
  try {
    accessSync(directory, constants.W_OK)
    return true
  } catch {
    return false
  }
}

/**
 * The directory that holds the workspaces of chats without a project: a sibling of `dataDirectory`, or
 * `~/.backchannel-workspaces` if no sibling can be created, as for `/var/lib/backchannel`.
 */
export function getWorkspaceRoot(dataDirectory: string): string {
  const sibling = `${dataDirectory}-workspaces`
  return existsSync(sibling) || isWritable(dirname(dataDirectory))
    ? sibling
    : join(homedir(), '.backchannel-workspaces')
}

/** The directory that holds the chats' Git worktrees. */
export const getWorktreesDirectory = (dataDirectory: string): string =>
  join(getWorkspaceRoot(dataDirectory), 'worktrees')
