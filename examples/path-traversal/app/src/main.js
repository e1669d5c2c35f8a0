import { createShelf } from "./server.js";

createShelf().listen(process.env.PORT ?? 3000, "127.0.0.1");
