import { definePlugin } from '../../../kernel/index.ts'
import { configCheck, pluginsCheck, serviceCheck } from './checks.ts'
import { doctorCommand } from './command.ts'
import { fileDescriptorsCheck } from './file-descriptors.ts'

export default definePlugin({
  name: 'doctor',
  commands: [doctorCommand],
  checks: [serviceCheck, configCheck, pluginsCheck, fileDescriptorsCheck],
})
