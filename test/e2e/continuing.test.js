import { chmodSync, rmSync, globSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it } from 'vitest'
import { listProcesses } from '../../plugins/lib/process-table.ts'
import { signalProcessTree } from '../../plugins/lib/processes.ts'
import { PHONE, useBrowser } from '../support/browser.js'
import { spawnCommand, startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'

const openApp = useBrowser()

it.each([
  ['Claude Code', 'claude', startScriptedClaude, ['-p'], '--resume'],
  ['Codex', 'codex', startScriptedCodex, ['exec', '--skip-git-repo-check'], 'resume'],
])('continues a session of the real %s', async (title, name, startAgent, runArgs, resumeArg) => {
  // oxlint-disable-next-line require-yield
  const agent = await startAgent(async function* (prompt) {
    if (prompt.endsWith('Hang')) await new Promise(() => {})
    return `Reply ${agent.prompts.length}`
  })
  const directory = createTempDirectory()
  await agent.run([...runArgs, 'Rename the zebra'], { cwd: directory })
  const [{ conversation }] = agent.prompts
  const service = await startBuiltService({ projects: { app: directory } }, agent.env)

  const { page, button, choose, entries, toList, expectVisibleText } = await openApp(
    `${service.owner().origin}/#${service.owner().token}`,
    PHONE,
  )
  await toList()
  await button('New chat').first().click()
  await button('Continue a session').click()
  await page.getByRole('searchbox', { name: 'Search sessions' }).fill('giraffe')
  await expectVisibleText('No session matches')
  await page.getByRole('searchbox', { name: 'Search sessions' }).fill('zebra')
  await page.getByRole('region', { name: 'app' }).getByRole('button').filter({ hasText: title }).click()
  await expect.poll(entries).toEqual(['Rename the zebra', 'Reply 1'])
  expect(await page.getByRole('dialog').count()).toBe(0)
  const [{ chatId }] = (await service.act('session.list')).sessions
  const chat = service.chatWith(chatId)

  // A process that the owner started manually, without hooks, holds the conversation.
  const holder = agent.run([...runArgs, resumeArg, conversation, 'Hang'], { cwd: directory, detached: true })
  await expect.poll(() => agent.prompts.length).toBe(2)
  await chat.steer('Continue')
  await expectVisibleText('open in a terminal')
  expect(agent.prompts).toHaveLength(2)
  await signalProcessTree(holder.pid, 'SIGKILL')
  await expect.poll(chat.texts).toEqual(['Rename the zebra', 'Reply 1', 'Continue', 'Reply 3'])
  expect(agent.prompts.at(-1).conversation).toBe(conversation)
  expect(JSON.stringify(agent.requests.at(-1)).match(/Rename the zebra/g)).toHaveLength(1)

  await choose('Open in terminal')
  await expectVisibleText(`resume ${chatId}`)
  // The interactive program needs a terminal, so a script replaces it.
  const bin = createTempDirectory({ [name]: '#!/bin/sh\necho "$PWD $*"\nread line\n' })
  chmodSync(join(bin, name), 0o755)
  const command = spawnCommand(service.home, ['resume', 'zebra'], {
    ...agent.env,
    PATH: bin + delimiter + agent.env.PATH,
  })
  await expect.poll(() => command.printed).toBe(`${directory} ${resumeArg} ${conversation}\n`)
  const isChatProcess = ({ variables }) => variables.some((entry) => entry.startsWith(`BACKCHANNEL_WAKE=${chatId}`))
  expect((await listProcesses()).filter(isChatProcess)).toEqual([])
  await expectVisibleText('Continue there')

  for (const path of globSync(join(agent.home, `.${name}/**/*${conversation}.jsonl`))) rmSync(path)
  command.stdin.end('\n')
  expect((await command).exitCode).toBe(0)
  await chat.steer('Once more')
  await expect.poll(async () => (await chat.texts()).at(-1)).toBe('Reply 4')
  expect((await chat.texts()).at(-2)).toContain('no longer has this conversation')

  // After `/clear`, the chat no longer has its session, which can then begin another chat.
  const input = { agent: name, sessionId: agent.prompts.at(-1).conversation }
  const findChatId = async () =>
    (await service.act('session.list')).sessions.find(({ sessionId }) => sessionId === input.sessionId).chatId
  expect(await findChatId()).toBe(chatId)
  await chat.steer('/clear')
  await expect.poll(findChatId).toBeUndefined()
  await chat.steer('Rename the lion')
  await expect.poll(async () => (await chat.texts()).at(-1)).toBe('Reply 5')
  expect(await findChatId()).toBeUndefined()

  // The response arrives after the picker has closed, and so opens no chat.
  const { promise: pickerClosed, resolve: releaseRequest } = Promise.withResolvers()
  await page.route('**/api/session.adopt', (route) => pickerClosed.then(() => route.continue()))
  await page.keyboard.press('Escape')
  await toList()
  await button('New chat').first().click()
  await button('Continue a session').click()
  await page.getByRole('region', { name: 'app' }).getByRole('button').last().click()
  await page.keyboard.press('Escape')
  await page.getByRole('searchbox', { name: 'Search sessions' }).waitFor({ state: 'detached' })
  const adoptResponse = page.waitForResponse('**/api/session.adopt')
  releaseRequest()
  const { chatId: secondChatId } = await (await adoptResponse).json()
  expect([await findChatId(), secondChatId === chatId]).toEqual([secondChatId, false])
  const secondChat = service.chatWith(secondChatId)
  await secondChat.steer('Go on')
  await expect.poll(async () => (await secondChat.texts()).at(-1)).toBe('Reply 6')
  expect(agent.prompts.at(-1).conversation).toBe(input.sessionId)
  expect(page.url()).not.toContain(secondChatId)
})
