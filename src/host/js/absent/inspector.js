// Packages ask node:inspector whether a debugger is attached through it, which none can be.

export default { url: () => undefined };
