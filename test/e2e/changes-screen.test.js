import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { listAccessibilityViolations } from '../support/accessibility.js'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createGitRepository, GIT_ENVIRONMENT, openWorkingTree } from '../support/git.js'
import { createPng } from '../support/images.js'

const buildCart = (total) => `import { type Item } from './item.ts'

/** Sums the prices of the items in a cart, and applies the discount that the customer has earned. */
export function getTotal(items: Item[], discount = 0): number {
  const total = ${total}
  return total * (1 - discount)
}
`
const OLD_CART = buildCart('items.reduce((sum, item) => sum + item.price, 0)')
const NEW_CART = buildCart('items.reduce((sum, item) => sum + item.price * item.quantity, 0)')
const generateLines = (lineCount) =>
  Array.from({ length: lineCount }, (_, index) => `const value${index + 1} = 1\n`).join('')

const openApp = useBrowser()

function startService(repository) {
  return startBuiltService({ projects: { app: repository.directory } }, { PATH: process.env.PATH, ...GIT_ENVIRONMENT })
}

async function openChangesPage(url, device) {
  const app = await openApp(url, device)
  const { page } = app
  const fileList = page.getByRole('navigation', { name: 'Changed files' })
  const cspViolations = []
  page.on(
    'console',
    (message) => message.text().includes('Content Security Policy') && cspViolations.push(message.text()),
  )
  return {
    ...app,
    fileList,
    cspViolations,
    dialog: (name) => page.getByRole('dialog', { name, exact: true }),
    openChanges: () => page.getByRole('button', { name: /^Changes on/ }).click(),
    openFile: (name) =>
      fileList
        .getByRole('button')
        .filter({ has: page.getByText(name, { exact: true }) })
        .click(),
  }
}

it('reviews a shared checkout on a phone', async () => {
  const repository = createGitRepository({
    'src/cart.ts': OLD_CART,
    'notes.md': 'Notes\n',
    'old name.txt': 'Unchanged\n',
    'logo.png': await createPng(40, 30),
  })
  repository.writeFiles({ 'notes.md': 'The owner’s notes\n' })
  const service = await startService(repository)
  const chat = await service.openChat('Working on it.')
  await chat.act('chat.setProject', { project: 'app' })
  await chat.act('changes.list')
  rmSync(join(repository.directory, 'old name.txt'))
  repository.writeFiles({
    'src/cart.ts': NEW_CART,
    '-新しい\nname.txt': 'Unchanged\n',
    'logo.png': await createPng(80, 60),
    'data.bin': Buffer.from([0, 1, 2]),
  })
  await chat.call('chat_write', { message: 'The fix is in `cart.ts:5`, not in missing.ts:1.' })
  const { page, button, dialog, fileList, queue, openChanges, openFile, expectVisibleText, cspViolations } =
    await openChangesPage(chat.url(), PHONE)

  await page.getByRole('link', { name: 'missing.ts:1' }).click()
  await expectVisibleText('There is no file "missing.ts"')
  await page.goBack()
  await page.getByRole('link', { name: 'cart.ts:5' }).click()
  await page.getByRole('button', { name: 'Comment on line 5', pressed: true }).waitFor()
  await button('Back').click()

  await openChanges()
  await expectVisibleText('1 other file had changes before this chat.')
  await fileList.getByText('renamed from old name.txt').waitFor()
  expect(await listAccessibilityViolations(page)).toEqual([])
  await openFile('-新しい␊name.txt')
  await expectVisibleText('The content of this file has not changed.')
  await button('Next file').click()
  await expectVisibleText('This binary file was added.')
  await button('Next file').click()
  const listImageWidths = () =>
    page.locator('dialog img').evaluateAll((images) => images.map((image) => image.naturalWidth))
  await expect.poll(listImageWidths).toEqual([40, 80])
  await button('Next file').click()
  await expect.poll(() => page.locator('mark').allInnerTexts()).toEqual([' * item.quantity'])
  await page.locator('.hljs-keyword', { hasText: 'return' }).waitFor()
  expect(await page.getByRole('group', { name: 'Lines' }).evaluate((list) => list.scrollWidth)).toBe(390)

  await button('Comment on line 5').tap()
  await button('Comment on line 6').tap()
  await page.getByRole('textbox', { name: 'Comment' }).fill('Round the result.')
  expect(await listAccessibilityViolations(page)).toEqual([])
  await page.reload()
  await openChanges()
  await openFile('cart.ts')
  await page.getByRole('article', { name: 'Comment' }).getByText('lines 5–6').waitFor()
  await button('Comment on removed line 5').click()
  await page.getByRole('textbox', { name: 'Comment' }).fill('Keep this for gifts.')
  await page.goBack()
  await dialog('File').waitFor({ state: 'detached' })
  await button('Send 2 comments').click()
  await button('Queue', dialog('Send 2 comments')).click()
  await dialog('Changes').waitFor({ state: 'detached' })
  await queue.waitFor()
  expect((await chat.summary()).queued).toBe(1)

  await openChanges()
  await openFile('data.bin')
  await button('Discard changes').click()
  await button('Discard').click()
  await expectVisibleText('in 3 files')
  await button('Commit').click()
  await dialog('Commit').getByRole('textbox').fill('Count quantities')
  await page.getByRole('checkbox', { name: /logo\.png/ }).uncheck()
  repository.writeFiles({ 'src/cart.ts': `${NEW_CART}// Edited meanwhile.\n` })
  await button('Commit 2 files').click()
  await button('Show the changes', dialog('Commit')).click()
  expect(repository.git('rev-list', '--count', 'HEAD')).toBe('1')
  const changedFiles = fileList.getByRole('button', { name: /changed since you opened it/ })
  await expect.poll(() => changedFiles.allInnerTexts()).toEqual([expect.stringContaining('cart.ts')])
  await openFile('cart.ts')
  await button('Comment on line 8').click()
  await page.getByRole('textbox', { name: 'Comment' }).fill('Remove this remark.')
  await button('Save').click()
  await button('Send 1 comment', dialog('File')).click()
  await button('Steer', dialog('Send 1 comment')).click()
  await expect.poll(async () => (await chat.texts()).at(-1)).toContain('Remove this remark.')
  await dialog('Changes').waitFor({ state: 'detached' })
  await openChanges()
  await fileList.getByText('cart.ts').waitFor()
  expect(await changedFiles.count()).toBe(0)

  repository.writeFiles({ '.git/hooks/pre-commit': '#!/bin/sh\necho "Lint failed" >&2\nexit 1\n' }, 0o755)
  await button('Commit').click()
  await page.getByRole('checkbox', { name: /logo\.png/ }).uncheck()
  await button('Commit 2 files').click()
  await dialog('Commit').getByText('Lint failed').waitFor()
  rmSync(join(repository.directory, '.git/hooks/pre-commit'))
  await button('Commit 2 files').click()
  await expectVisibleText('Committed as')
  expect(repository.git('log', '-1', '--format=%s')).toBe('Count quantities')
  expect(repository.git('status', '--porcelain')).toBe(' M logo.png\n M notes.md')
  expect(cspViolations).toEqual([])
})

it('reviews a large change in a worktree on a desktop, and says what its removal would lose', async () => {
  const repository = createGitRepository({ 'cart.ts': OLD_CART })
  const remote = createGitRepository()
  repository.git('remote', 'add', 'origin', remote.directory)
  const service = await startService(repository)
  const chat = service.chatWith((await service.act('chat.create', { project: 'app', worktree: true })).chatId)
  const { directory, branch } = await chat.act('changes.list')
  const worktree = openWorkingTree(directory)
  worktree.commitFiles({ 'cart.ts': NEW_CART })
  const manyFiles = Array.from({ length: 300 }, (_, index) => [`many/${index}.txt`, `${index}\n`])
  worktree.writeFiles({ 'large.ts': generateLines(20_000), ...Object.fromEntries(manyFiles) })
  const { page, button, choose, openChanges, openFile, expectVisibleText } = await openChangesPage(chat.url(), {
    ...DESKTOP,
    colorScheme: 'dark',
  })

  await openChanges()
  const oldLine = await button('Comment on removed line 5').boundingBox()
  const newLine = await button('Comment on line 5').boundingBox()
  expect([newLine.y, newLine.x > oldLine.x]).toEqual([oldLine.y, true])
  expect(await listAccessibilityViolations(page)).toEqual([])

  await openFile('large.ts')
  await expectVisibleText('value1 = 1')
  await page.getByRole('group', { name: 'Lines' }).evaluate((list) => list.scrollTo(0, list.scrollHeight))
  await expectVisibleText('value20000')
  expect(await page.locator('dialog *').count()).toBeLessThan(1500)

  await button('Push').click()
  await page.getByRole('list', { name: 'Commits' }).getByText('Change files').waitFor()
  await button('Push', page.getByRole('dialog', { name: 'Push to origin?' })).click()
  await expectVisibleText(`Pushed ${branch} to origin.`)
  expect(remote.git('rev-parse', branch)).toBe(worktree.git('rev-parse', 'HEAD'))

  await page.keyboard.press('Escape')
  await choose('Delete')
  await expectVisibleText('loses the uncommitted changes in 301 files and 1 commit not merged into main')
  const removalOption = page.getByRole('checkbox', { name: 'Also remove the worktree' })
  for (const isChecked of [true, false, true]) await removalOption.setChecked(isChecked)
  worktree.writeFiles({ 'late.txt': 'Written meanwhile\n' })
  await button('Delete permanently').click()
  await expectVisibleText('nothing was deleted')
  await expectVisibleText('changes in 302 files')
  await button('Cancel').click()

  rmSync(directory, { recursive: true })
  await openChanges()
  await button('Restore the worktree').click()
  await expectVisibleText('in 1 file')
  await button('Uncommitted').click()
  await expectVisibleText('Everything is committed.')
  worktree.commitFiles({ 'cart.ts': buildCart('0') })
  await chat.act('changes.list')
  await button('Show the changes').click()
  await button('Show the whole file').click()
  await page.getByRole('dialog', { name: 'Source' }).getByText('lines 1–7 of 7').waitFor()

  const busyChat = await service.openChat('Working on it.')
  await busyChat.act('chat.setProject', { project: 'app' })
  await busyChat.steer('Continue')
  await page.reload()
  await button('Projects').click()
  await button('New chat in app').click()
  const worktreeOption = page.getByRole('checkbox', { name: 'Work in a separate branch' })
  expect(await worktreeOption.isChecked()).toBe(true)
  await expectVisibleText('is working in this directory.')
  const newChatDialog = page.getByRole('dialog', { name: 'New chat' })
  await newChatDialog.getByRole('textbox', { name: 'Goal' }).fill('x'.repeat(65 * 1024))
  await button('Start the goal').click()
  await newChatDialog.getByRole('alert').waitFor()
  expect(repository.git('worktree', 'list').split('\n')).toHaveLength(2)
  await page.getByRole('combobox', { name: 'Project' }).selectOption('Another directory…')
  await page.getByRole('dialog').getByRole('textbox').first().fill(createGitRepository().directory)
  expect(await worktreeOption.isDisabled()).toBe(true)
})
