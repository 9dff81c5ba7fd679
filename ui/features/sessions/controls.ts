// One chunk for the controls that every live chat shows.
export { default as AccessButton } from './AccessButton.svelte'
export { default as DraftControls } from './DraftControls.svelte'
