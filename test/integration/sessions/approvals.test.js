import { expect, it } from 'vitest'
import { startAlertingService } from '../../support/alerts.js'
import { startSessionChat } from '../../support/sessions.js'

const MINUTE_MS = 60_000
const listApprovals = async (chat) => (await chat.act('approval.list')).approvals
const emit = (event) => `emit ${JSON.stringify(event)}`

async function waitForApproval(chat) {
  await expect.poll(() => listApprovals(chat)).toHaveLength(1)
  return (await listApprovals(chat))[0]
}

it("passes steps, usage and the owner's decision on, and reports silence only while no approval is open", async () => {
  const { service, chat } = await startSessionChat()
  const usageEvent = { type: 'usage', usage: { inputTokens: 7, outputTokens: 2 } }
  await chat.steer([emit(usageEvent), 'ask npm test', 'wait go'].join('\n'))
  const { id, command } = await waitForApproval(chat)
  await service.clock.pass(60 * MINUTE_MS)
  expect([command, (await chat.texts()).join()]).toEqual(['npm test', expect.not.stringContaining('sent nothing')])
  await service.act('approval.respond', { id, decision: 'allow' })
  await expect
    .poll(() => chat.act('timeline.list'))
    .toMatchObject({ items: [{ title: 'npm test', status: 'completed' }] })
  await service.clock.pass(30 * MINUTE_MS)
  await chat.waitForLastText(expect.stringContaining('Scripted has sent nothing for 10 minutes'))
  chat.writeFile('go')
  await chat.waitForLastText('allow')
  expect((await chat.texts()).filter((text) => text.includes('sent nothing'))).toHaveLength(1)
  expect(await chat.act('usage.get')).toMatchObject({ inputTokens: 7, outputTokens: 2 })
  expect(chat.listRequests('respond')).toHaveLength(1)
})

it('expires an approval when its process dies, or hangs at Stop', async () => {
  const { service, chat } = await startSessionChat()
  const expectExpired = async ({ id }) => {
    await chat.waitForTurnEnd()
    expect([await listApprovals(chat), chat.isProcessAlive()]).toEqual([[], false])
    await expect(service.act('approval.respond', { id, decision: 'allow' })).rejects.toMatchObject({
      code: 'approval_expired',
    })
  }
  await chat.steer('ask rm -r build')
  const firstApproval = await waitForApproval(chat)
  process.kill(chat.listRequests('open')[0].pid, 'SIGKILL')
  await expectExpired(firstApproval)
  await chat.waitForLastText('Scripted was terminated by SIGKILL in the middle of a turn.')

  await chat.steer('ask rm -r dist')
  const secondApproval = await waitForApproval(chat)
  process.kill(chat.listRequests('open')[1].pid, 'SIGSTOP')
  await chat.act('chat.stop')
  await expectExpired(secondApproval)
  expect(chat.listRequests('respond')).toEqual([])
  expect((await chat.act('timeline.list')).items.map(({ status }) => status)).toEqual(['interrupted', 'interrupted'])
})

it('expires an open approval at a crash of the service, and sends no decision to the next process', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('ask rm -r build')
  const { id } = await waitForApproval(chat)
  await service.crash()
  await expect.poll(chat.listPrompts).toEqual(['ask rm -r build', expect.stringContaining('cut short')])
  await expect(service.act('approval.respond', { id, decision: 'allow' })).rejects.toMatchObject({
    code: 'approval_expired',
  })
  await chat.waitForTurnEnd()
  expect(await listApprovals(chat)).toEqual([])
  expect(chat.listRequests('respond').filter(({ decision }) => decision !== 'deny')).toEqual([])
})

async function startAlertingChat(extraPlugins = []) {
  let receiveAlerts
  async function start({ plugins, config }) {
    const alertingFixture = await startAlertingService({ ...config, plugins: [...plugins, ...extraPlugins] })
    receiveAlerts = alertingFixture.receiveAlerts
    return alertingFixture.service
  }
  return { ...(await startSessionChat({ start })), receiveAlerts }
}

it('neither warns nor alerts "Done" after the owner has denied the only action of a turn', async () => {
  const { service, chat, receiveAlerts } = await startAlertingChat()
  await chat.steer('ask npm test')
  const { id } = await waitForApproval(chat)
  await receiveAlerts()
  await service.act('approval.respond', { id, decision: 'deny' })
  await expect.poll(chat.summary).toMatchObject({ status: 'idle' })
  expect([await chat.texts(), await receiveAlerts()]).toEqual([['ask npm test', 'deny'], []])
  expect((await service.act('inbox.list')).finished.items).toMatchObject([{ label: 'Not completed', text: 'deny' }])
})

it('denies without the approvals plugin, and does not alert "Done" for a turn whose every action was refused', async () => {
  const { chat, receiveAlerts } = await startAlertingChat([{ name: 'approvals' }])
  await chat.steer('ask npm test')
  await expect.poll(async () => (await chat.texts()).slice(1)).toEqual(['deny', expect.stringContaining('was refused')])
  expect(await receiveAlerts()).toEqual(['Problem: ask npm test'])
  await chat.steer('say Fine')
  await chat.waitForLastText('Fine')
  await chat.waitForTurnEnd()
  expect(await receiveAlerts()).toEqual(['Done: ask npm test'])
})

it('interrupts the turn of a deleted chat, and does not answer its open approval', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('ask npm test')
  await waitForApproval(chat)
  await chat.act('chat.delete')
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
  expect([chat.listRequests('interrupt').length, chat.listRequests('respond')]).toEqual([1, []])
})

it('passes what was allowed for a chat to its processes after a restart, and to no other chat', async () => {
  const { service, chat, createOtherChat } = await startSessionChat()
  for (const decision of ['allow', 'allow_for_chat', 'deny']) {
    const request = { title: decision, decisions: ['allow', 'allow_for_chat', 'deny'] }
    const event = { type: 'approval', requestId: decision, request, grants: [`grant ${decision}`] }
    await chat.steer(`emit ${JSON.stringify(event)}\nwait ${decision}`)
    await expect.poll(async () => (await chat.act('approval.list')).approvals).toHaveLength(1)
    const [{ id }] = (await chat.act('approval.list')).approvals
    await service.act('approval.respond', { id, decision })
    chat.writeFile(decision)
    await chat.waitForTurnEnd()
  }
  await service.restart()
  for (const target of [chat, await createOtherChat()]) {
    await target.steer('say Hi')
    await target.waitForLastText('Hi')
    expect(target.listRequests('open').at(-1).grants).toEqual(target === chat ? ['grant allow_for_chat'] : [])
  }
})
