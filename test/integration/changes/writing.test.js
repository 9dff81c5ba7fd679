import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { getSnapshotsDirectory } from '../../../plugins/features/changes/locations.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createGitRepository, openWorkingTree } from '../../support/git.js'
import { expectError, startConflictingRebase, useChangesService } from './support.js'

const context = useChangesService()
const { createChat } = context
const message = 'Change it'
const readCheckout = (tree) => [tree.git('rev-parse', 'HEAD'), tree.git('status', '--short'), tree.git('diff', 'HEAD')]

describe('commit', () => {
  it('takes the chosen files with the owner’s identity and hooks, and leaves other staged work', async () => {
    const repository = createGitRepository({ a: 'a\n', b: 'b\n', old: 'moved\n' })
    repository.writeFiles({ '.git/hooks/commit-msg': '#!/bin/sh\necho "Checked" >> "$1"\n' }, 0o755)
    const chat = await createChat(repository)
    chat.writeFiles({ a: 'A\n', b: 'staged\n', c: 'c\n' })
    chat.git('add', 'b')
    chat.git('mv', 'old', 'new')

    const { commit, revision } = await chat.apply('changes.commit', { message: '#1 Fix\n', paths: ['a', 'c', 'new'] })
    expect(chat.git('show', '--name-status', '--format=%H %an %B')).toBe(
      `${commit} Ada Owner #1 Fix\nChecked\n\n\nM\ta\nA\tc\nR100\told\tnew`,
    )
    expect(chat.git('status', '--short')).toBe('M  b')
    await expectError(chat.apply('changes.commit', { message, paths: ['a'] }), 'no_changes')

    const commitAll = () => chat.act('changes.commit', { message, expectedRevision: revision })
    const results = await Promise.allSettled([commitAll(), commitAll()])
    expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['stale_revision'])
    await expectError(chat.apply('changes.commit', { message }), 'no_changes')
  })

  it('changes nothing after a failing hook, without an identity, or if the files changed after the owner looked', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    const chat = await createChat(repository, { worktree: true })
    chat.writeFiles({ a: 'seen\n', b: 'b\n' })
    const { revision: expectedRevision } = await chat.list()
    chat.writeFiles({ a: 'late\n' })
    const stateBefore = readCheckout(chat)
    for (const [name, fields] of Object.entries({ commit: { message }, discard: { path: 'a' }, merge: {}, push: {} }))
      await expectError(chat.act(`changes.${name}`, { expectedRevision, ...fields }), 'stale_revision')

    repository.writeFiles({ '.git/hooks/pre-commit': '#!/bin/sh\necho "lint: 3 errors"\nexit 1\n' }, 0o755)
    await expectError(chat.apply('changes.commit', { message }), 'commit_failed', /lint: 3 errors/)
    repository.git('config', '--remove-section', 'user')
    await expectError(chat.apply('changes.commit', { message }), 'no_git_identity', /user\.email/)
    expect(readCheckout(chat)).toEqual(stateBefore)
  })

  it('runs the project’s hooks in a worktree that lacks their ignored directory', async () => {
    const repository = createGitRepository({ '.gitignore': '.husky\n' })
    repository.git('config', 'core.hooksPath', '.husky/_')
    const chat = await createChat(repository, { worktree: true })
    repository.writeFiles({ '.husky/_/pre-commit': '#!/bin/sh\ncat a\nexit 1\n' }, 0o755)
    chat.writeFiles({ a: 'in the worktree\n' })
    await expectError(chat.apply('changes.commit', { message }), 'commit_failed', /in the worktree/)
  })

  it('applies the repository’s filters, whose files do not count as changed in a new worktree', async () => {
    const repository = createGitRepository()
    for (const key of ['clean', 'smudge']) repository.git('config', `filter.rot13.${key}`, 'tr a-z n-za-m')
    repository.commitFiles({ '.gitattributes': '*.enc filter=rot13\n', 'a.enc': 'abc\n' })
    const chat = await createChat(repository, { worktree: true })
    expect(await chat.listPaths()).toEqual([])
    chat.writeFiles({ 'a.enc': 'def\n' })
    await chat.apply('changes.commit', { message })
    expect(chat.git('show', 'HEAD:a.enc')).toBe('qrs')
    expect(await chat.listPaths('uncommitted')).toEqual([])
  })

  it('makes the first commit of a repository, which can have no worktree before', async () => {
    const repository = createGitRepository()
    const chat = await createChat(repository)
    await expectError(createChat(repository, { worktree: true }), 'worktree_unavailable', /no commits/)
    chat.writeFiles({ a: 'a\n' })
    expect(await chat.list()).toMatchObject({ branch: 'main', files: [{ path: 'a', status: 'added' }] })
    await chat.apply('changes.commit', { message })
    expect((await chat.list()).files).toMatchObject([{ path: 'a', isUncommitted: false }])
    expect(chat.git('status', '--short')).toBe('')
  })

  it('is refused on a detached head and during a rebase, where listing still works', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    const chat = await createChat(repository)
    chat.git('switch', '--quiet', '--detach')
    chat.writeFiles({ b: 'b\n' })
    expect(await chat.list()).not.toHaveProperty('branch')
    await expectError(chat.apply('changes.commit', { message }), 'detached_head')
    await expectError(createChat(repository, { worktree: true }), 'worktree_unavailable', /detached/)

    chat.git('switch', '--quiet', 'main')
    startConflictingRebase(chat, 'a')
    expect(await chat.list('uncommitted')).toMatchObject({ operation: 'rebase', files: [{ isConflicted: true }] })
    await expectError(chat.apply('changes.commit', { message }), 'operation_in_progress', /rebase/)
    await expectError(chat.apply('changes.discard', { path: 'a' }), 'operation_in_progress', /rebase/)
    const offer = await context.service.act('worktree.getOffer', { project: repository.project })
    expect(offer).toMatchObject({ isAvailable: false, reason: expect.stringContaining('rebase') })
  })
})

describe('concluding a merge', () => {
  it('is refused in a project below the root, which does not list all merged files', async () => {
    const repository = createGitRepository({ 'app/a': 'a\n' })
    repository.git('switch', '--quiet', '--create', 'other')
    repository.commitFiles({ 'app/a': 'other\n', outside: 'other\n' })
    repository.git('switch', '--quiet', 'main')
    const chat = await createChat({ directory: join(repository.directory, 'app') })
    repository.git('merge', '--no-commit', '--no-ff', 'other')
    await expectError(chat.apply('changes.commit', { message }), 'operation_in_progress', /merge is in progress/)
  })

  it('keeps the other branch’s commit of a submodule that is not checked out', async () => {
    const repository = createGitRepository({ a: 'a\n', 'library/.keep': '' })
    const commitSubmodule = (digit) => {
      repository.git('update-index', '--add', '--replace', '--cacheinfo', `160000,${digit.repeat(40)},library`)
      repository.git('commit', '--quiet', '--message', 'Set the submodule')
    }
    commitSubmodule('1')
    const chat = await createChat(repository, { worktree: true })
    chat.commitFiles({ a: 'agent\n' })
    commitSubmodule('2')
    chat.git('merge', '--no-commit', 'main')
    await chat.apply('changes.commit', { message })
    expect(chat.git('rev-parse', 'HEAD:library')).toBe('2'.repeat(40))
  })
})

describe('discard', () => {
  it('restores the owner’s version from a packed snapshot, after the snapshots are pruned', async () => {
    const buildFiles = (text) =>
      Object.fromEntries(Array.from({ length: 100 }, (_, index) => [index, `${text} ${index}\n`]))
    const repository = createGitRepository({ a: 'a\n' })
    repository.writeFiles(buildFiles('owner'))
    const chat = await createChat(repository)
    chat.writeFiles(buildFiles('agent'))
    expect(await chat.getDiff('7')).toContain('-owner 7\n+agent 7')
    const snapshots = openWorkingTree(getSnapshotsDirectory(context.service.home, chat.chatId))
    const countPacks = () => Number(/^packs: (\d+)/m.exec(snapshots.git('count-objects', '-v'))[1])
    expect(countPacks()).toBeGreaterThan(1)
    await context.service.clock.advance(3_600_000)
    await chat.steer('Continue')
    await expect.poll(countPacks).toBe(1)
    await chat.apply('changes.discard', { path: '7' })
    expect(chat.readFile('7')).toBe('owner 7\n')
  })

  it('overwrites no ignored file that is listed as deleted', async () => {
    const chat = await createChat(createGitRepository({ '.env': 'KEY=\n' }))
    chat.git('rm', '--cached', '.env')
    chat.writeFiles({ '.gitignore': '.env\n', '.env': 'KEY=local\n' })
    await expectError(chat.apply('changes.discard', { path: '.env' }), 'discard_refused', /ignored/)
    expect(chat.readFile('.env')).toBe('KEY=local\n')
  })

  it('renames back a file that the owner had not committed', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    repository.writeFiles({ notes: 'owner\n' })
    const chat = await createChat(repository)
    renameSync(join(chat.directory, 'notes'), join(chat.directory, 'renamed'))
    await chat.apply('changes.discard', { path: 'renamed' })
    expect([chat.git('status', '--short'), chat.readFile('notes')]).toEqual(['?? notes', 'owner\n'])
  })

  it('restores, deletes and renames back, and keeps what the owner had changed before', async () => {
    const repository = createGitRepository({ a: 'a\n', gone: 'g\n', old: 'moved\n', shared: 'one\n' })
    repository.writeFiles({ shared: 'one\nowner\n', notes: 'owner\n' })
    const chat = await createChat(repository)
    chat.writeFiles({ a: 'A\n', added: 'x\n', shared: 'one\nowner\nagent\n', notes: 'agent\n' })
    chat.git('add', 'a', 'added')
    chat.git('mv', 'old', 'new')
    rmSync(join(chat.directory, 'gone'))
    for (const path of ['a', 'added', 'new', 'gone', 'shared', 'notes']) await chat.apply('changes.discard', { path })
    expect(chat.git('status', '--short')).toBe(' M shared\n?? notes')
    expect([chat.readFile('shared'), chat.readFile('notes')]).toEqual(['one\nowner\n', 'owner\n'])
  })
})

describe('merge', () => {
  it('lands two worktrees through a conflict that leaves the base checkout untouched', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    const firstChat = await createChat(repository, { worktree: true })
    const secondChat = await createChat(repository, { worktree: true })
    firstChat.writeFiles({ a: 'first\n', first: '1\n' })
    secondChat.writeFiles({ a: 'second\n' })
    await expectError(firstChat.apply('changes.merge'), 'uncommitted_changes')
    for (const chat of [firstChat, secondChat]) await chat.apply('changes.commit', { message })
    expect((await firstChat.list()).worktree).toEqual({ baseBranch: 'main', unmergedCommitCount: 1 })
    expect(await firstChat.apply('changes.merge')).toEqual({
      commit: firstChat.git('rev-parse', 'HEAD'),
      baseBranch: 'main',
    })
    await expectError(firstChat.apply('changes.merge'), 'no_changes')

    const statesBefore = [readFileSync(join(repository.directory, '.git/index')), readCheckout(secondChat)]
    await expectError(secondChat.apply('changes.merge'), 'merge_conflict', /conflicts with main in a\./)
    expect([readFileSync(join(repository.directory, '.git/index')), readCheckout(secondChat)]).toEqual(statesBefore)
    expect(repository.readFile('a')).toBe('first\n')

    for (const id of ['once', 'once']) await secondChat.act('changes.requestResolution', { id })
    expect([...(await secondChat.texts()), ...(await secondChat.queued())]).toEqual([
      expect.stringContaining('Merge `main`'),
    ])
    expect(() => secondChat.git('merge', 'main')).toThrow('Command failed')
    await expectError(secondChat.apply('changes.commit', { message }), 'operation_in_progress', /^a still has conflict/)
    secondChat.writeFiles({ a: 'first\nsecond\n' })
    await expectError(
      secondChat.apply('changes.commit', { message, paths: ['a'] }),
      'operation_in_progress',
      /all files/,
    )
    await secondChat.apply('changes.commit', { message })
    expect(secondChat.git('status', '--short')).toBe('')
    expect(await secondChat.listPaths()).toEqual(['a'])
    await secondChat.apply('changes.merge')
    expect([repository.readFile('a'), repository.git('status', '--short')]).toEqual(['first\nsecond\n', ''])
  })

  it('overwrites nothing in a dirty base, and keeps its unrelated changes', async () => {
    const repository = createGitRepository({ a: 'a\n', b: 'b\n', '.gitignore': 'local\n' })
    const chat = await createChat(repository, { worktree: true })
    chat.commitFiles({ a: 'agent\n', local: 'agent\n', '.gitignore': '' })
    repository.commitFiles({ c: 'c\n' })
    repository.git('config', 'merge.autoStash', 'true')
    repository.writeFiles({ a: 'owner\n', b: 'owner\n' })
    const stateBefore = readCheckout(repository)
    await expectError(chat.apply('changes.merge'), 'dirty_base', /\ta\n/)
    expect(readCheckout(repository)).toEqual(stateBefore)
    repository.git('restore', 'a')
    repository.writeFiles({ local: 'owner\n' })
    await expectError(chat.apply('changes.merge'), 'dirty_base', /\tlocal\n/)

    rmSync(join(repository.directory, 'local'))
    await chat.apply('changes.merge')
    expect(repository.git('log', '-1', '--format=%an %s')).toMatch(/^Ada Owner Merge branch 'chat-\w+' into main$/)
    expect([repository.readFile('a'), repository.git('status', '--short')]).toEqual(['agent\n', ' M b'])
  })

  it('runs the owner’s hooks for a merge commit, on the merged files', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    const chat = await createChat(repository, { worktree: true })
    chat.commitFiles({ a: 'agent\n' })
    repository.commitFiles({ b: 'owner\n' })
    const writeHook = (name, script) =>
      repository.writeFiles({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755)
    const stateBefore = readCheckout(repository)
    writeHook('pre-merge-commit', 'cat a b; git diff --cached --name-only; exit 1')
    await expectError(chat.apply('changes.merge'), 'commit_failed', /agent\nowner\na$/)
    writeHook('pre-merge-commit', 'exit 0')
    writeHook('commit-msg', 'echo "No ticket"; exit 1')
    await expectError(chat.apply('changes.merge'), 'commit_failed', /No ticket/)
    expect(readCheckout(repository)).toEqual(stateBefore)

    writeHook('prepare-commit-msg', 'printf "\\nSource: $2\\n" >> "$1"')
    writeHook('commit-msg', 'echo "Checked" >> "$1"')
    await chat.apply('changes.merge')
    expect(repository.git('log', '-1', '--format=%b')).toBe('Source: merge\nChecked')
    expect(repository.git('worktree', 'list').split('\n')).toHaveLength(2)
  })

  it('waits for a rebase of the base, and advances a base that is not checked out', async () => {
    const repository = createGitRepository({ a: 'a\n' })
    const chat = await createChat(repository, { worktree: true })
    chat.commitFiles({ b: 'b\n' })
    startConflictingRebase(repository, 'a')
    await expectError(chat.apply('changes.merge'), 'operation_in_progress', /rebased/)
    repository.git('rebase', '--abort')
    repository.git('switch', '--quiet', 'other')
    const { commit } = await chat.apply('changes.merge')
    expect(repository.git('rev-parse', 'main')).toBe(commit)
    expect(existsSync(join(repository.directory, 'b'))).toBe(false)
    repository.git('branch', '--move', 'main', 'trunk')
    await expectError(chat.apply('changes.merge'), 'unknown_branch')
  })
})

describe('push', () => {
  it('sends the branch or its base, and never forces', async () => {
    const remote = openWorkingTree(createTempDirectory())
    remote.git('init', '--quiet', '--bare')
    const repository = createGitRepository({ a: 'a\n' })
    const chat = await createChat(repository, { worktree: true, title: 'Fix: the café menu' })
    chat.commitFiles({ a: 'b\n' })
    await expectError(chat.apply('changes.push'), 'no_remote')

    repository.git('remote', 'add', 'backup', remote.directory)
    const { branch } = await chat.apply('changes.push')
    expect(branch).toMatch(/^chat-fix-the-cafe-menu-\w{8}$/)
    expect(chat.git('rev-parse', '@{upstream}')).toBe(remote.git('rev-parse', branch))
    const listCommits = (target) => chat.act('changes.listCommits', { target })
    expect(await listCommits('branch')).toMatchObject({ commits: [], commitCount: 0 })
    expect((await listCommits('merge')).commits).toEqual([
      { id: chat.git('rev-parse', 'HEAD'), subject: 'Change files' },
    ])

    const pushBase = (expectedTip) => chat.apply('changes.push', { target: 'base', expectedTip })
    const { tip: seenTip } = await listCommits('base')
    repository.commitFiles({ c: 'c\n' }, 'Not seen yet')
    await expectError(pushBase(seenTip), 'stale_revision', /^main changed/)
    await expectError(pushBase(undefined), 'invalid_input')
    const { tip, commits } = await listCommits('base')
    expect(commits).toMatchObject([{ subject: 'Not seen yet' }])
    expect(await pushBase(tip)).toEqual({ remote: 'backup', branch: 'main' })
    chat.git('commit', '--quiet', '--amend', '--message', 'Rewritten')
    await expectError(chat.apply('changes.push'), 'push_failed', /non-fast-forward/)
  })
})

describe('comments', () => {
  it('survive a restart, and reach the agent as one message, once', async () => {
    const chat = await createChat(createGitRepository({ a: 'a\n' }))
    await chat.connectAgent()
    await chat.steer('Work')
    const firstComment = {
      id: 'c1',
      path: 'a b.md',
      side: 'new',
      startLine: 2,
      endLine: 3,
      quote: '```\nx',
      text: 'Why?',
    }
    const secondComment = { id: 'c2', path: 'x\ny', side: 'old', startLine: 7, endLine: 7, quote: 'old', text: 'Keep' }
    for (const comment of [
      { ...firstComment, text: 'Draft' },
      secondComment,
      firstComment,
      { ...firstComment, id: 'c3' },
      { ...firstComment, id: 'c4' },
    ])
      await chat.act('changes.saveComment', comment)
    await chat.act('changes.deleteComment', { id: 'c4' })
    await expectError(chat.act('changes.saveComment', { ...firstComment, endLine: 1 }), 'invalid_input')
    await context.service.crash()
    expect((await chat.act('changes.listComments')).comments).toEqual([
      firstComment,
      secondComment,
      { ...firstComment, id: 'c3' },
    ])
    await expect.poll(chat.getSummary).toMatchObject({ commentCount: 3 })

    const input = { id: 'review', commentIds: ['c1', 'c2'], mode: 'queue' }
    const results = await Promise.all([input, input].map((each) => chat.act('changes.sendComments', each)))
    expect(results).toEqual([{ state: 'queued' }, { state: 'queued' }])
    await expectError(chat.act('changes.sendComments', { ...input, id: 'other device' }), 'unknown_comment')
    expect(await chat.queued()).toEqual([
      'Please address these review comments.\n\n`a b.md:2-3`\n\n````\n```\nx\n````\n\nWhy?\n\n' +
        '`"x\\ny":7` (before the change)\n\n```\nold\n```\n\nKeep',
    ])
    expect((await chat.act('changes.saveComment', firstComment)).comments).toMatchObject([{ id: 'c3' }])
    expect(await chat.act('changes.sendComments', { id: 'steer', mode: 'steer' })).toEqual({ state: 'saved' })
    expect((await chat.texts()).at(-1)).toContain('Why?')
  })
})
