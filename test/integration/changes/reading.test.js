import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { Changes } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { createGitRepository, openWorkingTree } from '../../support/git.js'
import { expectError, useChangesService } from './support.js'

const context = useChangesService()
const { createChat } = context
const TEN_LINES = Array.from({ length: 10 }, (_, index) => `line ${index + 1}\n`).join('')

describe('listing', () => {
  it('covers committed, staged, untracked, renamed, binary and deleted files, and no ignored one', async () => {
    const image = Buffer.from('\x89PNG\0old', 'latin1')
    const files = {
      'a.txt': 'one\n',
      'old.txt': TEN_LINES,
      'gone.txt': 'x\n',
      'logo.png': image,
      '.gitignore': '*.log\n',
    }
    const chat = await createChat(createGitRepository(files))
    chat.commitFiles({ 'a.txt': 'one\ntwo\n' })
    chat.git('mv', 'old.txt', 'new.txt')
    rmSync(join(chat.directory, 'gone.txt'))
    chat.writeFiles({ 'src/b.txt': 'b\nb\n', 'data.bin': '\0', 'logo.png': '\0new', 'debug.log': 'secret' })

    const changeList = await chat.list()
    expect(changeList).toMatchObject({ branch: 'main', fileCount: 6, uncommittedCount: 5, preexistingPaths: [] })
    expect(changeList.files).toMatchObject([
      { path: 'a.txt', status: 'modified', additions: 1, deletions: 0, isUncommitted: false },
      { path: 'data.bin', status: 'added', kind: 'binary' },
      { path: 'gone.txt', status: 'deleted', deletions: 1 },
      { path: 'logo.png', status: 'modified', kind: 'image' },
      { path: 'new.txt', status: 'renamed', oldPath: 'old.txt', additions: 0 },
      { path: 'src/b.txt', status: 'added', additions: 2, isUncommitted: true },
    ])
    expect(await chat.getDiff('a.txt')).toContain('@@ -1 +1,2 @@\n one\n+two\n')
    expect(await chat.getDiff('a.txt', 'uncommitted')).toBe('')
    expect(await chat.getDiff('new.txt')).toContain('rename from old.txt\nrename to new.txt\n')
    expect(await chat.act('changes.getImage', { path: 'logo.png' })).toEqual({
      oldUrl: `data:image/png;base64,${image.toString('base64')}`,
      newUrl: `data:image/png;base64,${btoa('\0new')}`,
    })
    await expectError(chat.act('changes.getFile', { path: 'debug.log' }), 'no_such_file')
    await expectError(chat.act('changes.getFile', { path: 'data.bin' }), 'unreadable_file')

    chat.writeFiles({ 'src/b.txt': 'c\nc\n' })
    expect((await chat.list()).revision).not.toBe(changeList.revision)
    chat.writeFiles({ 'src/b.txt': 'b\nb\n' })
    expect((await chat.list()).revision).toBe(changeList.revision)
  })

  it('separates what was there before the chat and before the turn, also after a restart', async () => {
    const repository = createGitRepository({ 'both.txt': 'one\n', 'owner.txt': 'one\n' })
    repository.writeFiles({ 'both.txt': 'one\nowner\n', 'owner.txt': 'owner\n' })
    const chat = await createChat(repository)
    await chat.connectAgent()
    await chat.steer('First task')
    await chat.call('chat_read')
    chat.writeFiles({ 'both.txt': 'one\nowner\nagent\n' })
    await chat.call('chat_write', { message: 'Done.' })
    const nextRequest = chat.call('turn_completed')
    await expect.poll(chat.getSummary).toMatchObject({ branch: 'main', fileCount: 1, additions: 1, deletions: 0 })

    await chat.steer('Second task')
    await nextRequest
    await chat.call('chat_read')
    chat.writeFiles({ 'second.txt': 'a\nb\n' })
    await context.service.clock.pass(1000)
    await expect.poll(chat.getSummary).toMatchObject({ fileCount: 2, additions: 3 })
    await expect.poll(() => chat.listPaths('turn')).toEqual(['second.txt'])

    await context.service.restart()
    await expect.poll(chat.getSummary).toMatchObject({ fileCount: 2 })
    expect(await chat.list()).toMatchObject({
      files: [{ path: 'both.txt', additions: 1, wasChangedBefore: true }, { path: 'second.txt' }],
      preexistingPaths: ['owner.txt'],
    })
    expect(await chat.getDiff('both.txt')).toContain(' owner\n+agent\n')
    expect(await chat.listPaths('turn')).toEqual(['second.txt'])

    rmSync(`${context.service.home}-workspaces/snapshots/${chat.chatId}`, { recursive: true })
    await context.service.restart()
    expect(await chat.listPaths()).toEqual(['both.txt', 'owner.txt', 'second.txt'])
  })

  it('assigns a change to the turn by its time, even if the agent is faster than the scan', async () => {
    const names = ['owner/edited', 'owner/deleted', 'edited', 'deleted', 'removed/file', 'committed', 'reverted']
    const chat = await createChat(createGitRepository(Object.fromEntries(names.map((name) => [name, `${name}\n`]))))
    chat.writeFiles({ reverted: 'changed\n', untracked: 'new\n' })
    await chat.list()
    chat.writeFiles({ 'owner/edited': 'changed\n', 'owner/added': 'added\n' })
    rmSync(join(chat.directory, 'owner/deleted'))
    // Longer than the resolution of change times.
    await sleep(50)

    await chat.connectAgent()
    for (const path of ['deleted', 'removed', 'untracked']) rmSync(join(chat.directory, path), { recursive: true })
    chat.writeFiles({ edited: 'changed\n', committed: 'changed\n', reverted: 'reverted\n' })
    chat.git('commit', '--quiet', '--message', 'Change', 'committed')
    const expectedPaths = ['committed', 'deleted', 'edited', 'removed/file', 'reverted', 'untracked']
    await expect.poll(() => chat.listPaths('turn')).toEqual(expectedPaths)
  })

  it('returns the lines around a line of a file in a project below the root', async () => {
    const text = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join('')
    const repository = createGitRepository({ 'app/long.txt': text, 'other.txt': 'x\n' })
    const chat = await createChat(openWorkingTree(join(repository.directory, 'app')))
    repository.writeFiles({ 'app/new.txt': 'x\n', 'other.txt': 'y\n' })
    expect(await chat.listPaths()).toEqual(['app/new.txt'])
    for (const path of ['long.txt', 'app/long.txt', join(chat.directory, 'long.txt')]) {
      const file = await chat.act('changes.getFile', { path, line: 3000 })
      expect(file).toMatchObject({ path: 'app/long.txt', lineCount: 5000 })
      expect(file.text.split('\n')[3000 - file.startLine]).toBe('3000')
    }
  })

  it('keeps no copy of a huge file, and still notices its changes', async () => {
    const repository = createGitRepository({ 'a.txt': 'a\n' })
    const resize = (size) => truncateSync(join(repository.directory, 'huge.log'), size)
    repository.writeFiles({ 'huge.log': '' })
    resize(33 * 1024 * 1024)
    const chat = await createChat(repository)
    resize(0)
    await expectError(chat.apply('changes.discard', { path: 'huge.log' }), 'discard_refused', /too large/)
    expect((await chat.list()).files).toMatchObject([{ path: 'huge.log', kind: 'binary' }])
  })
})

describe('the Changes service', () => {
  it('identifies content as `git add --all` does, and compares with a snapshot', async () => {
    const changes = await context.service.kernel.use(Changes)
    const repository = createGitRepository({ a: 'a\n', 'b/c': 'c\n' })
    const chat = await createChat(repository)
    const snapshotId = await changes.createSnapshot(chat.chatId)
    chat.writeFiles({ a: `a\n${TEN_LINES}` })
    expect(await changes.listChangedFiles(chat.chatId, snapshotId)).toEqual([
      { path: 'a', status: 'modified', additions: 10, deletions: 0 },
    ])
    expect(await changes.getDiff(chat.chatId, snapshotId, 120)).toEqual({
      diff: expect.stringMatching(/^diff --git a\/a b\/a\n[^]{40,100}\n$/),
      isTruncated: true,
    })

    const step = fc.record({
      path: fc.constantFrom('a', 'b', 'a/c', 'b/c', 'b/"d\\', 'e'),
      content: fc.option(fc.constantFrom('a\n', 'b\n', 'c\n')),
      command: fc.constantFrom(undefined, undefined, undefined, 'add', 'commit'),
    })
    const referenceDirectory = createTempDirectory()
    chat.git('clone', '--quiet', '--bare', '.', referenceDirectory)
    const runReference = (...args) => chat.git(`--git-dir=${referenceDirectory}`, '--work-tree=.', ...args)
    for (const { path, content, command } of await fc.sample(step, 25)) {
      const parent = statSync(join(chat.directory, path[0]), { throwIfNoEntry: false })
      rmSync(join(chat.directory, parent?.isFile() ? path[0] : path), { recursive: true, force: true })
      if (content) chat.writeFiles({ [path]: content })
      if (command) chat.git('add', '--all')
      if (command === 'commit') chat.git('commit', '--quiet', '--allow-empty', '--message', 'Step')

      const paths = await chat.listPaths()
      runReference('add', '--all')
      expect(paths).toEqual(runReference('diff', '--cached', '--name-only', '-z').split('\0').slice(0, -1))
      expect(await changes.createSnapshot(chat.chatId)).toBe(runReference('write-tree'))
    }
    expect(await changes.createSnapshot((await context.service.openChat()).chatId)).toBeUndefined()
  })
})

describe('reading', () => {
  it('runs no program that the repository names, and writes nothing to it', async () => {
    const marker = join(createTempDirectory(), 'ran')
    const submodule = createGitRepository({ 's.txt': 's\n', '.gitattributes': '* filter=inner\n' })
    const repository = createGitRepository({ 'a.txt': 'a\n', 'b.dat': 'b\n', 'same.txt': 'same\n' })
    repository.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', submodule.directory, 'sub')
    repository.commitFiles({ '.gitattributes': '*.txt filter=a=b.c diff=text\n*.dat filter=long diff=own\n' })
    const program = join(repository.directory, '.git/probe')
    const script = `#!/bin/sh\necho "$0" >> '${marker}'\nexit 1\n`
    const hooks = ['post-index-change', 'reference-transaction', 'fsmonitor-watchman'].map((name) => `hooks/${name}`)
    repository.writeFiles(Object.fromEntries(['probe', ...hooks].map((path) => [`.git/${path}`, script])), 0o755)
    const keys =
      'filter.a=b.c.clean filter.a=b.c.smudge filter.long.process diff.text.textconv diff.own.command diff.external core.fsmonitor core.pager'
    for (const key of keys.split(' ')) repository.git('config', key, program)
    repository.git('config', 'filter.long.required', 'true')
    repository.git('-C', 'sub', 'config', 'filter.inner.clean', program)
    utimesSync(join(repository.directory, 'same.txt'), 1, 1)

    const gitDirectory = join(repository.directory, '.git')
    const readGitState = () => [
      readdirSync(gitDirectory, { recursive: true }),
      readFileSync(join(gitDirectory, 'index')),
      statSync(join(gitDirectory, 'index')).mtimeMs,
      statSync(join(gitDirectory, 'modules/sub/index')).mtimeMs,
    ]
    const stateBefore = readGitState()
    const chat = await createChat(repository)
    chat.writeFiles({ 'a.txt': 'A\n', 'b.dat': 'B\n', 'new.txt': 'n\n', 'sub/s.txt': 'S\n' })
    expect(await chat.listPaths()).toEqual(['a.txt', 'b.dat', 'new.txt'])
    expect(await chat.getDiff('a.txt')).toContain('-a\n+A\n')
    expect(await chat.getDiff('b.dat')).toContain('-b\n+B\n')
    expect(await chat.act('changes.getFile', { path: 'a.txt' })).toMatchObject({ text: 'A' })
    await context.service.act('worktree.getOffer', { project: repository.project })
    expect(existsSync(marker)).toBe(false)
    expect(readGitState()).toEqual(stateBefore)

    expect(() => chat.git('diff')).toThrow('failed')
    expect(existsSync(marker)).toBe(true)
  })

  it('follows no symlink and no path out of the project', async () => {
    const outsideDirectory = createTempDirectory({ 'secret.txt': 'top secret\n' })
    const chat = await createChat(createGitRepository({ 'docs/secret.txt': 'public\n' }))
    rmSync(join(chat.directory, 'docs'), { recursive: true })
    symlinkSync(outsideDirectory, join(chat.directory, 'docs'))
    symlinkSync(join(outsideDirectory, 'secret.txt'), join(chat.directory, 'link.png'))

    expect((await chat.list()).files).toMatchObject([
      { path: 'docs', kind: 'symlink' },
      { path: 'docs/secret.txt', status: 'deleted' },
      { path: 'link.png', kind: 'symlink' },
    ])
    expect(await chat.getDiff('link.png')).not.toContain('top secret')
    expect((await chat.act('changes.getFile', { path: 'link.png' })).text).toBe(join(outsideDirectory, 'secret.txt'))
    await expectError(chat.act('changes.getImage', { path: 'link.png' }), 'no_such_file')
    for (const path of ['docs/secret.txt', join(outsideDirectory, 'secret.txt'), '../x', '.git/config', 'a\0b'])
      await expectError(chat.act('changes.getFile', { path }), 'no_such_file')
    await expectError(chat.getDiff('../x'), 'invalid_input')

    await expectError(chat.apply('changes.discard', { path: 'docs/secret.txt' }), 'discard_refused', /delete "docs"/)
    for (const path of ['docs', 'link.png', 'docs/secret.txt']) await chat.apply('changes.discard', { path })
    expect(chat.git('status', '--short')).toBe('')
    expect(openWorkingTree(outsideDirectory).readFile('secret.txt')).toBe('top secret\n')
  })
})

describe('bad input', () => {
  it('names the cause outside a repository, and without the Git program', async () => {
    const { service, addProject } = context
    const project = await addProject(createTempDirectory())
    const chat = service.chatWith((await service.act('chat.create', { project })).chatId)
    await expectError(chat.act('changes.list'), 'not_a_repository')
    expect((await chat.act('chat.view')).details.changes).toBeUndefined()
    expect(await service.act('worktree.getOffer', { project })).toEqual({ isAvailable: false, isPreselected: false })
    await expectError(service.act('chat.create', { project, worktree: true }), 'worktree_unavailable', /not in a Git/)
    await expectError(service.act('chat.create', { worktree: true }), 'worktree_unavailable', /needs a project/)
    await expectError(service.act('changes.list', { chatId: 'none' }), 'unknown_chat')

    const gitChat = await createChat(createGitRepository({ a: 'a' }))
    const { PATH } = process.env
    onTestFinished(() => void vi.stubEnv('PATH', PATH))
    vi.stubEnv('PATH', createTempDirectory())
    await expectError(gitChat.list(), 'git_unavailable', /Install Git/)
  })

  it('handles names with spaces, newlines, a leading dash, glob characters and other scripts', async () => {
    const names = ['with space.txt', 'line\nbreak', '--force', '*', ':(top)x', 'quo"te\\', '日本語/файл.txt', 'tab\t1']
    const chat = await createChat(createGitRepository({ 'keep.txt': 'a\n' }))
    chat.writeFiles(Object.fromEntries(names.map((name, index) => [name, `content ${index}\n`])))
    expect(await chat.listPaths()).toEqual(names.toSorted())
    for (const [index, name] of names.entries())
      expect((await chat.getDiff(name)).match(/^\+content.*/gm)).toEqual([`+content ${index}`])
    expect(await chat.act('changes.getFile', { path: 'line\nbreak' })).toMatchObject({ text: 'content 1' })

    await chat.apply('changes.commit', { message: '--amend', paths: ['*', '--force'] })
    expect(chat.git('show', '--name-only', '--format=%s')).toBe('--amend\n\n*\n--force')
    chat.writeFiles({ '*': 'edited\n', '--force': 'edited\n' })
    await chat.apply('changes.discard', { path: '*' })
    expect([chat.readFile('*'), chat.readFile('--force')]).toEqual(['content 3\n', 'edited\n'])
    // Not UTF-8, which only Linux allows.
    if (process.platform === 'linux') writeFileSync(Buffer.from(`${chat.directory}/caf\xe9`, 'latin1'), 'x')
    await chat.apply('changes.commit', { message: 'The rest' })
    expect(chat.git('status', '--short')).toBe('')
  })

  it('shows only the edited line of a CRLF file, and keeps its line endings', async () => {
    const repository = createGitRepository({ 'stored.txt': 'a\r\nb\r\n' })
    repository.git('config', 'core.autocrlf', 'true')
    repository.commitFiles({ 'converted.txt': 'a\r\nb\r\n' })
    const chat = await createChat(repository)
    chat.writeFiles({ 'stored.txt': 'a\r\nB\r\n', 'converted.txt': 'a\r\nB\r\n' })
    expect(await chat.getDiff('stored.txt')).toContain(' a\r\n-b\r\n+B\r\n')
    expect(await chat.getDiff('converted.txt')).toContain(' a\n-b\n+B\n')
    await chat.apply('changes.discard', { path: 'converted.txt' })
    expect(chat.readFile('converted.txt')).toBe('a\r\nb\r\n')
    await chat.apply('changes.commit', { message: 'Edit' })
    expect(chat.git('show', '--numstat', '--format=')).toBe('1\t1\tstored.txt')
  })
})
