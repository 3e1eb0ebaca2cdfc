// node:constants, the deprecated union of the constants of os and fs.

import { builtin } from "joke:host";

const { dlopen, errno, priority, signals } = builtin("os").constants;

export default Object.freeze({
  ...dlopen,
  ...errno,
  ...priority,
  ...signals,
  ...builtin("fs").constants,
});
