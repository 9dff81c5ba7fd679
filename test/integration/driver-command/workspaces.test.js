import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { getWorkspaceRoot } from '../../../plugins/lib/workspaces.ts'
import { startService } from '../../support/service.js'
import { downgradeWorkspace } from '../../support/legacy-workspace.js'
import { createShellAgent, runAgent } from './support.js'

const commandAgents = { writer: createShellAgent('echo work >> notes.txt; pwd'), idler: createShellAgent('pwd') }

async function createWorkspace(service, agent = 'writer') {
  const { chat, reply } = await runAgent(service, agent)
  return { chat, chatId: (await chat.summary()).id, directory: reply.text }
}
const readNotes = (directory) => readFileSync(join(directory, 'notes.txt'), 'utf8')
const waitForChatDirectoryRemoval = (service, chatId) =>
  expect.poll(() => existsSync(join(service.home, 'chats', chatId))).toBe(false)

it('keeps a workspace when its chat is deleted, unless the owner chooses otherwise or it is empty', async () => {
  const service = await startService({ config: { commandAgents } })
  const retainedWorkspace = await createWorkspace(service)
  const deletedWorkspace = await createWorkspace(service)
  const emptyWorkspace = await createWorkspace(service, 'idler')
  expect(retainedWorkspace.directory).toBe(join(`${service.home}-workspaces`, retainedWorkspace.chatId))
  expect(await retainedWorkspace.chat.act('workspace.get')).toEqual({
    directory: retainedWorkspace.directory,
    agentProcess: 'exited',
  })
  expect(await emptyWorkspace.chat.act('workspace.get')).toEqual({ agentProcess: 'exited' })

  await retainedWorkspace.chat.act('chat.delete')
  await emptyWorkspace.chat.act('chat.delete')
  await deletedWorkspace.chat.act('chat.delete', { deleteWorkspace: true })
  await expect.poll(() => [deletedWorkspace.directory, emptyWorkspace.directory].filter(existsSync)).toEqual([])
  await waitForChatDirectoryRemoval(service, retainedWorkspace.chatId)
  expect(readNotes(retainedWorkspace.directory)).toBe('work\n')
})

it('moves a workspace of version 0.1.0 at startup, and overwrites nothing', async () => {
  const service = await startService({ config: { commandAgents } })
  const { chat, chatId, directory } = await createWorkspace(service)
  await service.stop()
  const legacyDirectory = downgradeWorkspace(service.home, chatId)
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'notes.txt'), 'from before the restore')

  await service.start()
  const movedWorkspace = await chat.act('workspace.get')
  expect(realpathSync(legacyDirectory)).toBe(movedWorkspace.directory)
  await chat.act('chat.delete')
  await waitForChatDirectoryRemoval(service, chatId)
  expect([movedWorkspace.directory, directory].map(readNotes)).toEqual(['work\n', 'from before the restore'])
})

it('refuses to delete a chat whose legacy workspace cannot be moved', async () => {
  const service = await startService({ config: { commandAgents } })
  const { chat, chatId } = await createWorkspace(service)
  await service.stop()
  const legacyDirectory = downgradeWorkspace(service.home, chatId)
  writeFileSync(getWorkspaceRoot(service.home), 'a conflicting file')

  await service.start()
  await expect(chat.act('chat.delete')).rejects.toMatchObject({ code: 'workspace_not_moved' })
  expect(readNotes(legacyDirectory)).toBe('work\n')
  rmSync(getWorkspaceRoot(service.home))
  await chat.act('chat.delete')
  await waitForChatDirectoryRemoval(service, chatId)
  expect(readNotes(join(getWorkspaceRoot(service.home), chatId))).toBe('work\n')
})
