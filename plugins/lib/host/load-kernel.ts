// Gives the kernel what it takes from the file system: the config file, and the plugin modules that it names.
import { join, resolve } from 'node:path'
import { createKernel, type Kernel, type KernelOptions } from '../../../kernel/index.ts'
import { openConfig } from '../config/live.ts'
import { createRequiredServicesValidator, HostConfig, loadPlugins } from './plugins-key.ts'

export interface LoadKernelOptions
  extends Pick<KernelOptions, 'home' | 'log'>, Partial<Pick<KernelOptions, 'required' | 'timeoutMs'>> {
  /** Default: `config.json` in `home`. */
  configFile?: string
  /** The default plugins, which the `plugins` config key can disable, replace or extend. */
  plugins: KernelOptions['defaults']
}

/** Reads the config file and imports the plugins, without running any `setup`. */
export async function loadKernel(options: LoadKernelOptions): Promise<Kernel> {
  const { home, log, plugins: defaults, required = [], timeoutMs = 10_000 } = options
  const configFile = resolve(options.configFile ?? join(home, 'config.json'))
  const records = await loadPlugins(defaults, configFile, timeoutMs)
  const validateRequiredServices = createRequiredServicesValidator(required, defaults, records)
  return createKernel(records, {
    home,
    log,
    defaults,
    required,
    timeoutMs,
    hostSchema: HostConfig,
    openConfig: (rules) =>
      openConfig(configFile, { ...rules, validators: [validateRequiredServices, ...rules.validators] }, log),
  })
}
