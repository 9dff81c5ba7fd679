import { expect, it } from 'vitest'
import { BackchannelError, definePlugin } from '../../../kernel/index.ts'
import { Drivers } from '../../../plugins/contracts/index.ts'
import { driverContract } from '../../kit/index.ts'

/** Returns a subject whose driver has every member. `createOverrides` gets the array of received prompts. */
function createSubject(createOverrides = () => ({})) {
  const receivedPrompts = []
  async function wake({ commit }) {
    receivedPrompts.push(commit())
    return { kind: 'accepted', address: 'room:a' }
  }
  const driver = {
    name: 'complete',
    agents: () => [{ name: 'complete', title: 'Complete' }],
    status: () => ({ state: 'ready' }),
    parseAddress(text) {
      if (text.startsWith('room:')) return text
      throw new BackchannelError('invalid', 'invalid_address', 'Not a room.')
    },
    start: wake,
    wake,
    recover: async () => undefined,
    unblock: async () => undefined,
    lifeOf: () => 'ended',
    ...createOverrides(receivedPrompts),
  }
  const plugins = [definePlugin({ name: 'complete', setup: (ctx) => void ctx.add(Drivers, driver) })]
  return { plugins, agent: 'complete', received: () => receivedPrompts }
}

it('passes a driver that has every member', async () => {
  for (const { run } of driverContract(createSubject)) await expect(run()).resolves.toBeUndefined()
})

it.each([
  ['agents', 'offers its agent', () => () => []],
  ['status', 'offers its agent', () => () => undefined],
  ['parseAddress', 'accepts a valid address', () => (text) => text],
  ['start', 'commits once', () => async () => ({ kind: 'accepted' })],
  ['wake', 'wakes a conversation that it started', () => async () => ({ kind: 'approved' })],
  ['recover', 'never reports a delivered wake as unsent', () => async () => ({ kind: 'unsent' })],
  ['unblock', 'approval poll', (received) => async () => void received.push('Continue')],
  ['lifeOf', 'no running agent', () => () => 'running'],
])('fails a driver with a faulty %s', async (member, caseName, createMember) => {
  const subject = createSubject((received) => ({ [member]: createMember(received) }))
  const { run } = driverContract(subject).find(({ name }) => name.includes(caseName))
  await expect(run()).rejects.toThrow()
})
