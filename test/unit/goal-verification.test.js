import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { countRepeats, isSameFailure } from '../../plugins/features/goal-check/failures.ts'
import { isCheckFile, isTestFile } from '../../plugins/features/goal-report/changed-files.ts'
import { parseReview } from '../../plugins/features/goal-review/prompt.ts'

const createFailure = (output) => ({ command: 'npm test', exitCode: 1, output })

it('compares failures without their times, addresses and line order', () => {
  const firstFailure = createFailure('FAIL a (12ms)\nFAIL b at 0x7fa0 in /tmp/x1/y\nStart at 10:01:02\nDuration 1.52s')
  const secondFailure = createFailure('FAIL b at 0x9c in /tmp/z2/y\nFAIL a (7ms)\nStart at 10:04:59\nDuration 11.3s')
  expect(isSameFailure(firstFailure, secondFailure)).toBe(true)
  expect(isSameFailure(createFailure('3 failed'), createFailure('2 failed'))).toBe(false)
})

it('counts no repeat if the state of the files is unknown', () => {
  const result = createFailure('FAIL')
  expect(countRepeats({ result, fileState: 'a', repeatCount: 2 }, result, 'a')).toBe(3)
  expect(countRepeats({ result, fileState: null, repeatCount: 2 }, result, null)).toBe(1)
})

it('recognizes test files and the configuration of a check', () => {
  const testPaths = ['test/a.js', 'src/a.spec.ts', 'a/test_b.py', 'a_test.go', 'src/FooTest.java', 'a/__snapshots__/b']
  expect([...testPaths, 'src/latest.js', 'contest.py', 'inspect/a.c'].filter(isTestFile)).toEqual(testPaths)
  const checkPaths = [
    'package.json',
    'web/vitest.config.ts',
    'Makefile',
    'conftest.py',
    'app/bin/verify',
    'my check.sh',
  ]
  const command = './bin/verify --all && sh "my check.sh"'
  expect([...checkPaths, 'src/app.js', 'unverify'].filter((path) => isCheckFile(path, command))).toEqual(checkPaths)
})

it('accepts only an approval on the last line, with no other verdict', async () => {
  const line = fc.constantFrom(
    'VERDICT: APPROVED',
    'VERDICT: CHANGES REQUESTED',
    '> VERDICT: APPROVED',
    'VERDICT: APPROVED?',
    'LGTM',
  )
  await fc.assert(
    fc.property(fc.array(line), (lines) => {
      const hasOtherDecision = lines.includes('VERDICT: CHANGES REQUESTED') || lines.includes('VERDICT: APPROVED?')
      expect(parseReview(lines.join('\n')).isApproved).toBe(lines.at(-1) === 'VERDICT: APPROVED' && !hasOtherDecision)
    }),
    { seed: 20 },
  )
  expect(parseReview('Fine.\r\n\r\n**VERDICT: APPROVED**\n')).toEqual({ isApproved: true, findings: 'Fine.' })
})
