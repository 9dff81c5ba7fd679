import { existsSync, realpathSync, rmSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { isPathInside } from '../../../plugins/lib/paths.ts'
import { createScriptedDriver } from '../../kit/index.ts'
import { createGitRepository, openWorkingTree } from '../../support/git.js'
import { buildUpstreamConfig } from '../bridge/support.js'
import { expectError, useChangesService } from './support.js'

/** Blocks until the test writes to the pipe. */
const BLOCKING_SETUP = 'rm -f pipe; mkfifo pipe; echo installing; cat pipe; rm pipe; echo run >> runs'
const driver = createScriptedDriver()
const context = useChangesService({
  plugins: [driver.plugin],
  config: {
    worktrees: {
      setupCommands: {
        slow: BLOCKING_SETUP,
        bridged: BLOCKING_SETUP,
        stopped: BLOCKING_SETUP,
        broken: 'echo no lockfile; exit 3',
      },
    },
    mcpServers: { up: buildUpstreamConfig({ cwd: '${project}' }) },
  },
})
const { createChat, addProject } = context

async function createProject(name) {
  const repository = createGitRepository({ a: 'a\n', '.gitignore': 'runs\n' })
  return Object.assign(repository, { project: await addProject(repository.directory, name) })
}

async function readSetupItem(chat) {
  const item = (await chat.act('timeline.list')).items.findLast(({ id }) => id.startsWith('setup-'))
  return item && chat.act('timeline.get', { id: item.id })
}

const waitForSetupOutput = (chat) =>
  expect.poll(() => readSetupItem(chat)).toMatchObject({ status: 'running', output: 'installing\n' })
const getWorktree = async (chat) => (await chat.act('worktree.get')).worktree

describe('a new worktree', () => {
  it('is preselected beside a working chat, and once the owner has chosen one', async () => {
    const repository = await createProject()
    const getOffer = (input = { project: repository.project }) => context.service.act('worktree.getOffer', input)
    expect(await getOffer()).toEqual({ isAvailable: true, baseBranch: 'main', isPreselected: false })
    const sharedChat = await createChat(repository, { title: 'Shared' })
    await sharedChat.steer('Work')
    const busyOffer = { isPreselected: true, busyChat: { id: sharedChat.chatId, title: 'Shared' } }
    expect(await getOffer()).toMatchObject(busyOffer)
    expect(await getOffer({ directory: repository.directory })).toMatchObject(busyOffer)
    await sharedChat.act('chat.delete')

    await (await createChat(repository, { worktree: true })).steer('Work')
    expect(await getOffer()).toEqual({ isAvailable: true, baseBranch: 'main', isPreselected: true })
    await createChat(repository, { worktree: false })
    expect(await getOffer()).toMatchObject({ isPreselected: false })
  })

  it('is the directory of the agent, its bridged tools and its attachments', async () => {
    const repository = createGitRepository({ 'app/a': 'a\n' })
    const chat = await createChat(openWorkingTree(join(repository.directory, 'app')), { worktree: true })
    expect(isPathInside(chat.directory, context.service.home)).toBe(false)
    expect(await chat.connectAgent()).toMatchObject({ project: { directory: chat.directory } })
    await expect
      .poll(async () => (await chat.call('up__get_process_info')).data?.cwd)
      .toBe(realpathSync(chat.directory))
    chat.writeFiles({ 'report.txt': 'report\n' })
    await chat.call('chat_write', { message: 'Report', files: [{ path: 'report.txt' }] })
    expect((await chat.messages()).at(-1).attachments).toMatchObject([{ name: 'report.txt' }])
    expect(await chat.listPaths()).toEqual(['app/report.txt'])
    expect(repository.git('status', '--short')).toBe('')

    await chat.act('chat.setProject', {})
    expect((await chat.texts()).at(-1)).toContain('left its worktree')
    expect(chat.readFile('report.txt')).toBe('report\n')
  })

  it('runs its setup command to the end once, across a restart, before the agent starts', async () => {
    const { service } = context
    const chat = await createChat(await createProject('slow'), { worktree: true, agent: 'bot' })
    await waitForSetupOutput(chat)
    await service.restart()
    await chat.steer('Work')
    await service.clock.pass(0)
    await waitForSetupOutput(chat)
    await service.clock.pass(600_000)
    expect(await chat.getSummary()).toMatchObject({ state: 'preparing', isWorktree: true })
    expect(driver.wakes).toEqual([])

    await writeFile(join(chat.directory, 'pipe'), 'installed\n')
    await expect.poll(chat.getSummary).toMatchObject({ state: 'ready' })
    await service.clock.pass(20_000)
    await expect.poll(() => driver.wakes[0]?.project.directory).toBe(chat.directory)
    expect(await readSetupItem(chat)).toMatchObject({ status: 'completed', output: 'installing\ninstalled\n' })
    await service.restart()
    await chat.list()
    expect([chat.readFile('runs'), existsSync(join(chat.directory, 'pipe'))]).toEqual(['run\n', false])
  })

  it('holds a bridged tool until its setup command has ended', async () => {
    const chat = await createChat(await createProject('bridged'), { worktree: true })
    const otherChat = await createChat(await createProject())
    await Promise.all([chat.connectAgent(), otherChat.connectAgent(), waitForSetupOutput(chat)])
    await expect.poll(async () => (await otherChat.call('up__get_process_info')).data).toBeDefined()
    const runsAtResult = chat.call('up__get_process_info').then(() => chat.readFile('runs'))
    await expect.poll(async () => (await chat.summary()).calls).toBe(1)
    await writeFile(join(chat.directory, 'pipe'), '')
    expect(await runsAtResult).toBe('run\n')
  })

  it('is usable after a failing post-checkout hook, whose output becomes a warning', async () => {
    const repository = await createProject()
    repository.writeFiles({ '.git/hooks/post-checkout': '#!/bin/sh\necho "no git-lfs"\nexit 2\n' }, 0o755)
    const chat = await createChat(repository, { worktree: true })
    expect(await chat.texts()).toEqual([expect.stringMatching(/created with an error.*no git-lfs/)])
    expect(chat.readFile('a')).toBe('a\n')
  })

  it('warns of a setup command that fails or is stopped', async () => {
    const failingChat = await createChat(await createProject('broken'), { worktree: true })
    await expect.poll(failingChat.texts).toEqual([expect.stringContaining('exited with code 3')])
    expect(await readSetupItem(failingChat)).toMatchObject({ status: 'failed', exitCode: 3, output: 'no lockfile\n' })

    const stoppedChat = await createChat(await createProject('stopped'), { worktree: true })
    await waitForSetupOutput(stoppedChat)
    await stoppedChat.act('chat.stop')
    await expect.poll(stoppedChat.texts).toContainEqual(expect.stringContaining('setup command was stopped'))
  })
})

describe('removal', () => {
  it('says what would be lost, and happens only at that state', async () => {
    const repository = await createProject()
    const chat = await createChat(repository, { worktree: true })
    const keptChat = await createChat(repository, { worktree: true })
    chat.commitFiles({ a: 'b\n' })
    chat.writeFiles({ b: 'b\n' })
    const worktree = await getWorktree(chat)
    expect(worktree).toMatchObject({ uncommittedCount: 1, unmergedCommitCount: 1, baseBranch: 'main' })
    chat.writeFiles({ b: 'later\n' })
    await expectError(chat.act('worktree.deleteWithChat', { expectedRevision: worktree.revision }), 'stale_revision')

    await chat.act('worktree.deleteWithChat', { expectedRevision: (await getWorktree(chat)).revision })
    await expectError(chat.act('chat.view'), 'unknown_chat')
    expect([existsSync(chat.directory), repository.git('branch', '--list', worktree.branch)]).toEqual([false, ''])
    await expect.poll(() => existsSync(`${context.service.home}-workspaces/snapshots/${chat.chatId}`)).toBe(false)

    keptChat.writeFiles({ b: 'kept\n' })
    await keptChat.act('chat.delete', { deleteWorkspace: true })
    expect(keptChat.git('status', '--short')).toBe('?? b')
  })

  it('by hand is reported, and the branch can be checked out again', async () => {
    const repository = await createProject()
    const chat = await createChat(repository, { worktree: true })
    chat.commitFiles({ a: 'committed\n' })
    rmSync(chat.directory, { recursive: true })
    await expectError(chat.list(), 'worktree_missing', /Restore/)
    expect(await chat.getSummary()).toMatchObject({ state: 'missing' })
    expect(await getWorktree(chat)).toMatchObject({ uncommittedCount: 0, unmergedCommitCount: 1 })

    chat.writeFiles({ stray: 'x' })
    await expectError(chat.act('worktree.restore'), 'worktree_missing', /has files/)
    rmSync(join(chat.directory, 'stray'))
    await chat.act('worktree.restore')
    expect(await chat.getDiff('a')).toContain('+committed')

    repository.git('worktree', 'remove', chat.directory)
    await chat.act('worktree.deleteWithChat', { expectedRevision: (await getWorktree(chat)).revision })
    expect(repository.git('branch')).toBe('* main')
  })

  it('counts the work in submodules, which are listed as one entry and never discarded', async () => {
    const allowFiles = ['-c', 'protocol.file.allow=always']
    const repository = await createProject()
    repository.git(...allowFiles, 'submodule', '--quiet', 'add', createGitRepository({ s: 's\n' }).directory, 'sub')
    repository.commitFiles({})
    const chat = await createChat(repository, { worktree: true })
    expect(await chat.listPaths()).toEqual([])
    chat.git(...allowFiles, 'submodule', '--quiet', 'update', '--init')
    chat.writeFiles({ 'sub/s': 'edited\n' })
    expect(await getWorktree(chat)).toMatchObject({ uncommittedCount: 1, unmergedCommitCount: 0 })

    chat.git('-C', 'sub', '-c', 'user.name=A', '-c', 'user.email=a@example.test', 'commit', '-qam', 'Edit')
    expect((await chat.list()).files).toMatchObject([{ path: 'sub', status: 'modified', kind: 'submodule' }])
    expect(await chat.getDiff('sub')).toContain('+Subproject commit')
    await expectError(chat.apply('changes.discard', { path: 'sub' }), 'discard_refused')
    await chat.apply('changes.commit', { message: 'Update sub' })
    chat.git('init', '--quiet', 'nested')
    chat.writeFiles({ 'nested/work': 'x' })
    expect(await chat.listPaths()).toEqual(['sub'])
    expect(await getWorktree(chat)).toMatchObject({ uncommittedCount: 1, unmergedCommitCount: 2 })
  })
})
