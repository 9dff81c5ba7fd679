import { runBackchannel } from './built.js'

/** Runs `backchannel import codexify` with JSON output. */
export const runImportCommand = (dataDirectory, source, flags) =>
  runBackchannel(dataDirectory, 'import', 'codexify', source, '--json', ...flags)
