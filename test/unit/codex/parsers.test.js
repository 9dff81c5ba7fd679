import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseExtraArgs } from '../../../plugins/agents/codex/session/extra-args.ts'
import { convertItem, unwrapShellCommand } from '../../../plugins/agents/codex/session/items.ts'

describe('parseExtraArgs', () => {
  it.each([
    [
      ['-c', 'a.b="x y"', '--config=c=1', '-cd=2'],
      ['a.b="x y"', 'c=1', 'd=2'],
    ],
    [
      ['-m=new', '-c', 'model="old"'],
      ['model="old"', 'model="new"'],
    ],
    [
      ['--sandbox', 'read-only', '--disable', 'apps'],
      ['sandbox_mode="read-only"', 'features.apps=false'],
    ],
    [
      ['--yolo', '--json'],
      ['sandbox_mode="danger-full-access"', 'approval_policy="never"'],
    ],
  ])('translates %j', (args, overrides) => {
    expect(parseExtraArgs(args).serverArgs).toEqual(overrides.flatMap((override) => ['-c', override]))
  })

  it.each([
    [['--output-schema', 'schema.json'], '"--output-schema" has no equivalent'],
    [['--constructor'], '"--constructor" has no equivalent'],
    [['--full-auto=false'], '"--full-auto=false" has no equivalent'],
    [['resume'], '"resume" has no equivalent'],
    [['--model'], '"--model" requires a value'],
    [['--model', '--full-auto'], '"--model" requires a value'],
  ])('refuses %j by name', (args, message) => {
    expect(() => parseExtraArgs(args)).toThrow(message)
  })
})

describe('unwrapShellCommand', () => {
  it('reverses either style of quoting', async () => {
    const script = fc.string({ minLength: 1, unit: fc.constantFrom('a', ' ', "'", '"', '\\', '$', '`', '\n', ';') })
    const property = fc.asyncProperty(script, async (text) => {
      expect(unwrapShellCommand(`/bin/bash -lc '${text.replaceAll("'", `'"'"'`)}'`)).toBe(text)
      expect(unwrapShellCommand(`/bin/zsh -c "${text.replaceAll(/[$`"\\]/g, '\\$&')}"`)).toBe(text)
    })
    await fc.assert(property, { seed: 17 })
  })

  it.each(['/tmp/bash -c ls', "/bin/bash -c 'echo $0' argument", "/bin/sh -c 'ls"])('keeps %s whole', (command) => {
    expect(unwrapShellCommand(command)).toBe(command)
  })
})

describe('convertItem', () => {
  it.each([
    ['Command denied by sandbox', 'denied'],
    ['touch: Read-only file system', 'failed'],
  ])('gives a failed command with the output %j the status %s', (aggregatedOutput, status) => {
    const item = { type: 'commandExecution', id: '1', command: 'touch a', status: 'failed', aggregatedOutput }
    expect(convertItem(item, true, '/')).toMatchObject({ status, output: aggregatedOutput })
  })
})
