// node:stream/web, whose classes are globals too: https://nodejs.org/api/webstreams.html

import * as classes from "./classes.js";

export default { ...classes };
