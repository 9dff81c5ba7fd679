import { expect, it } from 'vitest'
import { selectJoinedTerminals } from '../../../plugins/agents/codex/terminal/joined-terminals.ts'

const THREAD_ID = '019a0000-0000-7000-8000-000000000001'
const NAMED = `/opt/bin/codex resume ${THREAD_ID}`
const OTHER_THREAD = 'codex resume 019a0000-0000-7000-8000-000000000002'

it.each([
  ['the terminals that name the thread', ['codex resume', NAMED, OTHER_THREAD, NAMED], true, [1, 3]],
  ['each picker of `resume`', ['codex', 'codex resume', OTHER_THREAD, 'codex resume --last'], true, [1, 3]],
  ['each terminal that may have run /resume', ['codex', OTHER_THREAD, 'vim codex'], true, [0]],
  ['no picker if none has joined', ['codex', 'codex resume'], false, []],
  ['no other program', [`grep ${THREAD_ID}`, 'codex-linux-sandbox resume'], true, []],
])('selects %s', (_, commands, hasJoined, expectedPids) => {
  const processes = commands.map((command, pid) => ({ pid, argv: command.split(' ') }))
  expect(selectJoinedTerminals(processes, THREAD_ID, hasJoined)).toEqual(expectedPids)
})
