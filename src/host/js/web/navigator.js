// navigator: https://nodejs.org/api/globals.html#navigator

import { builtin } from "joke:host";
import { webInterface } from "../support/classes.js";
import { illegalConstructor } from "../support/errors.js";

export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency() {
    return builtin("os").availableParallelism();
  }

  get language() {
    return typeof Intl === "object" ? new Intl.Collator().resolvedOptions().locale : "en-US";
  }

  get languages() {
    return Object.freeze([this.language]);
  }

  get platform() {
    return `${builtin("os").type()} ${builtin("os").machine()}`;
  }

  get userAgent() {
    return `Node.js/${Number.parseInt(process.versions.node, 10)}`;
  }
}
webInterface(Navigator);

export const navigator = Object.create(Navigator.prototype);
