// What packages take from node:https as they load.

import { agentsFor } from "./http.js";

export default agentsFor("https:", 443);
