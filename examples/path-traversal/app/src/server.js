import { createServer } from "node:http";
import { readManual } from "./manuals.js";
import { readPicture } from "./pictures.js";

export function createShelf() {
  return createServer(async (request, response) => {
    const url = new URL(request.url, "http://localhost");
    const name = url.searchParams.get("name") ?? "";
    try {
      if (url.pathname === "/manual") send(response, 200, "text/plain", await readManual(name));
      else if (url.pathname === "/picture") send(response, 200, "image/svg+xml", await readPicture(name));
      else send(response, 404, "text/plain", "No such page");
    } catch (error) {
      if (error instanceof RangeError) send(response, 400, "text/plain", "Bad name");
      else send(response, 404, "text/plain", "No such file");
    }
  });
}

function send(response, status, type, body) {
  response.writeHead(status, { "content-type": type }).end(body);
}
