import { expect, it } from 'vitest'
import { buildHookCommand } from '../../../plugins/agents/codex/client.ts'
import { isHookCommand } from '../../../plugins/lib/installation.ts'
import { formatTerminalCommand, quoteForWindows } from '../../../plugins/lib/shell-quoting.ts'

const NODE_PATH = 'C:\\Program Files\\nodejs\\node.exe'
const MAIN_SCRIPT = "C:\\Users\\O'Neil & Co\\npm\\backchannel\\dist\\service\\main.js"

it.each([
  [['C:\\node\\node.exe', 'D:\\dist\\service\\main.js', 'hook'], 'C:\\node\\node.exe D:\\dist\\service\\main.js hook'],
  [[NODE_PATH, MAIN_SCRIPT, 'hook'], `C:\\"Program Files"\\nodejs\\node.exe "${MAIN_SCRIPT}" hook`],
  [['\\\\host\\my share\\node.exe', MAIN_SCRIPT, 'hook'], `\\\\host\\"my share"\\node.exe "${MAIN_SCRIPT}" hook`],
  [
    [NODE_PATH, MAIN_SCRIPT, 'hook', '--home', 'C:\\$data\\50%'],
    `& '${NODE_PATH}' '${MAIN_SCRIPT.replace("'", "''")}' hook --home 'C:\\$data\\50%'`,
  ],
])('quotes %j for the shells of Windows, and recognises the result as its hook', (argv, expected) => {
  expect(quoteForWindows(argv)).toBe(expected)
  expect(isHookCommand(expected)).toBe(true)
})

it("quotes Codex's hook for the platform", () => {
  const kernel = { home: 'C:\\my home' }
  expect(buildHookCommand(kernel, NODE_PATH, 'win32')).toMatch(/^C:\\"Program Files"\\.* hook --home "C:\\my home"$/)
  expect(buildHookCommand(kernel, '/my node', 'darwin')).toMatch(/^'\/my node' .* hook --home 'C:\\my home'$/)
})

it('prints commands for PowerShell on Windows', () => {
  const formatForPlatform = (platform) =>
    formatTerminalCommand(['node', 'a b.js', 'chat'], { BACKCHANNEL_HOME: 'x y' }, platform)
  expect(formatForPlatform('win32')).toBe("$env:BACKCHANNEL_HOME='x y'; node 'a b.js' chat")
  expect(formatForPlatform('linux')).toBe("BACKCHANNEL_HOME='x y' node 'a b.js' chat")
})
