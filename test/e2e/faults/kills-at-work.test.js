// One SIGKILL of the built service while each of its parts that runs a process or holds a credential is at work.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { pairDevice, postAction } from '../../integration/devices/support.js'
import { startBuiltService } from '../../support/built.js'
import { createTempDirectory } from '../../support/directories.js'
import { COMMENT, createAgentRepository, waitForApproval } from '../../support/full-state.js'
import { GIT_ENVIRONMENT } from '../../support/git.js'
import { addGoalHelpers } from '../../support/goals.js'
import { startPushService } from '../../support/push-service.js'
import { createSessionChat } from '../../support/sessions.js'

/** A shell command that blocks in its first run, and exits with code 0 in later ones. */
function createBlockingCommand() {
  const file = join(createTempDirectory({ pids: '' }), 'pids')
  const listPids = () => readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number)
  return {
    text: `if [ -s '${file}' ]; then echo $$ >> '${file}'; else echo $$ >> '${file}'; exec sleep 60; fi`,
    countRuns: () => listPids().length,
    waitForStart: () => expect.poll(listPids).toHaveLength(1),
    waitForExit: () => expect.poll(() => getProcessStartTime(listPids()[0])).toBeUndefined(),
  }
}

// Each function starts its work, and resolves with the assertions for after the restart.

async function interruptSession(service, directory) {
  const chat = await createSessionChat(service, directory, 'plain')
  await chat.steer('ask npm publish\nask rm -r build')
  await chat.queue('say Next')
  const respond = ({ id }, decision) => service.act('approval.respond', { id, decision })
  const decided = await waitForApproval(chat)
  await respond(decided, 'allow')
  const pending = await waitForApproval(chat)

  return async () => {
    await expect(respond(pending, 'allow')).rejects.toMatchObject({ code: 'approval_expired' })
    await expect(respond(decided, 'deny')).rejects.toMatchObject({ code: 'approval_decided' })
    await respond(decided, 'allow')
    await chat.waitForLastText('Next')
    expect(chat.listPrompts()).toEqual([
      'ask npm publish\nask rm -r build',
      expect.stringContaining('cut short'),
      'say Next',
    ])
    expect([chat.listRequests('respond').length, chat.isProcessAlive(0)]).toEqual([1, false])
    expect((await chat.act('timeline.list')).items).not.toContainEqual(expect.objectContaining({ status: 'running' }))
  }
}

async function interruptCheck(service) {
  const command = createBlockingCommand()
  const chat = addGoalHelpers(await service.openChat('On it.'))
  await chat.act('chat.setProject', { project: 'plain' })
  await chat.startGoal({ checkCommand: command.text })
  await chat.act('goal.enqueue', { id: 'next', markdown: 'Next goal' })
  chat.claimCompletion().catch(() => {})
  await command.waitForStart()

  return async () => {
    await command.waitForExit()
    const goal = await chat.getGoal()
    expect([goal.status, goal.lastCheck, await chat.queued()]).toEqual(['active', undefined, ['Next goal']])
  }
}

/** Git is in the hook `hookName` of the owner's commit. */
async function interruptCommit(service, hookName) {
  const command = createBlockingCommand()
  const repository = createAgentRepository()
  await service.act('project.add', { name: hookName, directory: repository.directory })
  const chat = service.chatWith((await service.act('chat.create', { project: hookName })).chatId)
  await chat.act('changes.list')
  repository.writeFiles({ [`.git/hooks/${hookName}`]: `#!/bin/sh\n${command.text}\n` }, 0o755)
  repository.writeFiles({ 'app.js': 'ship()\n', 'staged.js': '' })
  repository.git('add', 'staged.js')
  await chat.act('changes.saveComment', { id: 'comment', ...COMMENT })
  const input = { expectedRevision: (await chat.act('changes.list')).revision, message: 'Ship', paths: ['app.js'] }
  chat.act('changes.commit', input).catch(() => {})
  await command.waitForStart()

  return async () => {
    await command.waitForExit()
    const retry = chat.act('changes.commit', input)
    if (hookName === 'pre-commit') await retry
    else await expect(retry).rejects.toMatchObject({ code: 'stale_revision' })
    expect([repository.git('log', '--format=%s'), repository.git('status', '--short')]).toEqual([
      'Ship\nFirst commit',
      'A  staged.js',
    ])
    expect(readdirSync(join(repository.directory, '.git')).join()).not.toMatch(/backchannel|\.lock/)
    expect((await chat.act('changes.listComments')).comments).toHaveLength(1)
  }
}

/** The worktree's checkout or its setup is running `command`. */
async function interruptWorktree(service, project, repository, command) {
  service.act('chat.create', { title: project, agent: 'scripted', project, worktree: true }).catch(() => {})
  await command.waitForStart()
  const { id } = (await service.act('chat.list')).chats.find(({ title }) => title === project)
  const chat = service.chatWith(id)
  await chat.steer('say Started')

  return async () => {
    await command.waitForExit()
    await expect.poll(chat.texts).toEqual(['say Started', 'Started'])
    const { directory, files } = await chat.act('changes.list')
    expect([existsSync(join(directory, 'app.js')), files, command.countRuns()]).toEqual([true, [], 2])
    expect(repository.git('worktree', 'list').split('\n')).toHaveLength(2)
  }
}

async function interruptPush(service) {
  const pushService = await startPushService()
  const [phone, lostPhone] = [await pairDevice(service, 'Phone'), await pairDevice(service, 'Lost phone')]
  const [subscriber, lostSubscriber] = [pushService.createSubscriber(), pushService.createSubscriber()]
  const keys = await service.act('push.getPublicKey')
  const chat = await service.openChat('On it.')
  subscriber.status = lostSubscriber.status = 'hang'
  await phone.act('push.subscribe', subscriber.subscription)
  await lostPhone.act('push.subscribe', lostSubscriber.subscription)
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes'] })
  await expect.poll(() => subscriber.hangCount * lostSubscriber.hangCount).toBeGreaterThan(0)
  subscriber.status = lostSubscriber.status = 201
  const { code } = await service.act('device.createPairingCode')
  const tablet = await pairDevice(service, 'Tablet', { act: async () => ({ code }) })
  await service.act('device.revoke', { id: lostPhone.id })

  return async () => {
    expect(await Promise.all([phone, tablet, lostPhone].map((device) => device.getStatus()))).toEqual([200, 200, 401])
    expect((await postAction(service, 'device.pair', { code, name: 'Copy' })).status).toBe(403)
    const listPayloads = () => subscriber.listPayloads().filter(({ tag }) => tag === chat.chatId)
    await expect.poll(listPayloads).toMatchObject([{ body: expect.stringContaining('Deploy?') }])
    await chat.send('Yes')
    await expect.poll(() => listPayloads().slice(1)).toEqual([{ tag: chat.chatId }])
    expect([await service.act('push.getPublicKey'), lostSubscriber.messages]).toEqual([keys, []])
  }
}

it('loses, repeats, completes and approves nothing when it is killed at work', async () => {
  const directory = createTempDirectory()
  const [checkoutCommand, setupCommand] = [createBlockingCommand(), createBlockingCommand()]
  const [checkoutRepository, setupRepository] = [createAgentRepository(), createAgentRepository()]
  checkoutRepository.writeFiles({ '.git/hooks/post-checkout': `#!/bin/sh\n${checkoutCommand.text}\n` }, 0o755)
  const config = {
    plugins: { 'scripted-session': join(import.meta.dirname, '../../support/session-plugin.js') },
    projects: { plain: directory, checkout: checkoutRepository.directory, setup: setupRepository.directory },
    worktrees: { setupCommands: { setup: setupCommand.text } },
  }
  const env = { HOME: createTempDirectory(), PATH: process.env.PATH, ...GIT_ENVIRONMENT }
  const service = await startBuiltService(config, env)
  const assertions = [
    await interruptSession(service, directory),
    await interruptCommit(service, 'pre-commit'),
    await interruptCommit(service, 'post-commit'),
    await interruptWorktree(service, 'checkout', checkoutRepository, checkoutCommand),
    await interruptWorktree(service, 'setup', setupRepository, setupCommand),
    await interruptCheck(service),
    await interruptPush(service),
  ]

  await service.stop('SIGKILL')
  await service.start()
  const results = await Promise.allSettled(assertions.map((assertRecovery) => assertRecovery()))
  const errors = results.flatMap(({ reason }) => reason ?? [])
  if (errors.length > 0) throw new AggregateError(errors)
  expect((await service.stop()).stderr).not.toMatch(/"level":[56]0/)
})
