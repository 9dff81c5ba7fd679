import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { parseAddress } from '../../../plugins/agents/chatgpt/driver-browser/address.ts'
import { createDriver } from '../../../plugins/agents/chatgpt/driver-browser/driver.ts'
import { startService } from '../../support/service.js'

const ORIGIN = 'https://chatgpt.com'

it('creates no files when the browser is not installed, and reports that it is missing', async () => {
  const service = await startService()
  const chat = await service.openChat('On it.')
  await chat.act('pairing.start', { agent: 'chatgpt', address: `${ORIGIN}/c/abc` })
  expect(await chat.act('wake.status')).toMatchObject({
    phase: 'unavailable',
    text: expect.stringContaining('browser install'),
  })
  for (const action of ['start', 'login', 'refreshModels', 'inspect']) {
    await expect(service.act(`browser.${action}`)).rejects.toThrow('not installed')
  }
  expect(await service.act('browser.stop')).toMatchObject({ state: 'not_installed' })
  expect(existsSync(join(service.home, 'browser'))).toBe(false)
})

it('rejects changes to the executable, arguments or origin from the app', async () => {
  const { act } = await startService()
  for (const [key, value] of Object.entries({ executable: '/bin/true', args: [], origin: 'http://127.0.0.1:1' })) {
    await expect(act('settings.set', { key: `agentChat.automation.browser.${key}`, value })).rejects.toMatchObject({
      code: 'file_only',
    })
  }
  const key = 'agentChat.automation.chatgptProjectUrl'
  await expect(act('settings.set', { key, value: `${ORIGIN}/c/abc` })).rejects.toThrow('must look like')
  for (const value of [null, `${ORIGIN}/g/g-p-0123-mine/project`]) await act('settings.set', { key, value })
})

it('starts no conversation when the paired address is unknown', async () => {
  const outcome = await createDriver({}, {}).wake({ id: 'w', isPairing: false })
  expect(outcome).toMatchObject({ kind: 'unsent', reason: 'needs_owner' })
})

it('normalises every form of a conversation URL to the same address', async () => {
  const urlPartArbitraries = [
    fc.constantFrom(
      ORIGIN,
      'chatgpt.com',
      ' <https://www.chatgpt.com',
      'https://chat.openai.com',
      '\ufeffHTTPS://ChatGPT.com',
    ),
    fc.constantFrom('', '/g/g-p-0123-my-project', '/g/g-abc-writer'),
    fc.uuid(),
    fc.constantFrom('', '/', '?model=auto', '#end', '>\r\n'),
  ]
  await fc.assert(
    fc.property(...urlPartArbitraries, (site, prefix, id, suffix) => {
      expect(parseAddress([site, prefix, '/c/', id, suffix].join(''), ORIGIN)).toBe([ORIGIN, id].join('/c/'))
    }),
  )
})

it.each([
  [`${ORIGIN}/share/abc`, 'shared snapshot'],
  [`${ORIGIN}/c/WEB:abc`, 'provisional'],
  [`${ORIGIN}/c/local-chatgpt%3Aabc`, 'provisional'],
  [`${ORIGIN}/?temporary-chat=true`, 'temporary'],
  [`${ORIGIN}/g/g-p-0123/project`, 'names no conversation'],
  ['https://chatgpt.com.example.invalid/c/abc', 'not an address of ChatGPT'],
  ['my chat', 'not an address.'],
])('rejects %s with the reason', (text, cause) => expect(() => parseAddress(text, ORIGIN)).toThrow(cause))
